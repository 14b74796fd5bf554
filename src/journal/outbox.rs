//! Sends whose outcome is not known.

use ruma::{OwnedDeviceId, OwnedRoomId, OwnedUserId};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::counter::SENDS_UNKNOWN;
use super::error::Result;
use super::tables::Tables;
use crate::ids::{ChatId, RoomKey};
use crate::support::Millis;

/// Its JSON is a stored format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredSend {
    /// Both the transaction ID and the value of `SEND_ID` in the content.
    pub id: String,
    pub room_id: OwnedRoomId,
    pub user_id: OwnedUserId,
    pub device_id: OwnedDeviceId,
    pub kind: String,
    pub content: Value,
    pub created: Millis,
    /// A stream position before the first request, from which the room is searched.
    pub after: Option<String>,
    /// The chat whose conversation made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chat: Option<ChatId>,
    /// Nobody waits for it, and it is to be sent however long that takes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub owed: bool,
}

impl Tables<'_> {
    pub fn store_send(self, room: RoomKey, send: &StoredSend) -> Result<()> {
        self.run("INSERT INTO outbox (room, id, send) VALUES (?, ?, ?)", (room, &send.id, serde_json::to_string(send)?))
            .map(drop)
    }

    /// Oldest first.
    pub fn stored_sends(self, room: RoomKey) -> Result<Vec<StoredSend>> {
        self.values("SELECT send FROM outbox WHERE room = ? ORDER BY position", [room])
    }

    /// Ends as unknown the sends to a room that we no longer serve.
    pub fn abandon_sends(self, room: RoomKey) -> Result<()> {
        self.tally(room, SENDS_UNKNOWN, self.forget_sends(room)?)
    }

    pub fn forget_sends(self, room: RoomKey) -> Result<usize> {
        self.run("DELETE FROM outbox WHERE room = ?", [room])
    }

    pub fn forget_send(self, room: RoomKey, id: &str, unknown: bool) -> Result<()> {
        self.run("DELETE FROM outbox WHERE id = ?", [id])?;
        self.tally(room, SENDS_UNKNOWN, usize::from(unknown))
    }
}
