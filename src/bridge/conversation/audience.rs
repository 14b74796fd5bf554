//! Keeps a chat's conversation within its [`Audience`]: it is left once the chat's members must not hear it.

use std::sync::Arc;

use ruma::EventId;

use crate::audience::{Audience, Bar, Oldest, Place};
use crate::bridge::conversation::envelope::MAX_RECORDS;
use crate::bridge::conversation::{choice, envelope};
use crate::bridge::error::Result;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::catalogue::words;
use crate::ids::SessionId;
use crate::journal::database::Flush;
use crate::journal::record::{Kind, Record};
use crate::journal::tables::Tables;
use crate::support::Millis;

fn oldest(record: &Record) -> Oldest {
    Oldest { event_id: Some(record.event_id.clone()), time: record.time }
}

/// Whether what a conversation says must not be shown in the chat, be it the chat's present one or not.
pub async fn is_barred(room: &ServedRoom, chat: &Chat, session_id: &SessionId) -> Result<bool> {
    if chat.memory().stored.session_id.as_ref() == Some(session_id) {
        return Ok(room.is_exposed(chat));
    }
    let (audience, place) = (audience_of(room, session_id).await?, room.place(chat));
    Ok(audience.is_none_or(|audience| audience.bar(place).is_some()))
}

/// `None` for one that no chat has had.
pub async fn audience_of(room: &ServedRoom, session_id: &SessionId) -> Result<Option<Audience>> {
    let session_id = session_id.clone();
    let known = room.open.journal().read(move |tables| tables.conversation(session_id.as_str())).await?;
    Ok(known.map(|conversation| conversation.audience))
}

/// Gives up the conversation if it must not be heard in `place`, which is the chat as it is or has just been.
pub async fn leave_if_barred(room: &Arc<ServedRoom>, chat: &Arc<Chat>, place: Place) -> Result<()> {
    let Some(bar) = chat.bar(place) else { return Ok(()) };
    let (id, left) = (chat.id, chat.stored().session_id);
    let own = match room.workspace_id(chat) {
        Ok(workspace_id) if bar == Bar::Lent => choice::return_to(room, chat, &workspace_id).await.ok(),
        _ => None,
    };
    let leave = move |tables: Tables<'_>| {
        if tables.chat(id)?.session_id != left {
            return Ok(false);
        }
        tables.set_session(id, None)?;
        if bar != Bar::Lent {
            tables.remove_context(id, i64::MAX)?;
        }
        own.filter(|own| own.existing.is_some()).map_or(Ok(true), |own| own.apply(tables))
    };
    // The room's own chat posts one notice for all. In the main room it keeps its conversation, so each thread posts.
    let text = words!(room.language(), if bar == Bar::Lent { "not-main" } else { "not-private" });
    let is_told = chat.thread.is_none() || room.policy().takes_conversation;
    room.commit_and_post(chat, is_told.then(|| chat.notice(&text, None, None)).into_iter().collect(), leave).await?;
    chat.memory().chosen_in = None;
    retract_envelope(room, chat).await
}

/// Takes back the envelope that DSH may have been given, unless its turn has begun.
pub async fn retract_envelope(room: &ServedRoom, chat: &Chat) -> Result<()> {
    let id = chat.id;
    let flight = room.open.journal().read(move |tables| tables.in_flight(id)).await?;
    flight.inspect(|flight| room.context.handoff(&flight.session_id).retract(&flight.id));
    Ok(())
}

/// Notes that the conversation is about to be given this event.
pub async fn note_given(room: &Arc<ServedRoom>, chat: &Arc<Chat>, event_id: &EventId, time: Millis) -> Result<()> {
    let stored = chat.stored();
    let is_news = stored.conversation.is_some_and(|known| !known.audience.reaches_back_to(time));
    let Some(session_id) = stored.session_id.filter(|_| is_news) else { return Ok(()) };
    let oldest = Some(Oldest { event_id: Some(event_id.to_owned()), time });
    let note = move |tables: Tables<'_>| tables.change_conversation(&session_id, |it| it.audience.oldest = oldest);
    room.context.change_chat(chat, Flush::Later, note).await
}

/// The guests who ask for the next turn.
pub async fn next_guests(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> Result<Vec<String>> {
    let (key, id) = (room.open.key, chat.id);
    let waiting = room.open.journal().read(move |tables| tables.next_waiting(key, id, MAX_RECORDS)).await?;
    let triggers = envelope::next_triggers(waiting, None).into_iter().filter(|next| next.kind == Kind::Trigger);
    let mut guests: Vec<String> = triggers.map(|trigger| trigger.record.sender).collect();
    guests.sort();
    guests.dedup();
    guests.retain(|guest| room.is_guest(guest));
    Ok(guests)
}

/// Takes from the next turn all that its guests could not have read: the conversation, background and quotes.
pub async fn admit_guests(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> Result<()> {
    if room.policy().private {
        return Ok(());
    }
    let (id, journal) = (chat.id, room.open.journal());
    let is_closed = room.view("").is_closed();
    let quotes = journal.read(move |tables| tables.quotes(id, 2 * MAX_RECORDS)).await?;
    if !is_closed && quotes.is_empty() {
        return Ok(());
    }
    for guest in next_guests(room, chat).await? {
        if is_closed {
            start_from_arrival_of(room, chat, &guest).await?;
        }
        for (position, quote) in quotes.clone() {
            let Ok(event_id) = EventId::parse(&quote.event_id) else { continue };
            if !room.may_read(&guest, &event_id, quote.time.unwrap_or_default()).await {
                journal.commit(Flush::Later, move |tables| tables.remove_quote(position)).await?;
            }
        }
    }
    Ok(())
}

async fn start_from_arrival_of(room: &Arc<ServedRoom>, chat: &Arc<Chat>, guest: &str) -> Result<()> {
    let (key, id, journal) = (room.open.key, chat.id, room.open.journal());
    let read = journal.read(move |tables| {
        let Some(trigger) = tables.next_waiting(key, id, 1)?.pop() else { return Ok(Vec::new()) };
        Ok([tables.context_before(id, trigger.position, MAX_RECORDS)?.0, vec![trigger]].concat())
    });
    let records = read.await?;
    // They may read the background from some message on, and their own request.
    let (mut hidden, mut shown) = (0, records.len().saturating_sub(1));
    while hidden < shown {
        let middle = (hidden + shown) / 2;
        match room.may_read_since(guest, &oldest(&records[middle].record)).await {
            true => shown = middle,
            false => hidden = middle + 1,
        }
    }
    if let Some(first) = records.get(shown).filter(|_| shown > 0).map(|first| first.position) {
        journal.commit(Flush::Later, move |tables| tables.remove_context(id, first)).await?;
    }
    let held = chat.stored().conversation.and_then(|known| known.audience.oldest);
    match held.filter(|_| !room.takes_conversation(chat)) {
        Some(held) if !room.may_read_since(guest, &held).await => {
            let (language, has_owners) = (room.language(), room.policy().has_operators);
            let remedy = has_owners.then(|| words!(language, "how-to-share"));
            let text = language.sentences([Some(words!(language, "late-guest")), remedy]);
            let switch = choice::fresh(room, chat, &room.workspace_id(chat)?);
            room.commit_and_post(chat, vec![chat.notice(&text, None, None)], |tables| switch.apply(tables)).await
        }
        _ => Ok(()),
    }
}
