//! Tells a conversation of messages that were deleted after it had been given them.

use ruma::{EventId, OwnedEventId};

use super::notes;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::dsh::handoff::Handoff;
use crate::ids::ChatId;
use crate::journal::error::Result;
use crate::journal::tables::Tables;
use crate::matrix::address::MAX_ID;
use crate::matrix::events::event::{ENCRYPTED, Event, MESSAGE};
use crate::text;

/// Past this many that a conversation has not been told of, the oldest are forgotten.
const MAX_UNTOLD: usize = 1000;

/// Whether the model may have read the event. If the server cannot say, it may have.
pub async fn may_be_known(room: &ServedRoom, id: &EventId) -> bool {
    if let Some(target) = room.quotes.remembered(id) {
        return target.opening.is_some() && target.own_post_mark.is_none() && room.shows(&target.sender);
    }
    let is_message = |event: Event| [MESSAGE, ENCRYPTED].contains(&&*event.kind) && room.shows(&event.sender);
    let raw = room.quotes.fetch(&room.open, id).await;
    raw.map_or(true, |raw| raw.and_then(|raw| Event::read(&raw)).is_some_and(is_message))
}

pub fn note(tables: Tables<'_>, chat: ChatId, event_id: &EventId) -> Result<()> {
    let Some(session_id) = tables.chat(chat)?.session_id else { return Ok(()) };
    tables.change_conversation(&session_id, |conversation| {
        conversation.deleted.push(event_id.to_owned());
        conversation.deleted.drain(..conversation.deleted.len().saturating_sub(MAX_UNTOLD));
    })
}

/// To be called just before a turn. Gives the messages that its first step is told of.
pub async fn tell_of_deleted(chat: &Chat, handoff: &Handoff) -> Vec<OwnedEventId> {
    let deleted = chat.memory().stored.conversation.as_ref().map(|known| known.deleted.clone());
    let Some(deleted) = deleted.filter(|deleted| !deleted.is_empty()) else { return Vec::new() };
    let ids: Vec<String> = deleted.iter().map(|id| text::short_field(id.as_str(), MAX_ID).replace(' ', "")).collect();
    let text = format!(
        "These messages have been deleted from the room: {}. Do not repeat, quote or use what they said.",
        ids.join(", ")
    );
    if notes::notify(handoff, "messages were deleted", &text).await { deleted } else { Vec::new() }
}
