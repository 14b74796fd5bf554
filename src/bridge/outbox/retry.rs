//! Finds out what became of one send, without ever putting it in the room twice.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};

use ruma::OwnedEventId;
use tokio_util::sync::CancellationToken;

use crate::backoff::Backoff;
use crate::bridge::error::BridgeError;
use crate::bridge::open_room::OpenRoom;
use crate::journal::outbox::StoredSend;
use crate::matrix::api::Direction;
use crate::matrix::client::Link;
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::{Event, OWN_POST, event_id};
use crate::matrix::send::compose;
use crate::matrix::send::scheduler::Priority;
use crate::matrix::sync::pages::Pages;
use crate::support::{HOUR, Millis, is_older_than, now};

#[derive(Debug, PartialEq)]
pub enum Sent {
    Done {
        event_id: OwnedEventId,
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
    Failed(#[from] BridgeError),
}

/// After this a send ends as unknown and stops holding up the rest.
const DEADLINE: Millis = HOUR / 4;
const OWED_DEADLINE: Millis = 7 * 24 * HOUR;
/// Servers forget transaction IDs. After this, the room is searched before each retry.
const TRANSACTION_LIFE: Millis = 60_000;
const MAX_SEARCHED_PAGES: usize = 200;
const PAGE_SIZE: usize = 100;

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

/// `resumed` is for a send that an earlier run left.
pub(super) async fn retry(
    open: &OpenRoom,
    send: &StoredSend,
    progress: &Progress,
    resumed: bool,
) -> Result<Sent, SendError> {
    let (client, room) = (open.client(), &open.room);
    let deadline = if send.owed { OWED_DEADLINE } else { DEADLINE };
    let is_request = send.content[OWN_POST].as_str().is_some_and(|mark| mark != "notice");
    let priority = if is_request { Priority::Approval } else { Priority::Answer };
    let (mut backoff, mut ambiguous) = (Backoff::up_to(10), resumed);
    let (mut error, mut unsearchable_since) = (MatrixError::Unreachable, None);
    let mut content = Cow::Borrowed(&send.content);
    loop {
        let may_withdraw = progress.may_withdraw(ambiguous);
        tokio::select! {
            biased;
            () = client.scheduler.turn(priority, &room.id) => {}
            () = progress.withdrawn.cancelled(), if may_withdraw => return Err(BridgeError::from(client.scheduler.limit().unwrap_or(error)).into()),
        }
        let age = now() - send.created;
        let attempt = async {
            if ambiguous && (resumed || age > TRANSACTION_LIFE) {
                let found = search(open, send).await;
                let is_unsearchable = client.link().is_up() && found.as_ref().is_err_and(MatrixError::is_ambiguous);
                unsearchable_since = is_unsearchable.then(|| unsearchable_since.unwrap_or_else(now));
                // A page that the server never gives must not hold up all that the room is owed.
                if unsearchable_since.is_some_and(|since| is_older_than(since, DEADLINE)) {
                    return Ok(None);
                }
                if let Some(event_id) = found? {
                    return Ok(Some(event_id));
                }
            }
            if age > deadline || send.user_id != client.user_id() {
                return Ok(None);
            }
            // While we cannot sync, the room may have turned encrypted without our knowing.
            if let Link::Down(cause) = client.link() {
                return Err(if cause.is_rejection() { cause } else { MatrixError::Unreachable });
            }
            // Encrypted anew for each request: the room may have turned encrypted, or lost a member.
            let (kind, content) = client.encrypt(room, &send.kind, &content).await?;
            if progress.may_withdraw(ambiguous) && progress.withdrawn.is_cancelled() {
                return Err(MatrixError::Unreachable);
            }
            progress.may_have_left.store(true, Ordering::Relaxed);
            let request = client.api.put(&["rooms", room.id.as_str(), "send", kind, &send.id], &content);
            let sent = request.json().await.and_then(|answer| event_id(&answer).ok_or(MatrixError::Malformed));
            sent.inspect(|_| client.scheduler.sent(&room.id))
                .map(Some)
                .inspect_err(|error| ambiguous |= error.is_ambiguous())
        };
        error = match attempt.await {
            Ok(Some(event_id)) => return Ok(Sent::Done { event_id }),
            Ok(None) => return Ok(Sent::Pending),
            Err(error) => error,
        };
        progress.may_have_left.store(ambiguous, Ordering::Relaxed);
        if let Some(outside) = compose::without_refused_thread(&content, &error) {
            content = Cow::Owned(outside);
            continue;
        }
        // An upgraded room takes no more posts. The move stops this task, and takes what is owed along.
        let is_upgraded = matches!(error, MatrixError::Refused { status: 403, .. }) && room.state().tombstone.is_some();
        // What is owed outlasts a rejected sign-in or a failing key store. Only the room's own refusal ends it.
        let is_final = if send.owed { error.is_refusal() && !is_upgraded } else { !error.is_temporary() };
        if is_final || age > deadline {
            if !ambiguous {
                let too_large = matches!(error, MatrixError::Refused { status: 413, .. });
                return Err(if too_large { SendError::TooLarge } else { BridgeError::from(error).into() });
            }
            let found = search(open, send).await.ok().flatten();
            return Ok(found.map_or(Sent::Pending, |event_id| Sent::Done { event_id }));
        }
        if let MatrixError::RateLimited(asked) = error {
            client.scheduler.pause(asked);
            continue;
        }
        tokio::select! {
            biased;
            () = progress.withdrawn.cancelled(), if progress.may_withdraw(ambiguous) => return Err(BridgeError::from(error).into()),
            () = backoff.pause() => {}
        }
    }
}

/// The event that carries this send's ID, if the room has it.
async fn search(open: &OpenRoom, send: &StoredSend) -> Result<Option<OwnedEventId>, MatrixError> {
    let mut count = 0;
    let forward =
        search_pages(open, send, Pages::new(Direction::Forward, send.after.as_deref(), None), usize::MAX, &mut count)
            .await;
    if let Ok(Some(_)) = forward {
        return forward;
    }
    // Some servers page one event off, and a restored one has lost the position. The newest events need none.
    let most = count + 2 * PAGE_SIZE;
    match search_pages(open, send, Pages::new(Direction::Backward, None, None), most, &mut 0).await {
        Ok(None) => forward,
        backward => backward,
    }
}

/// Looks at the `most` first events of the pages, and counts them.
async fn search_pages(
    open: &OpenRoom,
    send: &StoredSend,
    mut pages: Pages,
    most: usize,
    count: &mut usize,
) -> Result<Option<OwnedEventId>, MatrixError> {
    for _ in 0..MAX_SEARCHED_PAGES {
        let page = pages.next(&open.client().api, &open.room.id, PAGE_SIZE).await?;
        *count += page.len();
        let mut events = page.iter().filter(|raw| raw.get().contains(&send.id)).filter_map(|raw| Event::read(raw));
        let found = events.find(|event| event.sender == send.user_id && event.send_id() == Some(&send.id));
        if found.is_some() || pages.ended || *count >= most {
            return Ok(found.map(|event| event.id));
        }
    }
    Err(MatrixError::TooLarge)
}
