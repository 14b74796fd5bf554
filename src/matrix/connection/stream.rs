//! Gives each room's events to its reader once and in order, from the room's own cursor.
//!
//! A sync's timeline is used only when it starts exactly at the cursor and is whole. In every other case (a
//! start, a gap, a reader that was full) the events are paged from the cursor, so no case needs its own logic.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, Weak};

use futures_util::future::BoxFuture;
use serde_json::value::RawValue;

use super::sync::Events;
use super::{Connection, Direction};
use crate::matrix::event::Event;
use crate::matrix::http::ApiError;
use crate::matrix::journal::{self, Tables};
use crate::matrix::room::{Membership, Room};
use crate::support::lock;

const PAGE_SIZE: usize = 200;

pub trait Reader: Send + Sync {
    /// While true, newer events stay on the server.
    fn is_full(&self) -> bool;

    /// Must end in [`Batch::commit`]; if it fails first, the same events come again.
    fn read<'a>(&'a self, batch: Batch<'a>) -> BoxFuture<'a, Result<(), ApiError>>;
}

pub(super) struct Subscription {
    /// The cursor's name in the journal.
    name: &'static str,
    pub room: Arc<Room>,
    /// Weak, because a reader holds the connection.
    reader: Weak<dyn Reader>,
    /// Runs ahead of the stored cursor over stretches that hold no event.
    cursor: Mutex<Option<String>>,
}

impl Subscription {
    pub fn encryption_key(&self) -> String {
        format!("encryption:{}", self.room.id)
    }
}

/// Events that were not read before, with the position after them.
pub struct Batch<'a> {
    connection: &'a Connection,
    pub events: Vec<Event>,
    subscription: &'a Subscription,
    seen: Vec<String>,
    cursor: &'a str,
}

impl Batch<'_> {
    /// Commits the reader's changes together with the cursor.
    pub fn commit<T>(&self, change: impl FnOnce(Tables<'_>) -> journal::Result<T>) -> journal::Result<T> {
        let Subscription { name, room, .. } = self.subscription;
        self.connection.journal.write(|tables| {
            tables.mark_seen(&self.seen)?;
            tables.move_cursor(name, self.connection.user_id(), &room.id, Some(self.cursor))?;
            change(tables)
        })
    }
}

impl Connection {
    /// Starts reading `room` from the cursor `name`, or from now if that has no position.
    pub fn subscribe(&self, name: &'static str, room: Arc<Room>, reader: Weak<dyn Reader>) -> journal::Result<()> {
        let cursor = Mutex::new(self.journal.read(|tables| tables.cursor(name))?);
        let subscription = Arc::new(Subscription { name, room, reader, cursor });
        subscription.room.state().encryption =
            self.journal.read(|tables| tables.get(&subscription.encryption_key()))?;
        self.subscriptions.send_modify(|subscriptions| subscriptions.push(subscription));
        Ok(())
    }

    pub(super) async fn advance(
        &self,
        subscription: &Subscription,
        since: Option<&str>,
        next: &str,
        timeline: Events,
    ) -> Result<(), ApiError> {
        let room = &subscription.room;
        let membership = room.state().membership;
        if membership != Membership::Joined && timeline.events.is_empty() {
            return Ok(());
        }
        let Some(mut cursor) = lock(&subscription.cursor).clone() else {
            self.journal.write(|tables| tables.move_cursor(subscription.name, self.user_id(), &room.id, Some(next)))?;
            *lock(&subscription.cursor) = Some(next.to_owned());
            return Ok(());
        };
        let mut whole_timeline = (since == Some(&cursor) && !timeline.limited).then_some(timeline.events);
        loop {
            let full = subscription.reader.upgrade().is_none_or(|reader| reader.is_full());
            room.state().backlogged = full;
            if full {
                return Ok(());
            }
            let (events, end) = match whole_timeline.take() {
                Some(events) => (events, None),
                None => self.missed(room, &cursor, next).await?,
            };
            self.deliver(subscription, &events, end.as_deref().unwrap_or(next)).await?;
            match end {
                Some(end) => cursor = end,
                None => return Ok(()),
            }
        }
    }

    /// One page from `cursor` towards `next`, and where the following page starts.
    async fn missed(
        &self,
        room: &Room,
        cursor: &str,
        next: &str,
    ) -> Result<(Vec<Box<RawValue>>, Option<String>), ApiError> {
        match self.page(room, Direction::Forward, (Some(cursor), Some(next)), PAGE_SIZE).await {
            Ok(page) => Ok((page.chunk, page.end.filter(|end| end != cursor && end != next))),
            // Asking again would get the same answer for ever, and nothing newer would be read.
            Err(ApiError::Refused { status: 400 | 403, .. }) => {
                tracing::warn!("the homeserver refuses to show what {} missed; reading on from now", room.id);
                Ok((Vec::new(), None))
            }
            Err(error) => Err(error),
        }
    }

    async fn deliver(&self, subscription: &Subscription, raws: &[Box<RawValue>], cursor: &str) -> Result<(), ApiError> {
        let mut batch = Batch { connection: self, events: Vec::new(), subscription, seen: Vec::new(), cursor };
        let mut in_batch = HashSet::new();
        for raw in raws {
            let Some(event) = self.open(&subscription.room, raw).await else { continue };
            if in_batch.insert(event.id.clone()) && !self.journal.read(|tables| tables.has_seen(&event.id))? {
                batch.seen.push(event.id.clone());
                batch.events.push(event);
            }
        }
        let Some(reader) = subscription.reader.upgrade() else { return Ok(()) };
        if !batch.seen.is_empty() {
            reader.read(batch).await?;
        }
        *lock(&subscription.cursor) = Some(cursor.to_owned());
        Ok(())
    }
}
