//! Tells a conversation of messages that were deleted after it had been given them.

use ruma::{EventId, OwnedEventId};

use super::in_room::InRoom;
use crate::bridge::room::served::ServedRoom;
use crate::dsh::handoff::{self, Handoff, Parcel};
use crate::dsh::host::{Entry, Source};
use crate::ids::ChatId;
use crate::journal::error::Result;
use crate::journal::tables::Tables;
use crate::matrix::address::MAX_ID;
use crate::matrix::events::event::{ENCRYPTED, Event, MESSAGE};
use crate::rights::Rights;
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

impl InRoom {
    /// To be called just before a turn. Gives the messages that its first step is told of.
    pub async fn tell_of_deleted(&self, handoff: &Handoff) -> Vec<OwnedEventId> {
        let deleted = self.chat.memory().stored.conversation.as_ref().map(|known| known.deleted.clone());
        let Some(deleted) = deleted.filter(|deleted| !deleted.is_empty()) else { return Vec::new() };
        let ids: Vec<String> =
            deleted.iter().map(|id| text::short_field(id.as_str(), MAX_ID).replace(' ', "")).collect();
        let text = format!(
            "[dsh-matrix notice] These messages have been deleted from the room: {}. Do not repeat, quote or use what they said.",
            ids.join(", ")
        );
        let source = Source::Notice { plugin: "dsh-matrix".into(), summary: "messages were deleted".into() };
        let parcel = Parcel { id: handoff::new_id(Rights::Full), text, source };
        if handoff.add_to_step(&parcel, Entry::Inject).await.is_some() { deleted } else { Vec::new() }
    }
}
