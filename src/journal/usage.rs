//! The tokens that each chat's work has used in the last two days.

use super::error::Result;
use super::tables::Tables;
use crate::ids::{ChatId, RoomKey, SessionId};
use crate::support::{HOUR, Millis, now};

/// Longer than today is in any zone.
const KEPT: Millis = 48 * HOUR;

/// One answer of a model's.
#[derive(Clone, Debug)]
pub struct Used {
    pub chat: ChatId,
    pub session_id: SessionId,
    /// Its place in that conversation's log. After a crash DSH may give a place out again, at a later time.
    pub seq: i64,
    pub time: Millis,
    pub tokens: i64,
}

impl Tables<'_> {
    pub fn note_used(self, all: &[Used]) -> Result<()> {
        for Used { chat, session_id, seq, time, tokens } in all {
            self.run("INSERT OR IGNORE INTO usage VALUES (?, ?, ?, ?, ?)", (session_id, seq, chat, time, tokens))?;
        }
        if !all.is_empty() {
            self.run("DELETE FROM usage WHERE time < ?", [now() - KEPT])?;
        }
        Ok(())
    }

    pub fn rooms_with_usage(self) -> Result<Vec<RoomKey>> {
        self.rows("SELECT DISTINCT room FROM chat WHERE id IN (SELECT chat FROM usage)", [], |row| Ok(row.get(0)?))
    }

    /// By a room's chats, or by all.
    pub fn used_since(self, room: Option<RoomKey>, time: Millis) -> Result<i64> {
        let sum = "SELECT sum(tokens) FROM usage WHERE time >= ?1
            AND (?2 IS NULL OR chat IN (SELECT id FROM chat WHERE room = ?2))";
        self.number(sum, (time, room))
    }
}
