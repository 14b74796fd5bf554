//! A chat's task. It starts when there is something to do, does one thing at a time, and ends when it is idle.

use std::sync::Arc;

use futures_util::FutureExt;
use tokio::sync::Notify;

use super::in_room::InRoom;
use super::main_choice;
use crate::backoff::Backoff;
use crate::bridge::error::{BridgeError, Result};
use crate::bridge::status::codes::Detail;
use crate::dsh::handoff::Handoff;
use crate::journal::record::Kind;
use crate::matrix::room::state::Membership;
use crate::support::{lock, survive};

impl InRoom {
    /// Has the task look for work, and starts it if need be.
    pub fn wake(&self) {
        self.wake_knowing(false);
    }

    /// With `trigger_is_next`, a new task need not ask the journal what to do first.
    pub fn wake_knowing(&self, trigger_is_next: bool) {
        let mut running = lock(&self.room.running);
        if let Some(task) = running.get(&self.chat.id) {
            return task.notify_one();
        }
        let woken = running.entry(self.chat.id).or_default().clone();
        self.room.open.tasks.spawn(self.clone().run(woken, trigger_is_next));
    }

    async fn run(self, woken: Arc<Notify>, mut trigger_is_next: bool) {
        let (mut backoff, mut at_boundary) = (Backoff::up_to(30), false);
        loop {
            let step = survive(self.step(&mut at_boundary, std::mem::take(&mut trigger_is_next)))
                .await
                .unwrap_or(Err(Detail::MatrixStartFailed.into()));
            match step {
                Ok(more) => {
                    backoff.reset();
                    if more {
                        continue;
                    }
                }
                Err(error) => {
                    self.chat.fault.set(format_args!("the room {}", self.room.open.room.id), &error);
                    if !needs_person(&error) {
                        tokio::select! {
                            () = woken.notified() => {}
                            () = backoff.pause_at_least(error.retry_after()) => {}
                        }
                        continue;
                    }
                }
            }
            let mut running = lock(&self.room.running);
            if woken.notified().now_or_never().is_none() {
                running.remove(&self.chat.id);
                return;
            }
        }
    }

    /// Tells whether there may be more to do. `at_boundary` is set while a turn has only just ended.
    async fn step(&self, at_boundary: &mut bool, trigger_is_next: bool) -> Result<bool> {
        let was_at_boundary = std::mem::take(at_boundary);
        // Nothing may take the conversation from under a turn that the room is waiting for.
        if let Some(handoff) = self.handoff().filter(|_| self.running_turn().is_some()) {
            let _ = handoff.turn_end().await;
            *at_boundary = true;
            return Ok(true);
        }
        let chosen = if self.is_main() { self.keep_main_conversation().await } else { Ok(()) };
        let (key, id) = (self.room.open.key, self.chat.id);
        let journal = self.room.open.journal();
        let mut next = None;
        if !trigger_is_next {
            match journal
                .read(move |tables| Ok((tables.in_flight(id)?, tables.next_waiting(key, id, 1)?.pop())))
                .await?
            {
                (Some(flight), _) => {
                    self.recover(flight).await;
                    return Ok(true);
                }
                (None, None) => return chosen.map(|()| self.recovered()).map(|()| false),
                (None, waiting) => next = waiting,
            }
        }
        // Without the room the agent could read the message and not answer it. What is read meanwhile may settle it.
        if !self.room.open.is_ready() {
            self.room.open.until_ready().await;
            return Ok(true);
        }
        match next {
            Some(next) if next.record.expired => return self.pass_over_missed().await.map(|()| true),
            Some(next) if next.kind == Kind::Command => return self.obey(next).await.map(|()| true),
            _ => {}
        }
        if let Some(handoff) = self.handoff().filter(|handoff| handoff.is_busy() && !was_at_boundary) {
            handoff.free().await;
            *at_boundary = true;
            return Ok(true);
        }
        let conversation = match chosen {
            Ok(()) => self.conversation_for_next_turn().await,
            Err(error) => Err(error),
        };
        if let Ok(Some(handoff)) = conversation {
            self.recovered();
            self.chat.memory().told = None;
            let delivered = self.deliver(handoff).await?;
            *at_boundary = delivered.at_boundary;
            return Ok(delivered.more);
        }
        // A command that waits behind the message may be what gives it a conversation.
        if let Some(command) = journal.read(move |tables| tables.next_command(key, id)).await? {
            return self.obey(command).await.map(|()| true);
        }
        if let Some(next) = journal.read(move |tables| tables.next_waiting(key, id, 1)).await?.pop() {
            self.explain_wait(conversation.as_ref().err().map(BridgeError::detail), &next.record);
        }
        conversation.map(|_| false)
    }

    async fn conversation_for_next_turn(&self) -> Result<Option<Handoff>> {
        self.leave_if_barred(self.place()).await?;
        self.admit_guests().await?;
        self.conversation().await
    }

    async fn keep_main_conversation(&self) -> Result<()> {
        main_choice::keep_current(&self.room.context, &self.chat, &self.room.settings()).await?;
        if self.room.open.room.membership() == Membership::Joined { self.own().await } else { Ok(()) }
    }

    /// The loss of the main room's conversation stays in the status until it has another.
    fn recovered(&self) {
        let lost = matches!(self.chat.fault.get(), Some(Detail::ConversationArchived | Detail::ConversationDeleted));
        if !(lost && self.is_main() && self.chat.session_id().is_none()) {
            self.chat.fault.clear();
        }
    }

    fn explain_wait(&self, cause: Option<Detail>, trigger: &crate::journal::record::Record) {
        let text = match cause {
            None => {
                "This room has no conversation yet. Write to one in its workspace in DSH, or as an owner send !new."
            }
            Some(Detail::NoWorkspace) => {
                "This room has no workspace. Choose one on the Parley card in DSH, or as an owner send !use and its name."
            }
            Some(Detail::WorkspaceNotFound) => {
                "This room's workspace no longer exists. Choose another on the Parley card in DSH, or as an owner send !use and its name."
            }
            Some(Detail::ConversationNotCreated) if !self.chat.stored().state.new => {
                "DSH did not apply this room's permissions. Check them in the Parley settings."
            }
            Some(Detail::ConversationNotCreated) => {
                "DSH did not create a conversation for this room. Check its preset and permissions in the Parley settings."
            }
            Some(_) => "The conversation cannot take messages now. The Parley card in DSH shows why.",
        };
        let cause = cause.unwrap_or(Detail::ConversationDeleted);
        if self.room.settings().explains() && self.chat.memory().told.replace(cause) != Some(cause) {
            let (chat, trigger) = (self.clone(), trigger.clone());
            self.room.spawn(async move {
                chat.tell(&format!("{text} Your message waits."), Some(&trigger.event_id), trigger.thread.as_deref())
                    .await
            });
        }
    }
}

/// Only a save or a command can end these, and each wakes the task.
fn needs_person(error: &BridgeError) -> bool {
    matches!(error, BridgeError::Unready(Detail::NoWorkspace | Detail::WorkspaceNotFound | Detail::HostUnsupported))
}
