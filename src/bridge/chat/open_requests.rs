//! The approvals and questions that are open. They live in memory alone, so no answer can reach one from before a
//! restart.

use std::sync::Mutex;

use ruma::{EventId, OwnedEventId};
use tokio_util::sync::CancellationToken;

use super::request::Request;
use crate::ids::ChatId;
use crate::support::{digest, lock};

/// For each chat.
const MAX_OPEN: usize = 32;
/// No two of these look alike.
const CODE_ALPHABET: &[u8] = b"ACDEFHJKMNPQRTUVWXY3479";
pub const CODE_LENGTH: usize = 6;
const REQUEST_MARK: &str = "request:";

#[derive(Clone)]
pub struct Open {
    pub request: Request,
    pub chat: ChatId,
    pub thread: Option<OwnedEventId>,
    pub code: String,
    /// The post, once the room has it.
    pub event_id: Option<OwnedEventId>,
    pub answered_by: Option<String>,
    pub closed: CancellationToken,
}

#[derive(Default)]
pub struct OpenRequests {
    open: Mutex<Vec<Open>>,
    /// Held from giving DSH an answer until DSH says whether it won, so that the outcome names the right person.
    pub deciding: tokio::sync::Mutex<()>,
}

/// How a post names its request. By it, a code is recognised even after its request is gone.
pub fn mark(code: &str) -> String {
    format!("{REQUEST_MARK}{}", digest(code, 16))
}

pub fn is_request_mark(aside: &str) -> bool {
    aside.starts_with(REQUEST_MARK)
}

fn new_code() -> String {
    let letter = |_| char::from(CODE_ALPHABET[rand::random_range(..CODE_ALPHABET.len())]);
    // A digit keeps it from spelling a word that someone might write.
    std::iter::repeat_with(|| (0..CODE_LENGTH).map(letter).collect::<String>())
        .find(|code| code.contains(|c: char| c.is_ascii_digit()))
        .unwrap_or_default()
}

impl OpenRequests {
    /// `None` past the bound. The browser still has the request.
    pub fn open(&self, chat: ChatId, thread: Option<OwnedEventId>, request: Request) -> Option<Open> {
        let mut all = lock(&self.open);
        let open = Open {
            request,
            chat,
            thread,
            code: new_code(),
            event_id: None,
            answered_by: None,
            closed: CancellationToken::new(),
        };
        (all.iter().filter(|open| open.chat == chat).count() < MAX_OPEN).then(|| all.push(open.clone())).map(|()| open)
    }

    pub fn matching(&self, wanted: impl Fn(&Open) -> bool) -> Vec<Open> {
        lock(&self.open).iter().filter(|open| wanted(open)).cloned().collect()
    }

    /// Notes the event of the post with this mark.
    pub fn posted(&self, post_mark: &str, event_id: &EventId) {
        if let Some(open) = lock(&self.open).iter_mut().find(|open| mark(&open.code) == post_mark) {
            open.event_id.get_or_insert_with(|| event_id.to_owned());
        }
    }

    pub fn answered(&self, request_id: &str, by: String) {
        if let Some(open) = lock(&self.open).iter_mut().find(|open| open.request.id == request_id) {
            open.answered_by = Some(by);
        }
    }

    pub fn close(&self, request_id: &str) -> Option<Open> {
        lock(&self.open)
            .extract_if(.., |open| open.request.id == request_id)
            .next()
            .inspect(|open| open.closed.cancel())
    }
}
