//! Chats, each with its present conversation.

use ruma::{EventId, OwnedEventId};
use serde::{Deserialize, Serialize};

use super::conversation::Conversation;
use super::error::Result;
use super::tables::Tables;
use super::task::Task;
use crate::ids::{ChatId, RoomKey, SessionId};
use crate::rights::Asker;
use crate::support::Millis;

#[derive(Clone, Debug)]
pub struct StoredChat {
    pub id: ChatId,
    pub thread: Option<OwnedEventId>,
    pub session_id: Option<SessionId>,
    pub state: ChatState,
    /// What is on record of its conversation. The main room's is not, until the account is in the room.
    pub conversation: Option<Conversation>,
    /// The conversations in which it has work, earlier ones included.
    pub watched: Vec<SessionId>,
}

/// Its JSON is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChatState {
    /// We chose its conversation's ID, and DSH may not have stored it yet.
    pub new: bool,
    /// We made its conversation, or an owner chose it, so a start does not choose again.
    pub pinned: bool,
    pub moved: Option<Moved>,
    /// The provider and model that an owner chose, until a turn has used them. Until then DSH may forget.
    pub model: Option<(String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfinished: Option<Unfinished>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub named: Option<Named>,
    /// The name that `!name` has given it, and the conversation that has that name in crosstalk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peer_name: Option<(String, Option<SessionId>)>,
    /// The notice that shows a goal's rounds, by the goal's ID. The newest comes first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub goal_notices: Vec<(String, OwnedEventId)>,
}

/// The conversation's last request, which `!retry` goes on with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unfinished {
    /// When it failed or was interrupted. Absent if someone stopped it.
    pub failed: Option<Millis>,
    /// Set if it had less than full rights.
    pub guest: Option<Box<Asker>>,
}

/// A thread of a task or from the desk. It has a conversation whatever `threadConversations` says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Named {
    /// Each of its posts starts with this.
    pub name: String,
    pub workspace_id: Option<String>,
    /// The conversation from the desk that it is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub desk: Option<SessionId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<Box<Task>>,
}

/// An owner's `!use`. It holds until the setting changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moved {
    pub to: String,
    pub setting: Option<String>,
}

const COLUMNS: &str = "SELECT id, thread, chat.session_id, state, facts, workspace_id,
      (SELECT json_group_array(session_id) FROM watch WHERE watch.chat = id) FROM chat
    LEFT JOIN conversation ON conversation.session_id = chat.session_id AND conversation.chat = id";

fn read(row: &rusqlite::Row<'_>) -> Result<StoredChat> {
    let workspace_id = row.get(5)?;
    Ok(StoredChat {
        id: row.get(0)?,
        thread: EventId::parse(row.get::<_, String>(1)?).ok(),
        session_id: row.get(2)?,
        state: serde_json::from_str(&row.get::<_, String>(3)?)?,
        conversation: row
            .get::<_, Option<String>>(4)?
            .map(|facts| Conversation::read(&facts, workspace_id))
            .transpose()?,
        watched: serde_json::from_str(&row.get::<_, String>(6)?)?,
    })
}

impl Tables<'_> {
    pub fn chats(self, room: RoomKey) -> Result<Vec<StoredChat>> {
        self.rows(&format!("{COLUMNS} WHERE room = ?"), [room], read)
    }

    pub fn chat(self, id: ChatId) -> Result<StoredChat> {
        Ok(self
            .rows(&format!("{COLUMNS} WHERE id = ?"), [id], read)?
            .pop()
            .ok_or(rusqlite::Error::QueryReturnedNoRows)?)
    }

    pub fn has_session(self, chat: ChatId, session_id: &SessionId) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM chat WHERE id = ? AND session_id = ?", (chat, session_id))? == 1)
    }

    pub fn holder_of(self, session_id: &SessionId) -> Result<Option<ChatId>> {
        Ok(self.rows("SELECT id FROM chat WHERE session_id = ?", [session_id], |row| Ok(row.get(0)?))?.pop())
    }

    /// Adds the chat if it is new.
    pub fn open_chat(self, room: RoomKey, thread: Option<&EventId>) -> Result<StoredChat> {
        let key = (room, thread.map_or("", EventId::as_str));
        let id = match self.number("SELECT id FROM chat WHERE room = ? AND thread = ?", key)? {
            0 => self.number("INSERT INTO chat (room, thread) VALUES (?, ?) RETURNING id", key)?,
            id => id,
        };
        self.chat(ChatId(id))
    }

    /// Removes the threads' chats that hold nothing but context, and gives their IDs.
    pub fn remove_unused_chats(self, room: RoomKey) -> Result<Vec<ChatId>> {
        let unused = "DELETE FROM chat WHERE room = ?1 AND thread != '' AND session_id IS NULL
            AND state ->> 'named' IS NULL
            AND id NOT IN (SELECT chat FROM watch)
            AND id NOT IN (SELECT chat FROM inbox WHERE room = ?1 AND kind > 0) RETURNING id";
        let removed = self.rows(unused, [room], |row| Ok(row.get::<_, ChatId>(0)?))?;
        removed.iter().try_for_each(|chat| self.run("DELETE FROM inbox WHERE chat = ?", [chat]).map(drop))?;
        Ok(removed)
    }

    pub fn change_chat(self, chat: ChatId, change: impl FnOnce(&mut ChatState)) -> Result<()> {
        let before = self.chat(chat)?.state;
        let mut state = before.clone();
        change(&mut state);
        if state != before {
            self.run("UPDATE chat SET state = ? WHERE id = ?", (serde_json::to_string(&state)?, chat))?;
        }
        Ok(())
    }

    /// `None` if the chat has no task.
    pub fn change_task<T>(self, chat: ChatId, change: impl FnOnce(&mut Task) -> T) -> Result<Option<T>> {
        let mut result = None;
        self.change_chat(chat, |state| {
            result = state.named.as_mut().and_then(|it| it.task.as_deref_mut()).map(change)
        })?;
        Ok(result)
    }

    pub fn task_names(self) -> Result<Vec<String>> {
        self.values("SELECT state -> '$.named.name' FROM chat WHERE state ->> '$.named.task' IS NOT NULL", [])
    }

    /// Gives the chat a conversation or none, and takes it from any chat that had it.
    pub fn set_session(self, chat: ChatId, session_id: Option<&SessionId>) -> Result<()> {
        self.run("UPDATE chat SET session_id = NULL WHERE session_id = ?", [session_id])?;
        self.run("UPDATE chat SET session_id = ? WHERE id = ?", (session_id, chat))?;
        self.change_chat(chat, |state| (state.new, state.pinned, state.model, state.unfinished) = Default::default())
    }
}
