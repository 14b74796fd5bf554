//! What it takes to read a room: a served room's intake and remote crosstalk each are a [`Reader`].

use ruma::{OwnedEventId, UserId};
use serde_json::value::RawValue;

use crate::bridge::error::Result;
use crate::ids::RoomKey;
use crate::journal::tables::Tables;
use crate::matrix::crypto::status::Unreadable;
use crate::matrix::events::event::Event;

pub trait Reader: Sync {
    /// While true, newer events stay on the server.
    fn is_full(&self) -> bool {
        false
    }

    fn has_room(&self) -> impl Future<Output = ()> + Send {
        async {}
    }

    /// Whether this sender's events are worth keeping while they cannot be decrypted.
    fn wants(&self, sender: &UserId) -> bool;

    /// If so, the reader gets only encrypted events from proven senders that it wants. One whose proof is lacking
    /// waits like one whose key is, since a signature may come late and a new identity may be accepted.
    fn needs_proof(&self) -> bool {
        false
    }

    /// The homeserver would not give some events, and the room has read on without them.
    fn has_missed_some(&self) {}

    /// Must commit the batch's `progress` with its own changes. If it fails, the same events come again.
    fn read(&self, batch: Batch) -> impl Future<Output = Result<()>> + Send;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arrived {
    /// In a sync's timeline.
    Live,
    /// In pages that fill a gap.
    Missed,
    /// From the journal, where they waited for their keys.
    Late,
}

/// Events that were not read before.
pub struct Batch {
    pub events: Vec<Event>,
    pub arrived: Arrived,
    pub progress: Progress,
    /// Messages that their senders should be told of, since no key is to be expected.
    pub failures: Vec<(Event, Unreadable)>,
}

/// How far a batch takes its room.
pub struct Progress {
    pub room: RoomKey,
    pub cursor: String,
    pub seen: Vec<String>,
    /// Events that begin to wait for their key, and those that wait no longer.
    pub undecrypted: Vec<(OwnedEventId, Box<RawValue>, Unreadable)>,
    pub settled: Vec<OwnedEventId>,
    pub unreadable: Vec<Unreadable>,
}

impl Progress {
    pub fn commit(self, tables: Tables<'_>) -> crate::journal::error::Result<()> {
        tables.mark_seen(self.room, self.seen)?;
        tables.count_unreadable(self.room, self.unreadable.into_iter().map(Unreadable::name).collect())?;
        tables.move_cursor(self.room, Some(&self.cursor))?;
        self.undecrypted
            .iter()
            .try_for_each(|(id, raw, reason)| tables.await_key(self.room, id.as_str(), raw, &reason.name()))?;
        if !self.undecrypted.is_empty() {
            tables.give_up_on_keys(self.room)?;
        }
        self.settled.iter().try_for_each(|id| tables.stop_awaiting_key(self.room, id.as_str()))
    }
}
