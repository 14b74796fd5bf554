//! Turns the room's events into records in the journal's buffer.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::bound::BoundRoom;
use super::connection::{Batch, Origin, Reader};
use super::event::Event;
use super::http::ApiError;
use super::record::{Quote, Record};
use super::rules::{self, Identity, LoopGuard};
use crate::support::now;

/// Past this many waiting triggers, newer events stay on the server.
const MAX_WAITING: usize = 5000;
const LOOP_GUARD: &str = "loop_guard";

impl Reader for BoundRoom {
    fn is_full(&self) -> bool {
        self.connection.journal.read(|tables| tables.waiting()).is_ok_and(|waiting| waiting >= MAX_WAITING)
    }

    fn wants(&self, sender: &str) -> bool {
        sender != self.connection.user_id() && self.settings.hears(sender)
    }

    fn read<'a>(&'a self, batch: Batch<'a>) -> BoxFuture<'a, Result<(), ApiError>> {
        self.take_in(batch).boxed()
    }
}

impl BoundRoom {
    async fn take_in(&self, batch: Batch<'_>) -> Result<(), ApiError> {
        let settings = &self.settings;
        let stale_before = settings.stale_before(now()).filter(|_| batch.origin != Origin::Live);
        let guard_before: LoopGuard =
            self.connection.journal.read(|tables| tables.get(LOOP_GUARD))?.unwrap_or_default();
        let mut guard = guard_before;
        let mut records = Vec::new();
        for event in &batch.events {
            if let Some((record, trigger)) = self.classify(event).await {
                let fresh = stale_before.is_none_or(|limit| event.time >= limit);
                let from_agent = event.send_id().is_some() || settings.agent_senders.contains(&event.sender);
                records.push((record, guard.pass(trigger && fresh, from_agent, settings.max_agent_turns)));
            }
            self.quotes.remember(event);
            event.redacts.iter().for_each(|redacted| self.quotes.forget(redacted));
        }
        let retracted = batch.commit(|tables| {
            tables.append(&records)?;
            if guard != guard_before {
                tables.set(LOOP_GUARD, &guard)?;
            }
            let mut redacted = batch.events.iter().filter_map(|event| event.redacts.as_deref());
            redacted.try_fold(None, |retracted, event_id| Ok(tables.redact(event_id)?.or(retracted)))
        })?;
        if let Some((line, id)) = self.line.as_ref().zip(retracted) {
            line.retract(&id);
        }
        if records.iter().any(|(_, trigger)| *trigger) {
            self.triggered.notify_one();
        }
        Ok(())
    }

    /// The record of an eligible message, and whether it is a trigger.
    async fn classify(&self, event: &Event) -> Option<(Record, bool)> {
        let user_id = self.connection.user_id();
        let message = event.message().filter(|_| self.wants(&event.sender))?;
        let target = match message.reply_to {
            Some(event_id) => self.quotes.find(&self.connection, &self.room, event_id).await,
            None => None,
        };
        let state = self.room.state();
        let me = Identity { user_id, name: state.roster.name(user_id) };
        let trigger = rules::is_trigger(&message, target.as_ref().map(|target| &*target.sender), me, &self.settings);
        let quote = target.filter(|target| self.shows(&target.sender)).and_then(|target| {
            let label = state.roster.label(&target.sender);
            Some(Quote { text: target.opening?, event_id: target.event_id, sender: target.sender, label })
        });
        let record = Record {
            event_id: event.id.clone(),
            sender: event.sender.clone(),
            label: state.roster.label(&event.sender),
            time: event.time,
            text: rules::without_mention(message.text, user_id),
            quote,
            late: event.late,
        };
        Some((record, trigger))
    }
}
