//! Who wrote the event that a reply names, and how it began. The server says so, never the reply's own quote.

use std::collections::VecDeque;
use std::sync::Mutex;

use super::bound::BoundRoom;
use super::event::Event;
use crate::backoff::Backoff;
use crate::support::lock;
use crate::text;

const REMEMBERED: usize = 512;
const QUOTE_LENGTH: usize = 200;
const FETCH_ATTEMPTS: usize = 3;

#[derive(Clone)]
pub struct Target {
    pub event_id: String,
    pub sender: String,
    /// Absent unless the event is a message that the model could have read.
    pub opening: Option<String>,
    /// Its mark, if it is a bridge's own post.
    pub aside: Option<String>,
}

/// The newest events, so that most replies cost no request.
#[derive(Default)]
pub struct Quotes(Mutex<VecDeque<Target>>);

impl Quotes {
    /// A `hidden` event is an answer or a command, which is never quoted.
    pub fn remember(&self, bound: &BoundRoom, event: &Event, hidden: bool) -> Target {
        let opening = event.message(&bound.settings).filter(|_| !hidden).map(|message| {
            let file_name = message.attachment.as_ref().filter(|_| message.text.is_empty()).map(|file| &*file.name);
            text::line(file_name.unwrap_or(message.text), QUOTE_LENGTH)
        });
        let aside = event.aside().map(|mark| text::line(mark, 64));
        let target = Target { event_id: event.id.clone(), sender: event.sender.clone(), opening, aside };
        let mut targets = lock(&self.0);
        targets.truncate(REMEMBERED - 1);
        targets.push_front(target.clone());
        target
    }

    pub fn forget(&self, event_id: &str) {
        lock(&self.0).retain(|target| target.event_id != event_id);
    }

    /// `None` if the event cannot be fetched or read.
    pub async fn find(&self, bound: &BoundRoom, event_id: &str) -> Option<Target> {
        let BoundRoom { connection, room, .. } = bound;
        let remembered = lock(&self.0).iter().find(|target| target.event_id == event_id).cloned();
        if remembered.is_some() {
            return remembered;
        }
        let mut backoff = Backoff::up_to(1);
        for _ in 0..FETCH_ATTEMPTS {
            match connection.event(room, event_id).await {
                Ok(raw) => {
                    let event = connection.open(room, &raw?).await.ok()??;
                    return Some(self.remember(bound, &event, bound.hides(&event)));
                }
                Err(_) => backoff.pause().await,
            }
        }
        None
    }
}
