//! The outbox's rows.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Result, Tables};
use crate::support::Millis;

pub(super) const UNKNOWN: &str = "sends_unknown";

/// A send as the journal keeps it. Its JSON is a stored format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredSend {
    /// Both the transaction ID and the value of `SEND_ID` in the content.
    pub id: String,
    pub room_id: String,
    pub user_id: String,
    pub device_id: String,
    pub kind: String,
    pub content: Value,
    pub created: Millis,
    /// A stream position before the first request, from which the room is searched.
    pub after: Option<String>,
}

impl Tables<'_> {
    pub fn store_send(self, send: &StoredSend) -> Result<()> {
        self.run("INSERT INTO outbox (id, send) VALUES (?, ?)", (&send.id, serde_json::to_string(send)?)).map(drop)
    }

    /// Oldest first.
    pub fn stored_sends(self) -> Result<Vec<StoredSend>> {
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
