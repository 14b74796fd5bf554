//! Finds out what became of one send, without ever putting it in the room twice.

use std::sync::atomic::{AtomicBool, Ordering};

use tokio_util::sync::CancellationToken;

use super::{Outbox, SendError, Sent};
use crate::backoff::Backoff;
use crate::matrix::api::ApiError;
use crate::matrix::connection::{Direction, Link};
use crate::matrix::event::Event;
use crate::matrix::journal::StoredSend;
use crate::support::{HOUR, Millis, now};

/// After this a send ends as unknown and stops holding up the rest.
const DEADLINE: Millis = HOUR / 4;
/// Servers forget transaction IDs. After this, the room is searched before each retry.
const TRANSACTION_LIFE: Millis = 60_000;
const MAX_SEARCHED_PAGES: usize = 100;

/// What one send's task shares with its caller.
#[derive(Default)]
pub(super) struct Progress {
    /// Set from just before a request until it is known that no request had any effect.
    pub may_have_left: AtomicBool,
    pub withdrawn: CancellationToken,
    /// The caller was told that the send is pending.
    pub promised: AtomicBool,
}

impl Progress {
    fn may_withdraw(&self, ambiguous: bool) -> bool {
        !ambiguous && !self.promised.load(Ordering::Relaxed)
    }
}

impl Outbox {
    /// Retries until the outcome is known or the deadline passes, then forgets the send.
    pub(super) async fn settle(
        &self,
        send: &StoredSend,
        progress: &Progress,
        resumed: bool,
    ) -> Result<Sent, SendError> {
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

    async fn retry(&self, send: &StoredSend, progress: &Progress, resumed: bool) -> Result<Sent, SendError> {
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
            let pause = backoff.pause_at_least(error.retry_after());
            tokio::select! {
                biased;
                () = progress.withdrawn.cancelled(), if progress.may_withdraw(ambiguous) => return Err(error.into()),
                () = pause => {}
            }
        }
    }

    /// The event that carries this send's ID, if the room has it.
    async fn search(&self, send: &StoredSend) -> Result<Option<String>, ApiError> {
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
