//! Carries out the effects of a chat's machine. Its task starts at the first signal, and ends when the machine is idle.

use std::sync::Arc;

use futures_util::future::{BoxFuture, OptionFuture};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::actions::{Action, Effect, Failure, Input, Lane, Output};
use super::machine::Machine;
use super::{delivery, ending, joining, missed, queue, reply};
use crate::bridge::error::{BridgeError, Result};
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::{ServedRoom, Signal};
use crate::bridge::served::rooms::Rooms;
use crate::bridge::status::codes::Detail;
use crate::bridge::{commands, work};
use crate::dsh::handoff::TurnEnd;
use crate::support::{lock, survive};

pub fn wake(rooms: &Arc<Rooms>, room: &Arc<ServedRoom>, chat: &Arc<Chat>) {
    signal(rooms, room, chat, Signal::Wake { trigger_is_next: false });
}

/// It may be called from any thread.
pub fn signal(rooms: &Arc<Rooms>, room: &Arc<ServedRoom>, chat: &Arc<Chat>, signal: Signal) {
    let mut running = lock(&room.running);
    let runner = running.entry(chat.id).or_insert_with(|| {
        let (sender, signals) = mpsc::unbounded_channel();
        room.open.tasks.spawn(Runner { rooms: rooms.clone(), room: room.clone(), chat: chat.clone() }.run(signals));
        sender
    });
    let _ = runner.send(signal);
}

struct Runner {
    rooms: Arc<Rooms>,
    room: Arc<ServedRoom>,
    chat: Arc<Chat>,
}

/// An offer also gives what tells of its turn's end, by its message's ID.
type Opened = Option<(String, TurnEnd)>;

impl Runner {
    async fn run(self, mut signals: mpsc::UnboundedReceiver<Signal>) {
        let (mut machine, began, mut opened) = (Machine::default(), Instant::now(), None);
        let mut under_way: FuturesUnordered<BoxFuture<'_, (Input, Opened)>> = FuturesUnordered::new();
        loop {
            let input = tokio::select! {
                biased;
                Some((input, turn)) = under_way.next() => {
                    opened = turn.or(opened);
                    input
                }
                Some(signal) = signals.recv() => match signal {
                    Signal::Wake { trigger_is_next } => Input::Wake { trigger_is_next },
                    Signal::Owed(due) => Input::Owed(due),
                    Signal::Work(session_id) => Input::Work(session_id),
                },
            };
            for effect in machine.handle(input, began.elapsed()) {
                match effect {
                    Effect::Do(lane, action) => {
                        let ended = opened.take_if(|(id, _)| match &action {
                            Action::Follow(due) => due.message_id == *id,
                            action => matches!(action, Action::AwaitOwnTurn),
                        });
                        under_way.push(self.attempt(lane, action, ended.map(|(_, ended)| ended)).boxed());
                    }
                    Effect::SetTimer(lane, at) => {
                        under_way.push(sleep_until(began + at).map(|()| (Input::Timer(lane), None)).boxed())
                    }
                    Effect::Recovered => queue::recovered(&self.room, &self.chat),
                }
            }
            if machine.is_idle() {
                self.chat.memory().request = None;
                self.chat.memory().slot = None;
                let mut running = lock(&self.room.running);
                if signals.is_empty() {
                    running.remove(&self.chat.id);
                    return;
                }
            }
        }
    }

    async fn attempt(&self, lane: Lane, action: Action, ended: Option<TurnEnd>) -> (Input, Opened) {
        let mut opened = None;
        let result = survive(self.carry_out(action, ended, &mut opened)).await;
        let result = result.unwrap_or(Err(Detail::MatrixStartFailed.into())).map_err(|error| self.show(&error));
        (Input::Done(lane, result), opened)
    }

    fn show(&self, error: &BridgeError) -> Failure {
        self.chat.fault.set(format_args!("the room {}", self.room.open.room.id), error);
        Failure { detail: error.detail(), retry_after: error.retry_after() }
    }

    /// The rarer steps are boxed, or every action would carry the size of the largest.
    async fn carry_out(&self, action: Action, ended: Option<TurnEnd>, opened: &mut Opened) -> Result<Output> {
        let Self { rooms, room, chat } = self;
        match action {
            Action::Look { trigger_is_next } => {
                return Ok(Output::Seen(queue::look(room, chat, trigger_is_next, |error| self.show(error)).await?));
            }
            Action::AwaitRoom => room.open.until_ready().await,
            Action::AwaitTurn => queue::until_turn_ends(room, chat).await,
            Action::AwaitBoundary => queue::until_boundary(room, chat).await,
            Action::AwaitOwnTurn => drop(OptionFuture::from(ended).await),
            Action::AskTyping(sender) => return Ok(Output::Typing(Box::pin(queue::is_writing(room, &sender)).await)),
            Action::Join => Box::pin(joining::join(room, chat)).await?,
            Action::PassOver => Box::pin(missed::pass_over_missed(room, chat)).await?,
            Action::Obey(command) => {
                return Ok(Output::Obeyed(Box::pin(commands::run::in_order(rooms, room, chat, &command)).await?));
            }
            Action::Prepare => return Ok(Output::Prepared(Box::pin(queue::prepare(room, chat)).await?)),
            Action::Unblock(failure) => {
                let command = queue::unblock(room, chat, failure.map(|failure| failure.detail)).await?;
                return Ok(Output::Blocked { command: command.map(Arc::new) });
            }
            Action::Launch(session_id) => {
                return Ok(Output::Launched(Box::pin(delivery::commit(room, chat, session_id)).await?.map(Arc::new)));
            }
            Action::Flush(_) => room.open.journal().flush().await?,
            Action::Offer(flight) => {
                let (outcome, told, ended) = delivery::offer(room, chat, &flight).await;
                *opened = Some((flight.id.clone(), ended));
                return Ok(Output::Offered { outcome, told });
            }
            Action::Recall(flight) => {
                return Ok(Output::Offered { outcome: delivery::recall(room, chat, &flight).await, told: Vec::new() });
            }
            Action::Conclude { flight, outcome, told } => {
                let (due, waiting) = delivery::conclude(room, chat, flight, outcome, told).await?;
                return Ok(Output::Concluded { due, has_more: waiting > 0 });
            }
            Action::LoseConversation => Box::pin(delivery::lose_conversation(room, chat)).await?,
            Action::Follow(due) => {
                return Ok(Output::Ended(Box::pin(reply::follow(rooms, room, chat, &due, ended)).await?));
            }
            Action::Post(due, outcome) => Box::pin(ending::post(rooms, room, chat, &due, &outcome)).await?,
            Action::Survey(session_id) => {
                return Ok(Output::Surveyed(Box::pin(work::later::survey(room, chat, session_id)).await?));
            }
        }
        Ok(Output::Done)
    }
}
