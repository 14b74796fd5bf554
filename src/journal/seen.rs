//! The newest events that were read in each room, so that pages which overlap are read once.

use super::error::Result;
use super::tables::Tables;
use crate::ids::RoomKey;

const MAX_SEEN: i64 = 8192;
/// Removing the oldest mark for each new one would write two more pages with every message.
const TRIM_EVERY: i64 = 64;

impl Tables<'_> {
    pub fn has_seen(self, room: RoomKey, id: &str) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM seen WHERE room = ? AND id = ?", (room, id))? == 1)
    }

    pub fn has_seen_any(self, room: RoomKey) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM seen WHERE room = ? LIMIT 1", [room])? == 1)
    }

    /// Tells whether the room has not been told this lately, and notes that it now is.
    pub fn claim_notice(self, room: RoomKey, about: &str) -> Result<bool> {
        let mark = format!("told:{about}");
        Ok(!self.has_seen(room, &mark)? && self.mark_seen(room, [mark]).map(|()| true)?)
    }

    pub fn mark_seen(self, room: RoomKey, ids: impl IntoIterator<Item = String>) -> Result<()> {
        let mut ids = ids.into_iter().peekable();
        if ids.peek().is_none() {
            return Ok(());
        }
        let before = self.number("SELECT max(position) FROM seen WHERE room = ?", [room])?;
        let mut last = before;
        for id in ids {
            last += self.run("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)", (room, id, last + 1))? as i64;
        }
        if last / TRIM_EVERY > before / TRIM_EVERY {
            self.run("DELETE FROM seen WHERE room = ? AND position <= ?", (room, last + TRIM_EVERY - MAX_SEEN))?;
        }
        Ok(())
    }

    /// Remembers what was for the bridge and not for the agent: answers, commands and the marks of requests.
    pub fn hide(self, room: RoomKey, ids: &[String]) -> Result<()> {
        self.mark_seen(room, ids.iter().map(|id| hidden(id)))
    }

    pub fn was_trigger(self, room: RoomKey, id: &str) -> Result<bool> {
        self.has_seen(room, &trigger_mark(id))
    }

    pub fn is_hidden(self, room: RoomKey, id: &str) -> Result<bool> {
        self.has_seen(room, &hidden(id))
    }
}

/// Says that a message has been a trigger, so that an edit of it opens no second turn. The prefix is a stored format.
pub fn trigger_mark(id: &str) -> String {
    format!("trigger:{id}")
}

/// The prefix is a stored format.
fn hidden(id: &str) -> String {
    format!("aside:{id}")
}
