//! Small values by name, as JSON.

use ruma::{OwnedRoomId, RoomId};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::Result;
use super::tables::Tables;
use crate::support::Millis;

impl Tables<'_> {
    pub fn get<T: DeserializeOwned>(self, key: &str) -> Result<Option<T>> {
        Ok(self.values("SELECT value FROM meta WHERE key = ?", [key])?.pop())
    }

    pub fn set(self, key: &str, value: &impl Serialize) -> Result<()> {
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, serde_json::to_string(value)?)).map(drop)
    }

    /// Removes a value, and gives it.
    pub fn take<T: DeserializeOwned>(self, key: &str) -> Result<Option<T>> {
        Ok(self.values("DELETE FROM meta WHERE key = ? RETURNING value", [key])?.pop())
    }

    /// Tells whether no request has had this code before, and keeps it from the next.
    pub fn claim_code(self, code: &str) -> Result<bool> {
        Ok(self.run("INSERT OR IGNORE INTO meta VALUES (?, '1')", [format!("code:{code}")])? == 1)
    }

    /// An alias is resolved once, so that whoever controls it cannot move us to another room.
    pub fn pin_alias(self, alias: &str, room_id: &RoomId) -> Result<()> {
        self.set(&format!("alias:{alias}"), &room_id)
    }

    pub fn pinned_aliases(self) -> Result<Vec<(String, OwnedRoomId)>> {
        let read = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, serde_json::from_str(&row.get::<_, String>(1)?)?));
        self.rows("SELECT substr(key, 7), value FROM meta WHERE key GLOB 'alias:*'", [], read)
    }

    /// The ID of a room that is given by ID, or by an alias that is pinned.
    pub fn room_id(self, room: &str) -> Result<Option<OwnedRoomId>> {
        RoomId::parse(room).map_or_else(|_| self.get(&format!("alias:{room}")), |id| Ok(Some(id)))
    }

    /// Notes when a person chose a room, given by ID or alias. The earliest time stands until the room is read.
    pub fn choose(self, room: &str, time: Millis) -> Result<()> {
        let key = format!("chosen:{room}");
        self.set(&key, &self.get::<Millis>(&key)?.map_or(time, |before| before.min(time)))
    }

    pub fn take_choice(self, room: &str) -> Result<Option<Millis>> {
        self.take(&format!("chosen:{room}"))
    }
}
