//! Sends that are not stored: progress and marks.

use std::time::Duration;

use ruma::{EventId, OwnedEventId};
use serde_json::{Value, json};

use super::compose;
use super::scheduler::Priority;
use crate::backoff::Backoff;
use crate::matrix::client::Client;
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::{SEND_ID, event_id};
use crate::matrix::room::state::Room;
use crate::support::random_hex;

const TIDYING_PATIENCE: Duration = Duration::from_secs(600);

impl Client {
    /// The caller has taken spare allowance for it.
    pub async fn send_once(&self, room: &Room, kind: &str, mut content: Value) -> Option<OwnedEventId> {
        // While we cannot sync, the room may have turned encrypted without our knowing.
        if !self.link().is_up() {
            return None;
        }
        content[SEND_ID] = random_hex(32).into();
        loop {
            let (kind, sent) = self.encrypt(room, kind, &content).await.ok()?;
            match self.put_once(room, ["send", kind], &sent).await {
                Ok(event_id) => return Some(event_id),
                Err(error) => content = compose::without_refused_thread(&content, &error)?,
            }
        }
    }

    /// As it is, even to an encrypted room.
    pub async fn send_in_the_clear(&self, room: &Room, kind: &str, content: &Value) -> Option<OwnedEventId> {
        self.put_once(room, ["send", kind], content).await.ok()
    }

    pub async fn redact_once(&self, room: &Room, event_id: &EventId) -> bool {
        self.put_once(room, ["redact", event_id.as_str()], &json!({})).await.is_ok()
    }

    /// Repeats `attempt` until it works, each time behind all that matters more.
    pub async fn tidy_up<Attempt: Future<Output = bool>>(&self, room: &Room, attempt: impl Fn() -> Attempt) {
        let repeat = async {
            let mut backoff = Backoff::up_to(10);
            loop {
                self.scheduler.turn(Priority::Tidying, &room.id).await;
                if attempt().await {
                    return self.scheduler.sent(&room.id);
                }
                backoff.pause().await;
            }
        };
        let _ = tokio::time::timeout(TIDYING_PATIENCE, repeat).await;
    }

    async fn put_once(
        &self,
        room: &Room,
        [verb, what]: [&str; 2],
        content: &Value,
    ) -> Result<OwnedEventId, MatrixError> {
        let answer = self.api.put(&["rooms", room.id.as_str(), verb, what, &random_hex(32)], content).json().await;
        if let Err(MatrixError::RateLimited(asked)) = answer {
            self.scheduler.pause(asked);
        }
        event_id(&answer?).ok_or(MatrixError::Malformed)
    }
}
