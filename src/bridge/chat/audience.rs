//! Keeps a chat's conversation within its [`Audience`]: it is left once the chat's members must not hear it.

use ruma::EventId;

use super::envelope::{self, MAX_RECORDS};
use super::in_room::InRoom;
use crate::audience::{Audience, Bar, Oldest, Place};
use crate::bridge::error::Result;
use crate::ids::SessionId;
use crate::journal::database::Flush;
use crate::journal::record::{Kind, Record};
use crate::journal::tables::Tables;
use crate::support::Millis;

const NOT_PRIVATE: &str =
    "This room is no longer private, so a fresh conversation starts here. The earlier one stays in DSH.";
const NOT_MAIN: &str = "This is no longer the main room, so it has a conversation of its own again.";
const LATE_GUEST: &str =
    "The conversation holds messages that a member who came later cannot read, so a fresh one starts here.";
const SHARE: &str = " An owner can send !resume share to go back to it and share it with everyone here.";

fn oldest(record: &Record) -> Oldest {
    Oldest { event_id: Some(record.event_id.clone()), time: record.time }
}

impl InRoom {
    /// Whether what a conversation says may be shown here, be it this chat's present one or not.
    pub async fn may_hear(&self, session_id: &SessionId) -> Result<bool> {
        if self.chat.memory().stored.session_id.as_ref() == Some(session_id) {
            return Ok(!self.is_exposed());
        }
        Ok(self.audience_of(session_id).await?.is_some_and(|audience| audience.bar(self.place()).is_none()))
    }

    /// `None` for one that no chat has had.
    pub async fn audience_of(&self, session_id: &SessionId) -> Result<Option<Audience>> {
        let session_id = session_id.clone();
        let known = self.room.open.journal().read(move |tables| tables.conversation(session_id.as_str())).await?;
        Ok(known.map(|conversation| conversation.audience))
    }

    /// Gives up the conversation if it must not be heard in `place`, which is the chat as it is or has just been.
    pub async fn leave_if_barred(&self, place: Place) -> Result<()> {
        let Some(bar) = self.chat.bar(place) else { return Ok(()) };
        let (id, left) = (self.chat.id, self.chat.stored().session_id);
        let own = match self.workspace_id() {
            Ok(workspace_id) if bar == Bar::Lent => self.return_to(&workspace_id).await.ok(),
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
        // One notice speaks for the room's threads too, but the main room's own chat has none to give.
        let text = if bar == Bar::Lent { NOT_MAIN } else { NOT_PRIVATE };
        let is_told = self.chat.thread.is_none() || self.room.is_main();
        self.commit_and_post(is_told.then(|| self.notice(text, None, None)).into_iter().collect(), leave).await?;
        self.chat.memory().chosen_in = None;
        self.retract_envelope().await
    }

    /// Notes that the conversation is about to be given this event.
    pub async fn note_given(&self, event_id: &EventId, time: Millis) -> Result<()> {
        let stored = self.chat.stored();
        let is_news = stored.conversation.is_some_and(|known| !known.audience.reaches_back_to(time));
        let Some(session_id) = stored.session_id.filter(|_| is_news) else { return Ok(()) };
        let oldest = Some(Oldest { event_id: Some(event_id.to_owned()), time });
        let note = move |tables: Tables<'_>| tables.change_conversation(&session_id, |it| it.audience.oldest = oldest);
        self.room.context.change_chat(&self.chat, Flush::Later, note).await
    }

    /// The guests who ask for the next turn.
    pub async fn next_guests(&self) -> Result<Vec<String>> {
        let (key, id) = (self.room.open.key, self.chat.id);
        let waiting = self.room.open.journal().read(move |tables| tables.next_waiting(key, id, MAX_RECORDS)).await?;
        let triggers = envelope::next_triggers(waiting, None).into_iter().filter(|next| next.kind == Kind::Trigger);
        let mut guests: Vec<String> = triggers.map(|trigger| trigger.record.sender).collect();
        guests.sort();
        guests.dedup();
        guests.retain(|guest| self.room.is_guest(guest));
        Ok(guests)
    }

    /// Takes from the next turn all that its guests could not have read: the conversation, background and quotes.
    pub async fn admit_guests(&self) -> Result<()> {
        if self.is_private() {
            return Ok(());
        }
        let (id, journal) = (self.chat.id, self.room.open.journal());
        let is_closed = self.room.view("").is_closed();
        let quotes = journal.read(move |tables| tables.quotes(id, 2 * MAX_RECORDS)).await?;
        if !is_closed && quotes.is_empty() {
            return Ok(());
        }
        for guest in self.next_guests().await? {
            if is_closed {
                self.start_from_arrival_of(&guest).await?;
            }
            for (position, quote) in quotes.clone() {
                let Ok(event_id) = EventId::parse(&quote.event_id) else { continue };
                if !self.room.may_read(&guest, &event_id, quote.time.unwrap_or_default()).await {
                    journal.commit(Flush::Later, move |tables| tables.remove_quote(position)).await?;
                }
            }
        }
        Ok(())
    }

    async fn start_from_arrival_of(&self, guest: &str) -> Result<()> {
        let (key, id, journal) = (self.room.open.key, self.chat.id, self.room.open.journal());
        let read = journal.read(move |tables| {
            let Some(trigger) = tables.next_waiting(key, id, 1)?.pop() else { return Ok(Vec::new()) };
            Ok([tables.context_before(id, trigger.position, MAX_RECORDS)?.0, vec![trigger]].concat())
        });
        let records = read.await?;
        // They may read the background from some message on, and their own request.
        let (mut hidden, mut shown) = (0, records.len().saturating_sub(1));
        while hidden < shown {
            let middle = (hidden + shown) / 2;
            match self.room.may_read_since(guest, &oldest(&records[middle].record)).await {
                true => shown = middle,
                false => hidden = middle + 1,
            }
        }
        if let Some(first) = records.get(shown).filter(|_| shown > 0).map(|first| first.position) {
            journal.commit(Flush::Later, move |tables| tables.remove_context(id, first)).await?;
        }
        let held = self.chat.stored().conversation.and_then(|known| known.audience.oldest);
        match held.filter(|_| !self.is_main()) {
            Some(held) if !self.room.may_read_since(guest, &held).await => {
                let text = [LATE_GUEST, if self.room.settings().owners.is_empty() { "" } else { SHARE }].concat();
                let switch = self.fresh(&self.workspace_id()?);
                self.commit_and_post(vec![self.notice(&text, None, None)], |tables| switch.apply(tables)).await
            }
            _ => Ok(()),
        }
    }
}
