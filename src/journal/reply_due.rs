//! Turns whose outcome a room is still owed.

use ruma::OwnedEventId;
use serde::{Deserialize, Serialize};

use super::error::Result;
use super::in_flight::InFlight;
use super::tables::Tables;
use crate::ids::{ChatId, RoomKey, SessionId};
use crate::rights::Asker;

/// Its JSON is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Due {
    /// A message of the turn's first step, by which DSH's log gives the turn.
    pub message_id: String,
    pub session_id: SessionId,
    /// The trigger that asked for it, and its thread.
    pub event_id: OwnedEventId,
    pub thread: Option<OwnedEventId>,
    /// The requests in other threads whose work this turn also reports on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Trigger>,
    /// Absent for a later turn, whose work says who asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asker: Option<Box<Asker>>,
    /// The notice that shows its progress.
    pub progress: Option<OwnedEventId>,
    /// Those who asked, without other agents.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub people: Vec<String>,
    /// The turn needs no approval of ours for its calls.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_free: bool,
    /// The goal that it is a round of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub round: Option<u32>,
    /// The title of the schedule that has opened it, or empty if that is not known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schedule: Option<String>,
    /// The turn began at the desk, and `!resume` or `!away` has taken it over.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_from_desk: bool,
}

/// What of a turn has been posted while it ran. Its JSON is stored in its [`Due`], under `posted`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Posted {
    /// A count of the turn's texts and files.
    pub through: usize,
    /// A digest for each file.
    pub files: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trigger {
    pub event_id: OwnedEventId,
    pub thread: Option<OwnedEventId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub people: Vec<String>,
}

impl Due {
    /// Everywhere that its posts go.
    pub fn places(&self) -> impl Iterator<Item = Trigger> {
        let Self { event_id, thread, people, also, .. } = self.clone();
        [Trigger { event_id, thread, people }].into_iter().chain(also)
    }

    pub fn of(flight: &InFlight) -> Self {
        let InFlight { id, session_id, event_id, thread, asker, people, .. } = flight;
        Self {
            message_id: id.clone(),
            session_id: session_id.clone(),
            event_id: event_id.clone(),
            thread: thread.clone(),
            also: Vec::new(),
            asker: asker.clone().map(Box::new),
            progress: None,
            people: people.clone(),
            is_free: asker.as_ref().is_some_and(|asker| asker.rights.is_full()),
            goal: None,
            round: None,
            schedule: None,
            is_from_desk: false,
        }
    }
}

impl Tables<'_> {
    pub fn owe_reply(self, chat: ChatId, due: &Due) -> Result<()> {
        self.clear_reply(chat, &due.message_id)?;
        self.run("INSERT INTO reply_due (chat, due) VALUES (?, ?)", (chat, serde_json::to_string(due)?)).map(drop)
    }

    pub fn note_progress(self, chat: ChatId, message_id: &str, notice: &OwnedEventId) -> Result<()> {
        let update =
            "UPDATE reply_due SET due = json_set(due, '$.progress', ?) WHERE chat = ? AND due ->> 'message_id' = ?";
        self.run(update, (notice.as_str(), chat, message_id)).map(drop)
    }

    /// `None` if no reply is owed.
    pub fn posted(self, chat: ChatId, message_id: &str) -> Result<Option<Posted>> {
        let select = "SELECT ifnull(due -> 'posted', '{}') FROM reply_due WHERE chat = ? AND due ->> 'message_id' = ?";
        Ok(self.values(select, (chat, message_id))?.pop())
    }

    /// Tells whether the reply is still owed.
    pub fn note_posted(self, chat: ChatId, message_id: &str, posted: &Posted) -> Result<bool> {
        let update =
            "UPDATE reply_due SET due = json_set(due, '$.posted', json(?)) WHERE chat = ? AND due ->> 'message_id' = ?";
        Ok(self.run(update, (serde_json::to_string(posted)?, chat, message_id))? > 0)
    }

    /// Tells whether it was still owed.
    pub fn clear_reply(self, chat: ChatId, message_id: &str) -> Result<bool> {
        Ok(self.run("DELETE FROM reply_due WHERE chat = ? AND due ->> 'message_id' = ?", (chat, message_id))? > 0)
    }

    /// The room has this turn's outcome, so nothing of it is in flight or owed.
    pub fn forget_turn(self, room: RoomKey, message_id: &str) -> Result<()> {
        let flight =
            "DELETE FROM in_flight WHERE flight ->> 'id' = ?2 AND (SELECT room FROM chat WHERE id = chat) = ?1";
        self.run(flight, (room, message_id))?;
        let due =
            "DELETE FROM reply_due WHERE due ->> 'message_id' = ?2 AND (SELECT room FROM chat WHERE id = chat) = ?1";
        self.run(due, (room, message_id)).map(drop)
    }

    /// Oldest first.
    pub fn replies_due(self, room: RoomKey) -> Result<Vec<(ChatId, Due)>> {
        let all = "SELECT chat, due FROM reply_due JOIN chat ON chat.id = chat WHERE room = ? ORDER BY position";
        self.rows(all, [room], |row| Ok((row.get(0)?, serde_json::from_str(&row.get::<_, String>(1)?)?)))
    }

    pub fn abandon_replies(self, room: RoomKey) -> Result<()> {
        let dropped = self.run("DELETE FROM reply_due WHERE chat IN (SELECT id FROM chat WHERE room = ?)", [room])?;
        self.tally(room, super::counter::SENDS_UNKNOWN, dropped)
    }
}
