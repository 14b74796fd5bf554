//! Turns the room's events into records in the journal's buffer.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::api::ApiError;
use super::bound::BoundRoom;
use super::connection::{Batch, Origin, Reader};
use super::event::Event;
use super::journal::Flush;
use super::phone::Screened;
use super::quotes::Target;
use super::record::{Quote, Record};
use super::rules::{self, Identity};
use crate::support::{Millis, lock, now};

/// Past this many waiting triggers, newer events stay on the server.
const MAX_WAITING: usize = 5000;
/// A command that was missed for longer than this is not about the turn that runs now.
const COMMAND_LIFE: Millis = 120_000;

impl Reader for BoundRoom {
    fn is_full(&self) -> bool {
        *self.waiting.borrow() >= MAX_WAITING
    }

    fn wants(&self, sender: &str) -> bool {
        self.hears(sender) || self.is_approver(sender)
    }

    fn read<'a>(&'a self, batch: Batch<'a>) -> BoxFuture<'a, Result<(), ApiError>> {
        self.take_in(batch).boxed()
    }
}

impl BoundRoom {
    async fn take_in(&self, batch: Batch<'_>) -> Result<(), ApiError> {
        let settings = &self.settings;
        let (missed, starting) = (batch.origin != Origin::Live, self.connection.position().is_none());
        let stale_before = settings.stale_before(now()).filter(|_| missed);
        let guard_before = *lock(&self.guard);
        let mut guard = guard_before;
        let (mut records, mut asides, mut jobs) = (Vec::new(), Vec::new(), Vec::new());
        for event in &batch.events {
            asides.extend(self.phone.echo(self, event));
            let stale_command = starting || (missed && event.time < now() - COMMAND_LIFE);
            let classified = match self.phone.screen(self, event, stale_command).await? {
                Screened::Ordinary => self.classify(event).await,
                Screened::Trigger(text) => Some((Record { text, ..self.record_of(event) }, true)),
                Screened::Aside(job) => {
                    asides.push(&event.id);
                    jobs.extend(job);
                    self.quotes.remember(self, event, true);
                    continue;
                }
            };
            if let Some((record, trigger)) = classified {
                let fresh = stale_before.is_none_or(|limit| event.time >= limit);
                let from_agent = event.send_id().is_some() || settings.agent_senders.contains(&event.sender);
                records.push((record, guard.pass(trigger && fresh, from_agent, settings.max_agent_turns)));
            }
            records.extend(self.reaction(event).await.map(|record| (record, false)));
            self.quotes.remember(self, event, false);
            event.redacts.iter().for_each(|redacted| self.quotes.forget(redacted));
        }
        let triggered = records.iter().any(|(_, trigger)| *trigger);
        // An envelope is about to be stored, and its flush covers this commit. A job acts at once, so it cannot wait.
        let covered = triggered && jobs.is_empty() && self.line.as_ref().is_some_and(|line| !line.is_busy());
        let (retracted, waiting) = batch.commit(if covered { Flush::Later } else { Flush::Now }, |tables| {
            tables.append(&records)?;
            tables.mark_asides(&asides)?;
            if guard != guard_before {
                tables.set_loop_guard(guard)?;
            }
            let mut retracted = None;
            for event_id in batch.events.iter().filter_map(|event| event.redacts.as_deref()) {
                retracted = tables.redact(event_id)?.or(retracted);
            }
            Ok((retracted, tables.waiting()?))
        })?;
        *lock(&self.guard) = guard;
        if let Some((line, id)) = self.line.as_ref().zip(retracted) {
            line.retract(&id);
        }
        jobs.into_iter().for_each(|job| self.phone.queue(job));
        self.waiting.send_replace(waiting);
        Ok(())
    }

    /// The record of an eligible message, and whether it is a trigger.
    async fn classify(&self, event: &Event) -> Option<(Record, bool)> {
        let user_id = self.connection.user_id();
        let message = event.message(&self.settings).filter(|_| self.hears(&event.sender))?;
        let target = match message.reply_to {
            Some(event_id) => self.quotes.find(self, event_id).await,
            None => None,
        };
        let trigger = {
            let state = self.room.state();
            let me = Identity { user_id, name: state.roster.name(user_id) };
            rules::is_trigger(&message, target.as_ref().map(|target| &*target.sender), me, &self.settings)
        };
        let record = Record {
            text: rules::without_mention(message.text, user_id),
            quote: target.and_then(|target| self.quote(target)),
            thread: message.thread.map(str::to_owned),
            attachment: message.attachment,
            ..self.record_of(event)
        };
        Some((record, trigger))
    }

    /// The record of a member's reaction to a message of ours.
    async fn reaction(&self, event: &Event) -> Option<Record> {
        let (target, key) = event.reaction().filter(|_| self.settings.reactions && self.hears(&event.sender))?;
        let target =
            self.quotes.find(self, target).await.filter(|target| target.sender == self.connection.user_id())?;
        // Clients send reactions in the clear even there, so the homeserver could have made this one up.
        let caveat =
            if self.room.is_encrypted() { " (reactions are not encrypted, so this is unverified)" } else { "" };
        Some(Record {
            text: format!("Reacted with {key}{caveat}"),
            quote: Some(self.quote(target)?),
            ..self.record_of(event)
        })
    }

    fn quote(&self, Target { event_id, sender, opening, .. }: Target) -> Option<Quote> {
        let label = self.room.state().roster.label(&sender);
        opening.filter(|_| self.shows(&sender)).map(|text| Quote { event_id, sender, label, text })
    }
}
