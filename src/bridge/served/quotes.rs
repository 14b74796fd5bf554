//! Who wrote the event that a reply names, and how it began. The server says so, never the reply's own quote.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use ruma::{EventId, OwnedEventId, OwnedUserId};
use serde_json::value::RawValue;
use tokio::time::timeout;

use crate::backoff::Backoff;
use crate::bridge::open_room::OpenRoom;
use crate::bridge::served::open_requests::is_request_mark;
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::{Event, event_id};
use crate::matrix::events::message::Message;
use crate::support::{Millis, lock};
use crate::text;

const REMEMBERED: usize = 512;
const QUOTE_LENGTH: usize = 200;
const LINKS_LENGTH: usize = 400;
const FETCH_ATTEMPTS: usize = 3;
const MAX_PAUSE: Duration = Duration::from_secs(5);
/// The room is not read meanwhile.
const PATIENCE: Duration = Duration::from_secs(12);

#[derive(Clone)]
pub struct Target {
    pub event_id: OwnedEventId,
    pub sender: OwnedUserId,
    pub time: Millis,
    pub thread: Option<OwnedEventId>,
    /// The message that it replies to, or that it follows in its thread.
    pub follows: Option<OwnedEventId>,
    pub is_reply: bool,
    /// Absent unless the event is some kind of message, and no answer, command or request.
    pub opening: Option<String>,
    /// The addresses that only its HTML has.
    pub links: String,
    /// Its mark, if it is a bridge's own post.
    pub own_post_mark: Option<String>,
}

/// The newest events, so that most replies cost no request.
#[derive(Default)]
pub struct Quotes(Mutex<VecDeque<Target>>);

impl Quotes {
    /// A `hidden` event is an answer or a command, which is never quoted.
    pub fn remember(&self, event: &Event, hidden: bool) -> Target {
        let message = Message::quotable(event);
        let opening = message.as_ref().filter(|_| !hidden && !event.own_post_mark().is_some_and(is_request_mark)).map(
            |message| {
                let file_name = message.file.as_ref().filter(|_| message.text.is_empty()).map(|file| &*file.name);
                text::line(file_name.unwrap_or(&message.text), QUOTE_LENGTH)
            },
        );
        let links = message.as_ref().filter(|_| opening.is_some()).map(|message| message.links(LINKS_LENGTH));
        let own_post_mark = event.own_post_mark().map(|mark| text::line(mark, 64));
        let target = Target {
            event_id: event.id.clone(),
            sender: event.sender.clone(),
            time: event.time,
            thread: event.thread(),
            follows: event_id(&event.content["m.relates_to"]["m.in_reply_to"]),
            is_reply: message.is_some_and(|message| message.reply_to.is_some()),
            opening,
            links: links.unwrap_or_default(),
            own_post_mark,
        };
        let mut targets = lock(&self.0);
        targets.truncate(REMEMBERED - 1);
        targets.push_front(target.clone());
        target
    }

    pub fn forget(&self, event_id: &EventId) {
        lock(&self.0).retain(|target| target.event_id != event_id);
    }

    pub fn remembered(&self, event_id: &EventId) -> Option<Target> {
        lock(&self.0).iter().find(|target| target.event_id == event_id).cloned()
    }

    /// Fails if the server cannot say now. `None` if it has no such event for us, or we cannot read it.
    pub async fn find(&self, open: &OpenRoom, event_id: &EventId) -> Result<Option<Target>, MatrixError> {
        if let Some(remembered) = self.remembered(event_id) {
            return Ok(Some(remembered));
        }
        let Some(raw) = self.fetch(open, event_id).await? else { return Ok(None) };
        let Some(event) = open.client().open(&open.room, &raw).await? else { return Ok(None) };
        Ok(Some(self.remember(&event, open.hides(&event).await)))
    }

    pub async fn fetch(&self, open: &OpenRoom, event_id: &EventId) -> Result<Option<Box<RawValue>>, MatrixError> {
        let (mut backoff, mut attempts) = (Backoff::up_to(1), 1);
        let fetch = async {
            loop {
                match open.client().api.event(&open.room.id, event_id).await {
                    Err(error) if attempts < FETCH_ATTEMPTS => {
                        backoff.pause_at_least(error.retry_after().min(MAX_PAUSE)).await
                    }
                    raw => return raw,
                }
                attempts += 1;
            }
        };
        timeout(PATIENCE, fetch).await.unwrap_or(Err(MatrixError::Interrupted))
    }
}
