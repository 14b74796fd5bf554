//! What could not be handed over, kept for a person to read.

use super::counter::SET_ASIDE;
use super::error::Result;
use super::tables::Tables;
use crate::ids::RoomKey;
use crate::support::now;

const MAX_KEPT: i64 = 1000;

impl Tables<'_> {
    pub fn set_aside(self, room: RoomKey, reason: &str, text: &str) -> Result<()> {
        self.run("INSERT INTO set_aside (room, time, reason, text) VALUES (?, ?, ?, ?)", (room, now(), reason, text))?;
        self.run(
            "DELETE FROM set_aside WHERE room = ?1
             AND position <= (SELECT position FROM set_aside WHERE room = ?1 ORDER BY position DESC LIMIT 1 OFFSET ?2)",
            (room, MAX_KEPT),
        )?;
        self.tally(room, SET_ASIDE, 1)
    }
}
