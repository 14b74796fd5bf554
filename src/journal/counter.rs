//! What waits in each room, and what was given up there.

use std::collections::HashMap;

use napi_derive::napi;
use serde::Serialize;

use super::error::Result;
use super::tables::Tables;
use crate::ids::RoomKey;

/// Holds the tallies of rooms that are no longer served.
pub const NO_ROOM: RoomKey = RoomKey(0);
pub(super) const SET_ASIDE: &str = "set_aside";
pub(super) const UNDECRYPTABLE: &str = "undecryptable";
pub(super) const SENDS_UNKNOWN: &str = "sends_unknown";

#[napi(object, object_from_js = false)]
#[derive(Clone, Copy, Debug, PartialEq, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Counters {
    /// Triggers that have not entered the conversation yet.
    pub waiting: u32,
    /// Envelopes that DSH refused, or that were for an earlier room.
    pub set_aside: u32,
    /// Events whose key has not come.
    pub undecrypted: u32,
    /// Events whose key never came.
    pub undecryptable: u32,
    pub sends_pending: u32,
    pub sends_unknown: u32,
}

impl Counters {
    fn add(&mut self, name: &str, count: u32) {
        *match name {
            "waiting" => &mut self.waiting,
            "undecrypted" => &mut self.undecrypted,
            "sends_pending" => &mut self.sends_pending,
            SET_ASIDE => &mut self.set_aside,
            UNDECRYPTABLE => &mut self.undecryptable,
            SENDS_UNKNOWN => &mut self.sends_unknown,
            _ => return,
        } += count;
    }
}

impl std::iter::Sum for Counters {
    fn sum<All: Iterator<Item = Self>>(all: All) -> Self {
        all.fold(Self::default(), |sum, more| Self {
            waiting: sum.waiting + more.waiting,
            set_aside: sum.set_aside + more.set_aside,
            undecrypted: sum.undecrypted + more.undecrypted,
            undecryptable: sum.undecryptable + more.undecryptable,
            sends_pending: sum.sends_pending + more.sends_pending,
            sends_unknown: sum.sends_unknown + more.sends_unknown,
        })
    }
}

impl Tables<'_> {
    pub(super) fn tally(self, room: RoomKey, name: &str, more: usize) -> Result<()> {
        let add = "INSERT INTO counter VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = value + excluded.value";
        if more == 0 { Ok(()) } else { self.run(add, (room, name, more)).map(drop) }
    }

    /// The room is no longer served, and what was given up there still shows.
    pub fn release_counters(self, room: RoomKey) -> Result<()> {
        let read = |row: &rusqlite::Row<'_>| Ok((row.get::<_, String>(0)?, row.get(1)?));
        let tallies = self.rows("DELETE FROM counter WHERE room = ? RETURNING name, value", [room], read)?;
        tallies.into_iter().try_for_each(|(name, value)| self.tally(NO_ROOM, &name, value))
    }

    pub fn counters(self) -> Result<HashMap<RoomKey, Counters>> {
        self.counted(
            "SELECT room, name, value FROM counter
             UNION ALL SELECT room, 'waiting', count(*) FROM inbox WHERE kind > 0 GROUP BY room
             UNION ALL SELECT room, 'undecrypted', count(*) FROM undecrypted GROUP BY room
             UNION ALL SELECT room, 'sends_pending', count(*) FROM outbox GROUP BY room",
        )
    }

    /// For `doctor`, which migrates nothing.
    pub(super) fn counters_of_version_1(self) -> Result<Counters> {
        let counted = self.counted(
            "SELECT 0, key, CAST(value AS INTEGER) FROM meta WHERE key IN ('set_aside', 'undecryptable', 'sends_unknown')
             UNION ALL SELECT 0, 'waiting', count(*) FROM buffer WHERE is_trigger
             UNION ALL SELECT 0, 'undecrypted', count(*) FROM undecrypted
             UNION ALL SELECT 0, 'sends_pending', count(*) FROM outbox",
        );
        Ok(counted?.into_values().sum())
    }

    fn counted(self, sql: &str) -> Result<HashMap<RoomKey, Counters>> {
        let mut counters = HashMap::<_, Counters>::new();
        for (room, name, count) in self.rows(sql, [], |row| Ok((row.get(0)?, row.get::<_, String>(1)?, row.get(2)?)))? {
            counters.entry(room).or_default().add(&name, count);
        }
        Ok(counters)
    }
}
