//! Every conversation that a chat has ever had.

use ruma::OwnedEventId;
use serde::{Deserialize, Serialize};

use super::error::Result;
use super::tables::Tables;
use crate::audience::{Audience, Place};
use crate::ids::{ChatId, RoomKey, SessionId};
use crate::support::now;

/// Its JSON is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    #[serde(skip)]
    pub workspace_id: Option<String>,
    pub audience: Audience,
    /// We made it, so the setting `permissions` governs it.
    pub made: bool,
    /// That setting as it was last applied, empty if it was unset.
    pub permissions: Option<String>,
    /// Messages that it was given, and that it has not yet been told were deleted.
    pub deleted: Vec<OwnedEventId>,
}

impl Conversation {
    pub(super) fn read(facts: &str, workspace_id: Option<String>) -> Result<Self> {
        Ok(Self { workspace_id, ..serde_json::from_str(facts)? })
    }
}

impl Tables<'_> {
    pub fn conversation(self, session_id: &str) -> Result<Option<Conversation>> {
        let read = |row: &rusqlite::Row<'_>| Conversation::read(&row.get::<_, String>(0)?, row.get(1)?);
        Ok(self.rows("SELECT facts, workspace_id FROM conversation WHERE session_id = ?", [session_id], read)?.pop())
    }

    /// Does nothing for one that is not on record.
    pub fn change_conversation(self, session_id: &SessionId, change: impl FnOnce(&mut Conversation)) -> Result<()> {
        let Some(mut conversation) = self.conversation(session_id.as_str())? else { return Ok(()) };
        change(&mut conversation);
        let facts = serde_json::to_string(&conversation)?;
        self.run("UPDATE conversation SET facts = ? WHERE session_id = ?", (facts, session_id)).map(drop)
    }

    /// Puts on record that a conversation is this chat's, and is heard in this place.
    pub fn own(self, chat: ChatId, session_id: &SessionId, workspace_id: &str, place: Place) -> Result<()> {
        let upsert = "INSERT INTO conversation (session_id, chat, workspace_id, used) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT DO UPDATE SET chat = ?2, workspace_id = ?3, used = ?4";
        self.run(upsert, (session_id, chat, workspace_id, now()))?;
        self.change_conversation(session_id, |conversation| conversation.audience.serve(place))
    }

    pub fn owner_of(self, session_id: &str) -> Result<Option<ChatId>> {
        Ok(self.rows("SELECT chat FROM conversation WHERE session_id = ?", [session_id], |row| Ok(row.get(0)?))?.pop())
    }

    /// The conversations that the chat has had in a workspace, the latest first.
    pub fn conversations_of(self, chat: ChatId, workspace_id: &str) -> Result<Vec<(SessionId, Audience)>> {
        let all = "SELECT session_id, facts FROM conversation WHERE chat = ? AND workspace_id = ? ORDER BY used DESC";
        self.rows(all, (chat, workspace_id), |row| {
            Ok((row.get(0)?, Conversation::read(&row.get::<_, String>(1)?, None)?.audience))
        })
    }

    /// Those that we made for a chat which has another by now.
    pub fn conversations_left(self) -> Result<Vec<SessionId>> {
        let all = "SELECT session_id FROM conversation WHERE facts ->> 'made'
            AND NOT EXISTS (SELECT 1 FROM chat WHERE chat.session_id = conversation.session_id)";
        self.rows(all, [], |row| Ok(row.get(0)?))
    }

    /// The conversations that have served an encrypted room.
    pub fn encrypted_conversations(self) -> Result<Vec<SessionId>> {
        let all = "SELECT session_id FROM conversation WHERE facts ->> '$.audience.encrypted'";
        self.rows(all, [], |row| Ok(row.get(0)?))
    }

    /// Takes `permissions` as applied to those of a room's conversations that have none on record. One that DSH is still
    /// to make gets them then.
    pub fn assume_permissions(self, room: RoomKey, permissions: &str) -> Result<()> {
        let update = "UPDATE conversation SET facts = json_set(facts, '$.permissions', ?)
            WHERE chat IN (SELECT id FROM chat WHERE room = ?) AND facts ->> 'made' AND facts ->> 'permissions' IS NULL
            AND NOT EXISTS (SELECT 1 FROM chat WHERE chat.session_id = conversation.session_id AND state ->> 'new')";
        self.run(update, (permissions, room)).map(drop)
    }
}
