//! The requests that are open. They live in memory alone, so no answer can reach one from before a restart.

use std::sync::Mutex;

use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::request::{Answer, Request, Resolution};
use super::{PATIENCE, notice};
use crate::matrix::bound::BoundRoom;
use crate::matrix::event::{ASIDE, MESSAGE};
use crate::matrix::host::{BridgeHost, Response};
use crate::matrix::outbox::Sent;
use crate::matrix::{compose, tools};
use crate::support::{digest, lock};

const MAX_OPEN: usize = 32;
/// No two of these look alike.
const CODE_ALPHABET: &[u8] = b"ACDEFHJKMNPQRTUVWXY3479";
pub const CODE_LENGTH: usize = 6;
const REQUEST_MARK: &str = "request:";

#[derive(Clone)]
pub struct Open {
    pub request: Request,
    pub code: String,
    /// The post, once the room has it.
    pub event_id: Option<String>,
    answered_by: Option<String>,
    closed: CancellationToken,
}

#[derive(Default)]
pub struct Desk {
    open: Mutex<Vec<Open>>,
    /// Held from giving DSH an answer until DSH says whether it won, so that the outcome names the right person.
    deciding: tokio::sync::Mutex<()>,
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

impl Desk {
    /// Tells whether the request is one for the room. Asking there about a send would publish its text.
    pub fn open(&self, request: Request) -> bool {
        let mut open = lock(&self.open);
        let wanted = open.len() < MAX_OPEN && !request.tool_name.as_deref().is_some_and(tools::sends);
        if wanted {
            open.push(Open {
                request,
                code: new_code(),
                event_id: None,
                answered_by: None,
                closed: CancellationToken::new(),
            });
        }
        wanted
    }

    pub fn is_waiting(&self) -> bool {
        !lock(&self.open).is_empty()
    }

    pub fn find(&self, wanted: impl Fn(&Open) -> bool) -> Option<Open> {
        lock(&self.open).iter().find(|open| wanted(open)).cloned()
    }

    /// Notes the event of the post with this mark.
    pub fn posted(&self, post_mark: &str, event_id: &str) {
        if let Some(open) = lock(&self.open).iter_mut().find(|open| mark(&open.code) == post_mark) {
            open.event_id.get_or_insert_with(|| event_id.to_owned());
        }
    }

    pub async fn post(&self, bound: &BoundRoom, request_id: &str) {
        let Some(Open { request, code, closed, .. }) = self.find(|open| open.request.id == request_id) else { return };
        let body = request.post(bound.room.is_encrypted().then_some(&code));
        let approvers: Vec<String> = {
            let state = bound.room.state();
            let approvers = state.roster.members(false).filter(|member| bound.is_approver(member));
            approvers.take(20).map(str::to_owned).collect()
        };
        let content =
            json!({"msgtype": "m.text", "body": body, "m.mentions": {"user_ids": approvers}, ASIDE: mark(&code)});
        match bound.asides.send(MESSAGE, content, PATIENCE, &closed).await {
            Ok(Sent::Done { event_id }) => self.posted(&mark(&code), &event_id),
            Err(error) if !closed.is_cancelled() => tracing::warn!("a request was not posted to the room: {error}"),
            _ => {}
        }
    }

    /// DSH takes the first answer that it gets, from here or from a browser.
    pub async fn answer(&self, host: &BridgeHost, request_id: &str, answer: Answer, by: String) {
        let _deciding = self.deciding.lock().await;
        let won = host.respond.call(Response { request_id: request_id.to_owned(), answer }).await.unwrap_or(false);
        if let Some(open) = lock(&self.open).iter_mut().find(|open| won && open.request.id == request_id) {
            open.answered_by = Some(by);
        }
    }

    pub async fn close(&self, bound: &BoundRoom, request_id: &str, resolution: Resolution) {
        let closed = {
            let _deciding = self.deciding.lock().await;
            lock(&self.open).extract_if(.., |open| open.request.id == request_id).next()
        };
        let Some(open) = closed else { return };
        open.closed.cancel();
        let who = open.answered_by.map_or_else(|| "in DSH".to_owned(), |label| format!("by {label}"));
        let outcome = match resolution {
            Resolution::Approved => format!("Approved {who}."),
            Resolution::Rejected => format!("Rejected {who}."),
            Resolution::Answered => format!("Answered {who}."),
            Resolution::Withdrawn => "The request was withdrawn.".to_owned(),
        };
        notice(bound, &outcome, open.event_id.map(|post| compose::reply(&post, None))).await;
    }
}
