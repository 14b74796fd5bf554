//! Encrypted events that wait for their key.

use serde_json::value::RawValue;

use super::{Result, Tables};
use crate::support::{HOUR, Millis, now};

pub(super) const GIVEN_UP: &str = "undecryptable";
const MAX_WAITING: i64 = 1000;
const MAX_WAIT: Millis = 7 * 24 * HOUR;

impl Tables<'_> {
    pub fn await_key(self, room_id: &str, event_id: &str, event: &RawValue) -> Result<()> {
        let insert = "INSERT OR IGNORE INTO undecrypted (event_id, room_id, time, event) VALUES (?, ?, ?, ?)";
        self.run(insert, (event_id, room_id, now(), event.get()))?;
        self.give_up_on_keys()
    }

    /// Drops and counts what has waited too long, and the oldest past the bound.
    pub fn give_up_on_keys(self) -> Result<()> {
        let dropped = self.run(
            "DELETE FROM undecrypted WHERE time < ?
             OR position <= (SELECT position FROM undecrypted ORDER BY position DESC LIMIT 1 OFFSET ?)",
            (now() - MAX_WAIT, MAX_WAITING),
        )?;
        self.tally(GIVEN_UP, dropped)
    }

    /// The next few that wait in a room after `position`, each with its own position.
    pub fn awaiting_keys(self, room_id: &str, position: i64) -> Result<Vec<(i64, Box<RawValue>)>> {
        let next =
            "SELECT position, event FROM undecrypted WHERE room_id = ? AND position > ? ORDER BY position LIMIT 100";
        self.rows(next, (room_id, position), |row| Ok((row.get(0)?, RawValue::from_string(row.get(1)?)?)))
    }

    pub fn stop_awaiting_key(self, event_id: &str) -> Result<()> {
        self.run("DELETE FROM undecrypted WHERE event_id = ?", [event_id]).map(drop)
    }
}
