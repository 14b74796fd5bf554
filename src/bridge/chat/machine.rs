//! What a chat does next. It takes an input and the time, and gives effects; `runner` carries those out and reports
//! back. It does no I/O and takes no lock, and all that must outlast it is in the journal.
//!
//! A chat does three things side by side, each in a [`Lane`] with one action under way at a time: it takes what is next
//! in its queue, it follows each turn that it owes a reply to, and it looks for turns that its work has opened. While a
//! file waits for the rest of its request, a fourth lane asks whether its sender is typing.

use std::collections::HashMap;
use std::time::Duration;

use super::actions::{Action, Effect, Failure, Input, Lane, Next, Output, Seen};
use super::outcome::Outcome;
use crate::bridge::status::codes::Detail;
use crate::dsh::handoff::Outcome as Offered;
use crate::ids::SessionId;
use crate::journal::reply_due::Due;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// After this long, a turn whose log DSH cannot read gets a notice, and work is left until its next news.
const PATIENCE: Duration = Duration::from_secs(15 * 60);

/// A file with no caption waits until its sender has done nothing for this long, and no longer than the next in all.
const QUIET: Duration = Duration::from_secs(4);
const LONGEST_HOLD: Duration = Duration::from_secs(60);
const TYPING_POLL: Duration = Duration::from_secs(2);

/// The wait for the rest of a request. After a restart it begins anew, since the files are still in the inbox.
struct Hold {
    began: Duration,
    /// The newest file's position in the inbox.
    position: i64,
    /// When that file came, or its sender was last seen typing.
    active: Duration,
    /// When we last learnt whether they type.
    asked: Duration,
}

/// A lane's action, which is under way or waits to be tried again.
struct Step {
    action: Action,
    is_paused: bool,
    /// When it began to fail, and the next pause.
    failing: Option<(Duration, Duration)>,
    /// There has been news since it began.
    is_stale: bool,
}

#[derive(Default)]
pub struct Machine {
    steps: HashMap<Lane, Step>,
    /// The reply that the queue waits for, so that answers keep the order of their requests.
    awaited: Option<Lane>,
    /// A turn has only just ended. A message may then be offered although DSH looks busy, or a busy browser would starve us.
    at_boundary: bool,
    /// More may wait than the task was woken for.
    has_more: bool,
    hold: Option<Hold>,
    effects: Vec<Effect>,
}

impl Machine {
    pub fn is_idle(&self) -> bool {
        self.steps.is_empty()
    }

    /// `now` may be counted from any moment.
    pub fn handle(&mut self, input: Input, now: Duration) -> Vec<Effect> {
        match input {
            Input::Wake { trigger_is_next } => self.refresh(Lane::Queue, Action::Look { trigger_is_next }),
            Input::Owed(due) => drop(self.follow(due)),
            Input::Work(session_id) => self.refresh(Lane::Work(session_id.clone()), Action::Survey(session_id)),
            Input::Timer(lane) => self.resume(lane),
            Input::Done(Lane::Typing, answer) => self.note_typing(matches!(answer, Ok(Output::Typing(true))), now),
            Input::Done(lane, Ok(output)) => self.go_on(lane, output, now),
            Input::Done(lane, Err(failure)) => self.fail(lane, failure, now),
        }
        std::mem::take(&mut self.effects)
    }

    fn begin(&mut self, lane: Lane, action: Action) {
        let step =
            self.steps.entry(lane.clone()).and_modify(|step| (step.action, step.is_paused) = (action.clone(), false));
        step.or_insert_with(|| Step { action: action.clone(), is_paused: false, failing: None, is_stale: false });
        self.effects.push(Effect::Do(lane, action));
    }

    /// News starts an idle lane and ends a pause. A busy lane looks again when it is done.
    fn refresh(&mut self, lane: Lane, action: Action) {
        match self.steps.get_mut(&lane) {
            Some(step) if step.is_paused => self.resume(lane),
            Some(step) => step.is_stale = true,
            None if lane == Lane::Queue && self.awaited.is_some() => self.join(),
            None => self.begin(lane, action),
        }
    }

    fn resume(&mut self, lane: Lane) {
        if let Some(action) = self.steps.get(&lane).filter(|step| step.is_paused).map(|step| step.action.clone()) {
            self.begin(lane, action);
        }
    }

    fn look(&mut self) {
        self.steps.get_mut(&Lane::Queue).into_iter().for_each(|step| step.is_stale = false);
        self.has_more = false;
        self.begin(Lane::Queue, Action::Look { trigger_is_next: false });
    }

    /// The queue has nothing left that it knows of.
    fn rest(&mut self) {
        let is_stale = self.steps.remove(&Lane::Queue).is_some_and(|step| step.is_stale);
        if is_stale || self.has_more {
            self.look();
        } else {
            self.at_boundary = false;
        }
    }

    fn follow(&mut self, due: Due) -> Lane {
        let lane = Lane::Reply(due.message_id.clone());
        if !self.steps.contains_key(&lane) {
            self.begin(lane.clone(), Action::Follow(due.into()));
        }
        lane
    }

    fn go_on(&mut self, lane: Lane, output: Output, now: Duration) {
        let Some(step) = self.steps.get_mut(&lane) else { return };
        // A look that works proves nothing about the step that failed after the last one.
        let proves_health = !matches!(output, Output::Seen(_) | Output::Blocked { .. });
        let had_failed = proves_health && step.failing.take().is_some();
        let queue = |machine: &mut Self, action| machine.begin(Lane::Queue, action);
        if had_failed || matches!(output, Output::Prepared(Some(_))) {
            self.effects.push(Effect::Recovered);
        }
        match (self.steps[&lane].action.clone(), output) {
            (_, Output::Seen(seen)) => self.choose(seen, now),
            (Action::Join, _) => self.joined(),
            (_, Output::Obeyed(Some(due))) => {
                self.follow(due);
                self.look()
            }
            (_, Output::Prepared(Some(session_id))) => queue(self, Action::Launch(session_id)),
            (_, Output::Prepared(None)) => queue(self, Action::Unblock(None)),
            (_, Output::Blocked { command: Some(command) }) => queue(self, Action::Obey(command)),
            (Action::Unblock(None), _) => self.rest(),
            (Action::Unblock(Some(failure)), _) => self.pause_queue(failure, now),
            // DSH may keep what it is offered, so the envelope must be on disk first.
            (_, Output::Launched(Some(flight))) => {
                self.hold = None;
                queue(self, Action::Flush(flight))
            }
            (Action::Flush(flight), _) => queue(self, Action::Offer(flight)),
            (Action::Offer(flight) | Action::Recall(flight), Output::Offered { outcome, told }) => {
                queue(self, Action::Conclude { flight, outcome, told })
            }
            (Action::Conclude { outcome, .. }, Output::Concluded { due, has_more }) => {
                self.has_more |= has_more || outcome != Offered::Entered;
                self.after_offer(outcome, due)
            }
            (Action::AwaitTurn | Action::AwaitBoundary, _) => {
                self.at_boundary = true;
                self.look()
            }
            (Action::AwaitOwnTurn, _) => {
                self.at_boundary = true;
                self.rest()
            }
            (Action::Follow(due), Output::Ended(outcome)) => self.begin(lane, Action::Post(due, outcome.into())),
            (Action::Post(..), _) => self.replied(lane),
            (Action::Survey(session_id), Output::Surveyed(dues)) => self.surveyed(session_id, dues),
            _ => self.look(),
        }
    }

    fn choose(&mut self, Seen { next, is_ready, is_busy, failure }: Seen, now: Duration) {
        let at_boundary = std::mem::take(&mut self.at_boundary);
        match &next {
            Next::Unfinished { position, sender } if is_ready => {
                if self.holds(*position, now) {
                    return self.await_more(sender.clone(), now);
                }
            }
            _ => self.hold = None,
        }
        self.steps.remove(&Lane::Typing);
        let action = match next {
            // Nothing may take the conversation from under a turn that the room is waiting for.
            Next::OwnTurn => Action::AwaitTurn,
            Next::InFlight(flight) => Action::Recall(flight),
            Next::Nothing if failure.is_some() => Action::Unblock(failure),
            Next::Nothing => {
                self.effects.push(Effect::Recovered);
                return self.rest();
            }
            // Without the room the agent could read the message and not answer it. What is read meanwhile may settle it.
            _ if !is_ready => Action::AwaitRoom,
            Next::Missed => Action::PassOver,
            Next::Command(command) => Action::Obey(command),
            _ if is_busy && !at_boundary => Action::AwaitBoundary,
            _ if failure.is_some() => Action::Unblock(failure),
            Next::Trigger | Next::Unfinished { .. } => Action::Prepare,
        };
        self.begin(Lane::Queue, action);
    }

    /// Whether the request that ends in the file at `position` is still to wait.
    fn holds(&mut self, position: i64, now: Duration) -> bool {
        let hold = self.hold.get_or_insert(Hold { began: now, position, active: now, asked: now });
        if hold.position != position {
            (hold.position, hold.active) = (position, now);
        }
        hold.asked < hold.active + QUIET && now < hold.began + LONGEST_HOLD
    }

    /// Pauses the queue until a message comes, or we know more of the sender's typing.
    fn await_more(&mut self, sender: String, now: Duration) {
        if let Some(hold) = self.hold.as_ref().filter(|_| !self.steps.contains_key(&Lane::Typing)) {
            let step = Step { action: Action::AskTyping(sender), is_paused: true, failing: None, is_stale: false };
            self.effects.push(Effect::SetTimer(Lane::Typing, (now + TYPING_POLL).min(hold.active + QUIET)));
            self.steps.insert(Lane::Typing, step);
        }
        match self.steps.get_mut(&Lane::Queue) {
            Some(step) if !step.is_stale => {
                (step.action, step.is_paused) = (Action::Look { trigger_is_next: false }, true)
            }
            _ => self.look(),
        }
    }

    fn note_typing(&mut self, is_typing: bool, now: Duration) {
        if let Some(hold) = self.steps.remove(&Lane::Typing).and(self.hold.as_mut()) {
            (hold.asked, hold.active) = (now, if is_typing { now } else { hold.active });
            self.refresh(Lane::Queue, Action::Look { trigger_is_next: false });
        }
    }

    /// Something has come while the queue waits for a reply. It may belong to that reply's request.
    fn join(&mut self) {
        self.has_more = true;
        self.begin(Lane::Queue, Action::Join);
    }

    fn joined(&mut self) {
        let is_stale = self.steps.remove(&Lane::Queue).is_some_and(|step| step.is_stale);
        match self.awaited {
            None => self.look(),
            Some(_) if is_stale => self.join(),
            Some(_) => {}
        }
    }

    fn after_offer(&mut self, outcome: Offered, due: Option<Due>) {
        match (due, outcome) {
            (Some(due), _) => {
                self.has_more |= self.steps.remove(&Lane::Queue).is_some_and(|step| step.is_stale);
                self.awaited = Some(self.follow(due));
                if self.has_more {
                    self.join();
                }
            }
            (None, Offered::Entered) => self.begin(Lane::Queue, Action::AwaitOwnTurn),
            (None, Offered::Gone) => self.begin(Lane::Queue, Action::LoseConversation),
            _ => self.look(),
        }
    }

    fn replied(&mut self, lane: Lane) {
        self.steps.remove(&lane);
        if self.awaited.take_if(|awaited| *awaited == lane).is_some() {
            self.at_boundary = true;
            // If a join is under way, its end reads the queue anew.
            if !self.steps.contains_key(&Lane::Queue) {
                self.rest();
            }
        }
    }

    fn surveyed(&mut self, session_id: SessionId, dues: Vec<Due>) {
        dues.into_iter().for_each(|due| drop(self.follow(due)));
        let lane = Lane::Work(session_id.clone());
        if self.steps.remove(&lane).is_some_and(|step| step.is_stale) {
            self.begin(lane, Action::Survey(session_id));
        }
    }

    fn fail(&mut self, lane: Lane, failure: Failure, now: Duration) {
        let Some(step) = self.steps.get(&lane) else { return };
        let is_hopeless = step.failing.is_some_and(|(since, _)| now - since >= PATIENCE);
        match step.action.clone() {
            // A command that waits behind the message may be what gives it a conversation.
            Action::Prepare => self.begin(lane, Action::Unblock(Some(failure))),
            // What has not joined is still in the inbox, or in flight, when the queue next looks.
            Action::Join => self.joined(),
            Action::Follow(due) if is_hopeless => self.begin(lane, Action::Post(due, Outcome::unknown().into())),
            Action::Survey(session_id) if is_hopeless => self.surveyed(session_id, Vec::new()),
            // Going on without these writes could repeat or lose a message, so they wait out a full disk.
            Action::Conclude { .. } | Action::Follow(_) | Action::Post(..) | Action::Survey(_) => {
                self.pause(lane, failure, now)
            }
            _ => self.pause_queue(failure, now),
        }
    }

    /// After the pause the queue is read anew from the journal, instead of repeating the step.
    fn pause_queue(&mut self, failure: Failure, now: Duration) {
        // Only a save or a command can end these, and each wakes the chat.
        if matches!(failure.detail, Detail::NoWorkspace | Detail::WorkspaceNotFound | Detail::HostUnsupported) {
            return self.rest();
        }
        let Some(step) = self.steps.get_mut(&Lane::Queue) else { return };
        step.action = Action::Look { trigger_is_next: false };
        if step.is_stale { self.look() } else { self.pause(Lane::Queue, failure, now) }
    }

    fn pause(&mut self, lane: Lane, failure: Failure, now: Duration) {
        let Some(step) = self.steps.get_mut(&lane) else { return };
        let (since, pause) = step.failing.unwrap_or((now, FIRST_PAUSE));
        (step.is_paused, step.failing) = (true, Some((since, (pause * 2).min(LONGEST_PAUSE))));
        self.effects.push(Effect::SetTimer(lane, now + pause.max(failure.retry_after)));
    }
}
