//! Sends events to one room once each and in order.
//!
//! A send takes its lane, is stored, and only then makes its first request. Until the outcome is known it keeps the
//! lane and its transaction ID. So a stored send is exactly one that may be in the room, and a restart settles
//! those before anything newer leaves.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{Mutex, broadcast};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::connection::{Connection, Direction, Link};
use super::event::{ASIDE, Event, SEND_ID};
use super::http::ApiError;
use super::journal;
use super::room::Room;
use crate::support::{Backoff, HOUR, Millis, now, random_hex};

/// How long a tool waits for a send's outcome.
pub const TOOL_PATIENCE: Duration = Duration::from_secs(20);
/// How long a caller that gives up still waits for a request that is on its way.
const LAST_WORD: Duration = Duration::from_millis(500);
/// After this a send ends as unknown and stops holding up the rest.
const DEADLINE: Millis = HOUR / 4;
/// Servers forget transaction IDs. After this, the room is searched before each retry.
const TRANSACTION_LIFE: Millis = 60_000;
const MAX_SEARCHED_PAGES: usize = 100;
/// An event may have 65,536 bytes, and the server's own fields need some of them.
const MAX_CONTENT_BYTES: usize = 64_400;
/// Encryption adds a third, and a wrapper.
const MAX_ENCRYPTED_CONTENT_BYTES: usize = 47_400;

/// A send as the journal keeps it. Its JSON is a stored format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stored {
    /// Both the transaction ID and the value of [`SEND_ID`] in the content.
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

/// What one send's task shares with its caller.
#[derive(Default)]
struct Progress {
    /// Set from just before a request until it is known that no request had any effect.
    may_have_left: AtomicBool,
    withdrawn: CancellationToken,
    /// The caller was told that the send is pending.
    promised: AtomicBool,
}

impl Progress {
    fn may_withdraw(&self, ambiguous: bool) -> bool {
        !ambiguous && !self.promised.load(Ordering::Relaxed)
    }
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
        let send = Stored {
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

    /// Retries until the outcome is known or the deadline passes, then forgets the send.
    async fn settle(&self, send: &Stored, progress: &Progress, resumed: bool) -> Result<Sent, SendError> {
        let outcome = self.retry(send, progress, resumed).await;
        let unreported = match &outcome {
            Ok(sent) => *sent == Sent::Pending,
            Err(_) => resumed || progress.promised.load(Ordering::Relaxed),
        };
        if unreported {
            tracing::warn!("send {} was never confirmed in {}, and is given up", send.id, send.room_id);
            // Nobody listens while no conversation is bound, and the status counts it all the same.
            let _ = self.given_up.send(send.created);
        }
        // If this write fails, the next start finds the row and looks in the room before it does anything.
        let _ = self.connection.journal.write(|tables| tables.forget_send(&send.id, unreported));
        outcome
    }

    async fn retry(&self, send: &Stored, progress: &Progress, resumed: bool) -> Result<Sent, SendError> {
        let mut backoff = Backoff::up_to(10);
        let mut ambiguous = resumed;
        loop {
            let age = now() - send.created;
            let attempt = async {
                if ambiguous
                    && (resumed || age > TRANSACTION_LIFE)
                    && let Some(event_id) = self.search(send).await?
                {
                    return Ok(Some(event_id));
                }
                if age > DEADLINE || send.user_id != self.connection.user_id() {
                    return Ok(None);
                }
                // While we cannot sync, the room may have turned encrypted without our knowing.
                if let Link::Down(cause) = self.connection.link() {
                    return Err(if cause.is_final() { cause.into() } else { ApiError::Unreachable });
                }
                // Sealed anew for each request: the room may have turned encrypted, or lost a member.
                let (kind, content) = self.connection.seal(&self.room, &send.kind, &send.content).await?;
                if progress.may_withdraw(ambiguous) && progress.withdrawn.is_cancelled() {
                    return Err(ApiError::Unreachable);
                }
                progress.may_have_left.store(true, Ordering::Relaxed);
                let request = self.connection.api.put(&["rooms", &self.room.id, "send", kind, &send.id], &content);
                request.text("event_id").await.map(Some).inspect_err(|error| ambiguous |= error.is_ambiguous())
            };
            let error: ApiError = match attempt.await {
                Ok(Some(event_id)) => return Ok(Sent::Done { event_id }),
                Ok(None) => return Ok(Sent::Pending),
                Err(error) => error,
            };
            progress.may_have_left.store(ambiguous, Ordering::Relaxed);
            if matches!(error, ApiError::Refused { .. } | ApiError::Local(_)) || age > DEADLINE {
                if !ambiguous {
                    let too_large = matches!(error, ApiError::Refused { status: 413, .. });
                    return Err(if too_large { SendError::TooLarge } else { error.into() });
                }
                let found = self.search(send).await.ok().flatten();
                return Ok(found.map_or(Sent::Pending, |event_id| Sent::Done { event_id }));
            }
            let pause = sleep(backoff.step().max(error.retry_after()));
            tokio::select! {
                biased;
                () = progress.withdrawn.cancelled(), if progress.may_withdraw(ambiguous) => return Err(error.into()),
                () = pause => {}
            }
        }
    }

    /// The event that carries this send's ID, if the room has it.
    async fn search(&self, send: &Stored) -> Result<Option<String>, ApiError> {
        let mut from = send.after.clone();
        for _ in 0..MAX_SEARCHED_PAGES {
            let page = self.connection.page(&self.room, Direction::Forward, (from.as_deref(), None), 200).await?;
            let mut events =
                page.chunk.iter().filter(|raw| raw.get().contains(&send.id)).filter_map(|raw| Event::read(raw));
            if let Some(event) = events.find(|event| event.sender == send.user_id && event.send_id() == Some(&send.id))
            {
                return Ok(Some(event.id));
            }
            if page.end.is_none() || page.end == from {
                return Ok(None);
            }
            from = page.end;
        }
        Err(ApiError::TooLarge)
    }
}

#[cfg(test)]
mod tests;
