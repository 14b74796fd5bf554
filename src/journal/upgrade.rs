//! Moves what is under way in a room to the room that replaces it.

use super::error::Result;
use super::room::StoredRoom;
use super::tables::Tables;
use crate::ids::ChatId;

const HAS_SOMETHING_TO_DO: &str = "state ->> 'named' IS NOT NULL OR id IN (SELECT chat FROM watch
    UNION SELECT chat FROM inbox WHERE kind > 0 UNION SELECT chat FROM in_flight UNION SELECT chat FROM reply_due)";

impl Tables<'_> {
    /// Moves the room's own chat, those of its threads that have something to do, and the posts that it is owed.
    /// Gives the chats that stay behind.
    pub fn move_chats(self, from: &StoredRoom, to: &StoredRoom) -> Result<Vec<ChatId>> {
        let (own, replaced) = (self.open_chat(from.key, None)?.id, self.open_chat(to.key, None)?.id);
        self.run("DELETE FROM chat WHERE id = ?", [replaced])?;
        // A notice in the old room cannot be edited from the new one.
        let chats = format!(
            "UPDATE chat SET room = ?, state = json_remove(state, '$.goal_notices')
             WHERE room = ? AND (thread = '' OR {HAS_SOMETHING_TO_DO}) RETURNING id"
        );
        for chat in self.rows(&chats, (to.key, from.key), |row| Ok(row.get::<_, ChatId>(0)?))? {
            self.run("UPDATE reply_due SET due = json_remove(due, '$.progress', '$.also') WHERE chat = ?", [chat])?;
            self.run("UPDATE OR REPLACE inbox SET room = ? WHERE chat = ?", (to.key, chat))?;
        }
        // A thread stays in its room, so these are answered outside it.
        self.run("UPDATE inbox SET record = json_remove(record, '$.thread') WHERE chat = ?", [own])?;
        self.run("UPDATE in_flight SET flight = json_remove(flight, '$.thread') WHERE chat = ?", [own])?;
        self.run("UPDATE reply_due SET due = json_remove(due, '$.thread') WHERE chat = ?", [own])?;
        self.run("UPDATE inbox SET chat = ? WHERE chat = ?", (own, replaced))?;
        let posts =
            "UPDATE outbox SET room = ?, send = json_set(send, '$.room_id', ?) WHERE room = ? AND send ->> 'owed'";
        self.run(posts, (to.key, to.id.as_str(), from.key))?;
        Ok(self.chats(from.key)?.into_iter().map(|chat| chat.id).collect())
    }
}
