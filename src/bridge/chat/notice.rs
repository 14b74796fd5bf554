//! A notice that is edited in place.

use ruma::EventId;
use serde_json::{Value, json};

use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::journal::reply_due::Due;
use crate::matrix::events::event::OWN_POST;
use crate::matrix::send::compose;

pub fn content((room, chat): (&ServedRoom, &Chat), text: &str, replaces: Option<&EventId>, due: &Due) -> Value {
    let mut content = compose::text(text, room.policy().markdown, |_| true);
    (content["msgtype"], content["m.mentions"], content[OWN_POST]) = ("m.notice".into(), json!({}), "notice".into());
    chat.sign(&mut content);
    match replaces {
        Some(notice) => content = compose::edit(notice, content),
        None => {
            compose::relate(&mut content, due.thread.as_deref().map(|root| compose::in_thread(root, &due.event_id)))
        }
    }
    content
}
