//! The outbox's rows.

use super::{Result, Tables};
use crate::matrix::outbox::Stored;

pub(super) const UNKNOWN: &str = "sends_unknown";

impl Tables<'_> {
    pub fn store_send(self, send: &Stored) -> Result<()> {
        self.run("INSERT INTO outbox (id, send) VALUES (?, ?)", (&send.id, serde_json::to_string(send)?)).map(drop)
    }

    /// Oldest first.
    pub fn stored_sends(self) -> Result<Vec<Stored>> {
        self.values("SELECT send FROM outbox ORDER BY position", [])
    }

    /// Ends as unknown the sends to a room that we no longer serve.
    pub fn abandon_sends(self, room_id: &str) -> Result<()> {
        self.tally(UNKNOWN, self.forget_sends(room_id)?)
    }

    pub fn forget_sends(self, room_id: &str) -> Result<usize> {
        self.run("DELETE FROM outbox WHERE send ->> '$.room_id' = ?", [room_id])
    }

    pub fn forget_send(self, id: &str, unknown: bool) -> Result<()> {
        self.run("DELETE FROM outbox WHERE id = ?", [id])?;
        self.tally(UNKNOWN, usize::from(unknown))
    }
}
