//! What it takes to read a room: the bridge and remote crosstalk each are a [`Reader`].

use futures_util::future::BoxFuture;
use serde_json::value::RawValue;

use super::Connection;
use super::stream::Subscription;
use crate::matrix::api::ApiError;
use crate::matrix::event::Event;
use crate::matrix::journal::{self, Flush, Tables};

pub trait Reader: Send + Sync {
    /// While true, newer events stay on the server.
    fn is_full(&self) -> bool;

    /// Whether this sender's events are worth keeping while they cannot be decrypted.
    fn wants(&self, sender: &str) -> bool;

    /// If so, the reader gets only encrypted events from proven senders that it wants. One whose proof is lacking
    /// waits like one whose key is, since a signature may come late and a new identity may be accepted.
    fn needs_proof(&self) -> bool {
        false
    }

    /// Must end in [`Batch::commit`]; if it fails first, the same events come again.
    fn read<'a>(&'a self, batch: Batch<'a>) -> BoxFuture<'a, Result<(), ApiError>>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// A sync's timeline.
    Live,
    /// Pages that fill a gap.
    Missed,
    /// The journal, where they waited for their keys.
    Late,
}

/// Events that were not read before, with the position after them.
pub struct Batch<'a> {
    pub(super) connection: &'a Connection,
    pub events: Vec<Event>,
    pub origin: Origin,
    pub(super) subscription: &'a Subscription,
    pub(super) seen: Vec<String>,
    /// Events that begin to wait for their key, and the IDs of those that wait no longer.
    pub(super) sealed: Vec<(String, &'a RawValue)>,
    pub(super) unsealed: Vec<String>,
    pub(super) cursor: &'a str,
}

impl Batch<'_> {
    /// Commits the reader's changes together with the cursor.
    pub fn commit<T>(&self, flush: Flush, change: impl FnOnce(Tables<'_>) -> journal::Result<T>) -> journal::Result<T> {
        let Subscription { name, room, .. } = self.subscription;
        self.connection.journal.commit(flush, |tables| {
            tables.mark_seen(&self.seen)?;
            tables.move_cursor(name, self.connection.user_id(), &room.id, Some(self.cursor))?;
            self.sealed.iter().try_for_each(|(id, raw)| tables.await_key(&room.id, id, raw))?;
            let redacted = self.events.iter().filter_map(|event| event.redacts.as_ref());
            self.unsealed.iter().chain(redacted).try_for_each(|id| tables.stop_awaiting_key(id))?;
            change(tables)
        })
    }
}
