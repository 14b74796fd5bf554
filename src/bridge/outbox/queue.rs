//! A send takes its lane, is stored, and only then makes its first request. Until the outcome is known it keeps the
//! lane and its transaction ID. So a restart finds every send that may be in the room, and settles those before
//! anything newer leaves.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{Mutex, broadcast};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::retry::{Progress, SendError, Sent, retry};
use crate::bridge::error::BridgeError;
use crate::bridge::open_room::OpenRoom;
use crate::ids::ChatId;
use crate::journal::outbox::StoredSend;
use crate::matrix::events::event::{OWN_POST, SEND_ID};
use crate::support::{Millis, now, random_hex};

/// Nobody waits for the bridge's own posts, so they sit out an outage.
pub const PATIENCE: Duration = Duration::from_secs(15 * 60);
/// How long a tool waits for a send's outcome.
pub const TOOL_PATIENCE: Duration = Duration::from_secs(20);
/// How long a caller that gives up still waits for a request that is on its way.
const LAST_WORD: Duration = Duration::from_millis(500);
/// An event may have 65,536 bytes, and the server's own fields need some of them.
const MAX_CONTENT_BYTES: usize = 64_400;
/// Encryption adds a third, and a wrapper.
const MAX_ENCRYPTED_CONTENT_BYTES: usize = 47_400;

/// Marks a post of the bridge's own that keeps its place behind the agent's words.
pub const AFTER_ANSWER: &str = "outcome";

/// An event that is still to be sent.
pub struct Draft {
    pub kind: &'static str,
    pub content: Value,
    pub chat: Option<ChatId>,
}

pub struct Outbox {
    open: Arc<OpenRoom>,
    /// First come, first served. The bridge's own posts have the second, so they never wait behind the agent's.
    lanes: [Arc<Mutex<()>>; 2],
    /// Whose send has ended as unknown, and when it was made.
    pub given_up: broadcast::Sender<(Option<ChatId>, Millis)>,
}

fn lane_of(content: &Value) -> usize {
    usize::from(content.get(OWN_POST).is_some_and(|mark| mark != AFTER_ANSWER))
}

impl Outbox {
    pub fn new(open: Arc<OpenRoom>) -> Self {
        Self { open, lanes: Default::default(), given_up: broadcast::Sender::new(16) }
    }

    /// A send that nobody will wait for. Store it, and then give it to [`Outbox::settle_later`].
    pub fn owe(&self, draft: Draft) -> StoredSend {
        StoredSend { owed: true, ..self.stamp(draft) }
    }

    fn stamp(&self, Draft { kind, mut content, chat }: Draft) -> StoredSend {
        let (id, client) = (random_hex(32), self.open.client());
        content[SEND_ID] = id.clone().into();
        StoredSend {
            id,
            room_id: self.open.room.id.clone(),
            user_id: client.user_id().to_owned(),
            device_id: client.api.session.device_id.clone(),
            kind: kind.to_owned(),
            content,
            created: now(),
            after: client.position(),
            chat,
            owed: false,
        }
    }

    /// Sends what is stored already, in order and with nothing in between. `resumed` is for what an earlier run left.
    /// Each lane's task tells whether all of its sends are known to be in the room.
    pub fn settle_later(self: &Arc<Self>, mut sends: Vec<StoredSend>, resumed: bool) -> Vec<JoinHandle<Option<bool>>> {
        let mut tasks = Vec::new();
        for lane in 0..self.lanes.len() {
            let sends: Vec<_> = sends.extract_if(.., |send| lane_of(&send.content) == lane).collect();
            if sends.is_empty() {
                continue;
            }
            // Taken here if it is free, so that no send can come first while the task starts.
            let (outbox, taken) = (self.clone(), self.lanes[lane].clone().try_lock_owned());
            tasks.push(self.open.tasks.spawn(async move {
                let mut all_done = true;
                let _lane = match taken {
                    Ok(lane) => lane,
                    Err(_) => outbox.lanes[lane].clone().lock_owned().await,
                };
                outbox.open.until_ready().await;
                for send in sends {
                    // The bridge's other posts were about a turn that is over.
                    if lane == 1 && !send.owed {
                        outbox.forget(&send.id, false).await;
                        continue;
                    }
                    let progress = Progress {
                        may_have_left: resumed.into(),
                        promised: AtomicBool::new(true),
                        ..Progress::default()
                    };
                    all_done &= matches!(outbox.settle(&send, &progress, resumed).await, Ok(Sent::Done { .. }));
                }
                all_done
            }));
        }
        tasks
    }

    /// Retries until the outcome is known or the deadline passes, then forgets the send.
    async fn settle(&self, send: &StoredSend, progress: &Progress, resumed: bool) -> Result<Sent, SendError> {
        let outcome = retry(&self.open, send, progress, resumed).await;
        let unreported = match &outcome {
            Ok(sent) => *sent == Sent::Pending,
            Err(_) => progress.promised.load(Ordering::Relaxed),
        };
        if unreported {
            tracing::warn!("send {} was never confirmed in {}, and is given up", send.id, send.room_id);
            if lane_of(&send.content) == 0 {
                let _ = self.given_up.send((send.chat, send.created));
            }
        }
        self.forget(&send.id, unreported).await;
        outcome
    }

    /// If this write fails, the next start finds the row and looks in the room before it does anything.
    async fn forget(&self, id: &str, unknown: bool) {
        let (key, id) = (self.open.key, id.to_owned());
        let _ = self.open.journal().write(move |tables| tables.forget_send(key, &id, unknown)).await;
    }

    pub fn check_size(&self, content: &Value) -> Result<(), SendError> {
        let limit = if self.open.room.is_encrypted() { MAX_ENCRYPTED_CONTENT_BYTES } else { MAX_CONTENT_BYTES };
        if content.to_string().len() <= limit { Ok(()) } else { Err(SendError::TooLarge) }
    }

    /// Sends an event. When `patience` ends or `cancel` fires, it is withdrawn unless it may have left.
    pub async fn send(
        self: &Arc<Self>,
        draft: Draft,
        patience: Duration,
        cancel: &CancellationToken,
    ) -> Result<Sent, SendError> {
        self.check_size(&draft.content)?;
        let give_up =
            async { timeout(patience, cancel.cancelled()).await.map_or(SendError::Behind, |()| SendError::Cancelled) };
        tokio::pin!(give_up);
        let lane = tokio::select! {
            biased;
            error = &mut give_up => return Err(error),
            lane = self.lanes[lane_of(&draft.content)].clone().lock_owned() => lane,
        };
        // Whoever serves the room next would find the row, and send what we are about to call unsent.
        if self.open.tasks.is_stopped() {
            return Err(SendError::Cancelled);
        }
        let (key, send) = (self.open.key, self.stamp(draft));
        let store = self.open.journal().write(move |tables| tables.store_send(key, &send).map(|()| send));
        let send = store.await.map_err(BridgeError::from)?;

        let progress = Arc::new(Progress::default());
        let (outbox, shared, id) = (self.clone(), progress.clone(), send.id.clone());
        let mut task = self.open.tasks.spawn(async move {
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
                        self.forget(&id, false).await;
                        return Err(SendError::Cancelled);
                    }
                }
            }
        };
        outcome.ok().flatten().unwrap_or(Ok(Sent::Pending))
    }
}
