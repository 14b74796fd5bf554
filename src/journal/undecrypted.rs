//! Encrypted events that wait for their key.

use std::collections::HashMap;

use serde_json::value::RawValue;

use super::counter::UNDECRYPTABLE;
use super::error::Result;
use super::tables::Tables;
use crate::ids::RoomKey;
use crate::support::{HOUR, Millis, now};

const MAX_WAITING: i64 = 1000;
const MAX_WAIT: Millis = 7 * 24 * HOUR;

/// For each room, how many events could not be read for each reason.
pub type Reasons = HashMap<RoomKey, Vec<(String, u32)>>;

impl Tables<'_> {
    /// One that waits already only gets its new reason.
    pub fn await_key(self, room: RoomKey, event_id: &str, event: &RawValue, reason: &str) -> Result<()> {
        let insert = "INSERT INTO undecrypted (room, event_id, time, event, reason) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET reason = excluded.reason";
        self.run(insert, (room, event_id, now(), event.get(), reason)).map(drop)
    }

    /// Drops and counts what has waited too long, and the oldest past the bound.
    pub fn give_up_on_keys(self, room: RoomKey) -> Result<()> {
        let drop = "DELETE FROM undecrypted WHERE room = ?1 AND (time < ?2 OR position <=
            (SELECT position FROM undecrypted WHERE room = ?1 ORDER BY position DESC LIMIT 1 OFFSET ?3)) RETURNING reason";
        self.count_unreadable(room, self.rows(drop, (room, now() - MAX_WAIT, MAX_WAITING), |row| Ok(row.get(0)?))?)
    }

    pub fn abandon_undecrypted(self, room: RoomKey) -> Result<()> {
        self.count_unreadable(
            room,
            self.rows("DELETE FROM undecrypted WHERE room = ? RETURNING reason", [room], |row| Ok(row.get(0)?))?,
        )
    }

    pub fn count_unreadable(self, room: RoomKey, reasons: Vec<String>) -> Result<()> {
        self.tally(room, UNDECRYPTABLE, reasons.len())?;
        reasons.iter().try_for_each(|reason| self.tally(room, &format!("unreadable:{reason}"), 1))
    }

    /// Those that wait and those that were given up, together.
    pub fn unreadable(self) -> Result<Reasons> {
        let all = "SELECT room, reason, sum(count) FROM (SELECT room, reason, 1 AS count FROM undecrypted
            UNION ALL SELECT room, substr(name, 12), value FROM counter WHERE name GLOB 'unreadable:*') GROUP BY room, reason";
        let mut reasons = Reasons::new();
        for (room, reason, count) in self.rows(all, [], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))? {
            reasons.entry(room).or_default().push((reason, count));
        }
        Ok(reasons)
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
