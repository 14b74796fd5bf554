//! Who wrote the event that a reply names, and how it began. The server says so, never the reply's own quote.

use std::collections::VecDeque;
use std::sync::Mutex;

use ruma::{EventId, OwnedEventId, OwnedUserId};

use super::open::OpenRoom;
use crate::backoff::Backoff;
use crate::bridge::config::room::RoomSettings;
use crate::matrix::events::event::Event;
use crate::support::lock;
use crate::text;

const REMEMBERED: usize = 512;
const QUOTE_LENGTH: usize = 200;
const FETCH_ATTEMPTS: usize = 3;

#[derive(Clone)]
pub struct Target {
    pub event_id: OwnedEventId,
    pub sender: OwnedUserId,
    pub thread: Option<OwnedEventId>,
    /// Absent unless the event is a message that the model could have read.
    pub opening: Option<String>,
    /// Its mark, if it is a bridge's own post.
    pub own_post_mark: Option<String>,
}

/// The newest events, so that most replies cost no request.
#[derive(Default)]
pub struct Quotes(Mutex<VecDeque<Target>>);

impl Quotes {
    /// A `hidden` event is an answer or a command, which is never quoted.
    pub fn remember(&self, settings: &RoomSettings, event: &Event, hidden: bool) -> Target {
        let opening = settings.message(event).filter(|_| !hidden).map(|message| {
            let file_name = message.file.as_ref().filter(|_| message.text.is_empty()).map(|file| &*file.name);
            text::line(file_name.unwrap_or(message.text), QUOTE_LENGTH)
        });
        let own_post_mark = event.own_post_mark().map(|mark| text::line(mark, 64));
        let target = Target {
            event_id: event.id.clone(),
            sender: event.sender.clone(),
            thread: event.thread(),
            opening,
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

    /// `None` if the event cannot be fetched or read.
    pub async fn find(&self, open: &OpenRoom, settings: &RoomSettings, event_id: &EventId) -> Option<Target> {
        let remembered = lock(&self.0).iter().find(|target| target.event_id == event_id).cloned();
        if remembered.is_some() {
            return remembered;
        }
        let mut backoff = Backoff::up_to(1);
        for _ in 0..FETCH_ATTEMPTS {
            match open.client().api.event(&open.room.id, event_id).await {
                Ok(raw) => {
                    let event = open.client().open(&open.room, &raw?).await.ok()??;
                    return Some(self.remember(settings, &event, open.hides(&event).await));
                }
                Err(_) => backoff.pause().await,
            }
        }
        None
    }
}
