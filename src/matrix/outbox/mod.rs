//! Sends events to one room once each and in order.
//!
//! A send takes its lane, is stored, and only then makes its first request. Until the outcome is known it keeps the
//! lane and its transaction ID. So a stored send is exactly one that may be in the room, and a restart settles
//! those before anything newer leaves.

mod retry;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{Mutex, broadcast};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::api::ApiError;
use super::connection::Connection;
use super::event::{ASIDE, SEND_ID};
use super::journal::{self, StoredSend};
use super::outbox::retry::Progress;
use super::room::Room;
use crate::support::{Millis, now, random_hex};

/// How long a tool waits for a send's outcome.
pub const TOOL_PATIENCE: Duration = Duration::from_secs(20);
/// How long a caller that gives up still waits for a request that is on its way.
const LAST_WORD: Duration = Duration::from_millis(500);
/// An event may have 65,536 bytes, and the server's own fields need some of them.
const MAX_CONTENT_BYTES: usize = 64_400;
/// Encryption adds a third, and a wrapper.
const MAX_ENCRYPTED_CONTENT_BYTES: usize = 47_400;

#[derive(Debug, PartialEq)]
pub enum Sent {
    Done {
        event_id: String,
    },
    /// A request left and its fate is unknown. The outbox goes on trying.
    Pending,
}

/// In each of these cases nothing was sent, and nothing will be.
#[derive(Debug, thiserror::Error)]
pub enum SendError {
    #[error("the message is too large for one Matrix event; send it in parts")]
    TooLarge,
    #[error("an earlier message is still unconfirmed, and messages keep their order")]
    Behind,
    #[error("the call was cancelled")]
    Cancelled,
    #[error("{0}")]
    Failed(#[from] ApiError),
}

pub struct Outbox {
    connection: Arc<Connection>,
    room: Arc<Room>,
    /// First come, first served.
    lane: Arc<Mutex<()>>,
    /// When each send that ends as unknown was made.
    pub given_up: broadcast::Sender<Millis>,
}

impl Outbox {
    pub fn new(connection: Arc<Connection>, room: Arc<Room>) -> Self {
        Self { connection, room, lane: Arc::default(), given_up: broadcast::Sender::new(16) }
    }

    /// Settles what an earlier run left, ahead of every new send.
    pub async fn resume(self: &Arc<Self>) -> journal::Result<()> {
        let mut sends = self.connection.journal.read(|tables| tables.stored_sends())?;
        sends.retain(|send| send.room_id == self.room.id);
        // The bridge's own posts were about a turn that is over.
        for aside in sends.extract_if(.., |send| send.content.get(ASIDE).is_some()) {
            self.connection.journal.write(|tables| tables.forget_send(&aside.id, false))?;
        }
        let (outbox, lane) = (self.clone(), self.lane.clone().lock_owned().await);
        tokio::spawn(async move {
            outbox.connection.synced(&outbox.room).await;
            for send in sends {
                let progress = Progress { may_have_left: AtomicBool::new(true), ..Progress::default() };
                let _ = outbox.settle(&send, &progress, true).await;
            }
            drop(lane);
        });
        Ok(())
    }

    pub fn check_size(&self, content: &Value) -> Result<(), SendError> {
        let limit = if self.room.is_encrypted() { MAX_ENCRYPTED_CONTENT_BYTES } else { MAX_CONTENT_BYTES };
        if content.to_string().len() <= limit { Ok(()) } else { Err(SendError::TooLarge) }
    }

    /// Sends an event. When `patience` ends or `cancel` fires, it is withdrawn unless it may have left.
    pub async fn send(
        self: &Arc<Self>,
        kind: &str,
        mut content: Value,
        patience: Duration,
        cancel: &CancellationToken,
    ) -> Result<Sent, SendError> {
        self.check_size(&content)?;
        let give_up =
            async { timeout(patience, cancel.cancelled()).await.map_or(SendError::Behind, |()| SendError::Cancelled) };
        tokio::pin!(give_up);
        let lane = tokio::select! {
            biased;
            error = &mut give_up => return Err(error),
            lane = self.lane.clone().lock_owned() => lane,
        };
        let id = random_hex(32);
        content[SEND_ID] = id.clone().into();
        let session = &self.connection.api.session;
        let send = StoredSend {
            id,
            room_id: self.room.id.clone(),
            user_id: session.user_id.clone(),
            device_id: session.device_id.clone(),
            kind: kind.to_owned(),
            content,
            created: now(),
            after: self.connection.position(),
        };
        self.connection.journal.write(|tables| tables.store_send(&send)).map_err(ApiError::from)?;

        let progress = Arc::new(Progress::default());
        let (outbox, shared, id) = (self.clone(), progress.clone(), send.id.clone());
        let mut task = tokio::spawn(async move {
            let outcome = outbox.settle(&send, &shared, false).await;
            drop(lane);
            outcome
        });
        let outcome = tokio::select! {
            outcome = &mut task => outcome,
            _ = give_up => {
                progress.withdrawn.cancel();
                match timeout(LAST_WORD, task).await {
                    Ok(outcome) => outcome,
                    Err(_) if progress.may_have_left.load(Ordering::Relaxed) => {
                        // Having said "pending", we owe the message to the room whatever this request proves.
                        progress.promised.store(true, Ordering::Relaxed);
                        return Ok(Sent::Pending);
                    }
                    Err(_) => {
                        // Its task is held up before the request. A restart must not find the row and send it.
                        let _ = self.connection.journal.write(|tables| tables.forget_send(&id, false));
                        return Err(SendError::Cancelled);
                    }
                }
            }
        };
        outcome.unwrap_or(Ok(Sent::Pending))
    }
}
