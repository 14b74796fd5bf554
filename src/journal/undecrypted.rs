//! Encrypted events that wait for their key.

use serde_json::value::RawValue;

use super::counter::UNDECRYPTABLE;
use super::error::Result;
use super::tables::Tables;
use crate::ids::RoomKey;
use crate::support::{HOUR, Millis, now};

const MAX_WAITING: i64 = 1000;
const MAX_WAIT: Millis = 7 * 24 * HOUR;

impl Tables<'_> {
    pub fn await_key(self, room: RoomKey, event_id: &str, event: &RawValue) -> Result<()> {
        let insert = "INSERT OR IGNORE INTO undecrypted (room, event_id, time, event) VALUES (?, ?, ?, ?)";
        self.run(insert, (room, event_id, now(), event.get())).map(drop)
    }

    /// Drops and counts what has waited too long, and the oldest past the bound.
    pub fn give_up_on_keys(self, room: RoomKey) -> Result<()> {
        let dropped = self.run(
            "DELETE FROM undecrypted WHERE room = ?1 AND (time < ?2
             OR position <= (SELECT position FROM undecrypted WHERE room = ?1 ORDER BY position DESC LIMIT 1 OFFSET ?3))",
            (room, now() - MAX_WAIT, MAX_WAITING),
        )?;
        self.tally(room, UNDECRYPTABLE, dropped)
    }

    pub fn count_unreadable(self, room: RoomKey, events: usize) -> Result<()> {
        self.tally(room, UNDECRYPTABLE, events)
    }

    pub fn abandon_undecrypted(self, room: RoomKey) -> Result<()> {
        self.tally(room, UNDECRYPTABLE, self.run("DELETE FROM undecrypted WHERE room = ?", [room])?)
    }

    /// The next few that wait after `position`, each with its own position.
    pub fn awaiting_keys(self, room: RoomKey, position: i64) -> Result<Vec<(i64, Box<RawValue>)>> {
        let next =
            "SELECT position, event FROM undecrypted WHERE room = ? AND position > ? ORDER BY position LIMIT 100";
        self.rows(next, (room, position), |row| Ok((row.get(0)?, RawValue::from_string(row.get(1)?)?)))
    }

    pub fn stop_awaiting_key(self, room: RoomKey, event_id: &str) -> Result<()> {
        self.run("DELETE FROM undecrypted WHERE room = ? AND event_id = ?", (room, event_id)).map(drop)
    }
}
