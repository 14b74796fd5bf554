//! Sends that may be lost: progress and marks. Each is tried once.

use ruma::OwnedEventId;
use serde_json::Value;

use crate::matrix::client::Client;
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::{SEND_ID, event_id};
use crate::matrix::room::state::Room;
use crate::support::random_hex;

impl Client {
    /// The caller has taken spare allowance for it.
    pub async fn send_once(&self, room: &Room, kind: &str, mut content: Value) -> Option<OwnedEventId> {
        // While we cannot sync, the room may have turned encrypted without our knowing.
        if !self.link().is_up() {
            return None;
        }
        content[SEND_ID] = random_hex(32).into();
        let (kind, content) = self.encrypt(room, kind, &content).await.ok()?;
        self.send_in_the_clear(room, kind, &content).await
    }

    /// As it is, even to an encrypted room.
    pub async fn send_in_the_clear(&self, room: &Room, kind: &str, content: &Value) -> Option<OwnedEventId> {
        let answer = self.api.put(&["rooms", room.id.as_str(), "send", kind, &random_hex(32)], content).json().await;
        if let Err(MatrixError::RateLimited(asked)) = answer {
            self.scheduler.pause(asked);
        }
        event_id(&answer.ok()?)
    }
}
