//! Gives each room's events to its reader once and in order, from the room's own cursor.
//!
//! A sync's timeline is used only when it starts exactly at the cursor and is whole. In every other case (a
//! start, a gap, a reader that was full) the events are paged from the cursor, so no case needs its own logic.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};

use serde_json::value::RawValue;

use super::first_cursor::BEGINNING;
use super::reader::{Batch, Origin, Reader};
use super::sync::Events;
use super::{Connection, Direction};
use crate::matrix::api::ApiError;
use crate::matrix::crypto::Opened;
use crate::matrix::event::Event;
use crate::matrix::journal;
use crate::matrix::room::{Membership, Room};
use crate::support::{digest, lock};

const PAGE_SIZE: usize = 200;

pub(super) struct Subscription {
    /// The cursor's name in the journal.
    pub name: &'static str,
    pub room: Arc<Room>,
    /// Weak, because a reader holds the connection.
    reader: Weak<dyn Reader>,
    /// Runs ahead of the stored cursor over stretches that hold no event.
    cursor: Mutex<Option<String>>,
    /// Messages from before the room turned encrypted count, although we read them afterwards.
    encrypted_at_cursor: AtomicBool,
}

impl Subscription {
    fn reach_present(&self) {
        self.encrypted_at_cursor.store(self.room.is_encrypted(), Ordering::Relaxed);
    }

    pub fn encryption_key(&self) -> String {
        format!("encryption:{}", self.room.id)
    }
}

impl Connection {
    /// Starts reading `room` from the cursor `name`, or from now if that has no position.
    pub fn subscribe(&self, name: &'static str, room: Arc<Room>, reader: Weak<dyn Reader>) -> journal::Result<()> {
        let cursor = Mutex::new(self.journal.read(|tables| tables.cursor(name))?);
        let subscription =
            Arc::new(Subscription { name, room, reader, cursor, encrypted_at_cursor: AtomicBool::new(false) });
        subscription.room.state().encryption =
            self.journal.read(|tables| tables.get(&subscription.encryption_key()))?;
        subscription.reach_present();
        self.subscriptions.send_modify(|subscriptions| subscriptions.push(subscription));
        Ok(())
    }

    pub fn unsubscribe(&self, room: &Arc<Room>) {
        self.subscriptions.send_modify(|subscriptions| subscriptions.retain(|kept| !Arc::ptr_eq(&kept.room, room)));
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
        let known = lock(&subscription.cursor).clone();
        let mut cursor = match known {
            Some(cursor) => cursor,
            None => self.place_cursor(subscription, next).await?,
        };
        if cursor == next && since != Some(next) {
            return Ok(());
        }
        let mut whole_timeline = (since == Some(&cursor) && !timeline.limited).then_some(timeline.events);
        loop {
            let full = subscription.reader.upgrade().is_none_or(|reader| reader.is_full());
            room.state().backlogged = full;
            if full {
                return Ok(());
            }
            let origin = if whole_timeline.is_some() { Origin::Live } else { Origin::Missed };
            let (events, end) = match whole_timeline.take() {
                Some(events) => (events, None),
                None => self.missed(room, &cursor, next).await?,
            };
            self.deliver(subscription, &events, end.as_deref().unwrap_or(next), origin).await?;
            match end {
                Some(end) => cursor = end,
                None => break,
            }
        }
        subscription.reach_present();
        Ok(())
    }

    async fn place_cursor(&self, subscription: &Subscription, next: &str) -> Result<String, ApiError> {
        let Subscription { name, room, .. } = subscription;
        let (cursor, history) = match self.journal.read(|tables| tables.chosen_at(&room.id))? {
            Some(chosen) => self.first_cursor(room, chosen, next).await?,
            None => (next.to_owned(), Vec::new()),
        };
        self.journal.write(|tables| {
            tables.mark_seen(&history)?;
            tables.forget_choice(&room.id)?;
            tables.move_cursor(name, self.user_id(), &room.id, Some(&cursor))
        })?;
        *lock(&subscription.cursor) = Some(cursor.clone());
        subscription.reach_present();
        Ok(cursor)
    }

    /// One page from `cursor` towards `next`, and where the following page starts.
    async fn missed(
        &self,
        room: &Room,
        cursor: &str,
        next: &str,
    ) -> Result<(Vec<Box<RawValue>>, Option<String>), ApiError> {
        match self
            .page(room, Direction::Forward, (Some(cursor).filter(|cursor| *cursor != BEGINNING), Some(next)), PAGE_SIZE)
            .await
        {
            Ok(page) => Ok((page.chunk, page.end.filter(|end| end != cursor && end != next))),
            // Asking again would get the same answer for ever, and nothing newer would be read.
            Err(ApiError::Refused { status: 400 | 403, .. }) => {
                tracing::warn!("the homeserver refuses to show what {} missed; reading on from now", room.id);
                Ok((Vec::new(), None))
            }
            Err(error) => Err(error),
        }
    }

    /// Tries again the events that wait for their keys.
    pub(super) async fn retry_sealed(&self, subscription: &Subscription) -> Result<(), ApiError> {
        let Some(cursor) = self.crypto().and(lock(&subscription.cursor).clone()) else { return Ok(()) };
        self.journal.write(|tables| tables.give_up_on_keys())?;
        let mut position = 0;
        loop {
            let waiting = self.journal.read(|tables| tables.awaiting_keys(&subscription.room.id, position))?;
            let (positions, raws): (Vec<_>, Vec<_>) = waiting.into_iter().unzip();
            let Some(last) = positions.last() else { return Ok(()) };
            position = *last;
            self.deliver(subscription, &raws, &cursor, Origin::Late).await?;
        }
    }

    async fn deliver(
        &self,
        subscription: &Subscription,
        raws: &[Box<RawValue>],
        cursor: &str,
        origin: Origin,
    ) -> Result<(), ApiError> {
        let late = origin == Origin::Late;
        let Some(reader) = subscription.reader.upgrade() else { return Ok(()) };
        let mut batch = Batch {
            connection: self,
            events: Vec::new(),
            origin,
            subscription,
            seen: Vec::new(),
            sealed: Vec::new(),
            unsealed: Vec::new(),
            cursor,
        };
        let mut in_batch = HashSet::new();
        let mut encrypted = subscription.encrypted_at_cursor.load(Ordering::Relaxed);
        for raw in raws {
            let Some(outer) = Event::read(raw) else { continue };
            encrypted |= outer.kind == "m.room.encryption" && outer.state_key.as_deref() == Some("");
            if !late {
                // A server could repeat a ciphertext under a new event ID.
                let marks: Vec<String> = [outer.id.clone()]
                    .into_iter()
                    .chain(outer.content["ciphertext"].as_str().map(|text| digest(text, 32)))
                    .collect();
                let mut repeated = false;
                for mark in &marks {
                    repeated |= !in_batch.insert(mark.clone()) || self.journal.read(|tables| tables.has_seen(mark))?;
                }
                if repeated {
                    continue;
                }
                batch.seen.extend(marks);
            }
            let (id, wanted) = (outer.id.clone(), reader.wants(&outer.sender));
            let opened = match self.unseal(&subscription.room, raw, outer, encrypted).await? {
                Opened::Event(event) if reader.needs_proof() => self.prove(&subscription.room, event, wanted).await?,
                opened => opened,
            };
            match opened {
                Opened::Sealed => batch.sealed.extend((wanted && !late).then_some((id, &**raw))),
                opened => {
                    batch.events.extend(opened.event().map(|event| Event { late, ..event }));
                    batch.unsealed.extend(late.then_some(id));
                }
            }
        }
        if !batch.seen.is_empty() || !batch.unsealed.is_empty() {
            reader.read(batch).await?;
        }
        *lock(&subscription.cursor) = Some(cursor.to_owned());
        subscription.encrypted_at_cursor.store(encrypted, Ordering::Relaxed);
        Ok(())
    }
}
