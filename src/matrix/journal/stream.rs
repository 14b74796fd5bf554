//! How far each room has been read.

use serde::{Deserialize, Serialize};

use super::{Result, Tables};
use crate::support::{Millis, now};

const MAX_SEEN: i64 = 8192;

#[derive(Serialize, Deserialize)]
struct Cursor {
    user_id: String,
    room_id: String,
    token: Option<String>,
}

impl Tables<'_> {
    /// Points the reader `name` at a room, and gives the room that it was reading if that or the account changed.
    pub fn aim(self, name: &str, user_id: &str, room_id: &str) -> Result<Option<String>> {
        let before = self.get::<Cursor>(&cursor_key(name))?;
        if before.as_ref().is_some_and(|cursor| cursor.user_id == user_id && cursor.room_id == room_id) {
            return Ok(None);
        }
        self.move_cursor(name, user_id, room_id, None)?;
        Ok(before.map(|cursor| cursor.room_id))
    }

    pub fn cursor(self, name: &str) -> Result<Option<String>> {
        Ok(self.get::<Cursor>(&cursor_key(name))?.and_then(|cursor| cursor.token))
    }

    pub fn move_cursor(self, name: &str, user_id: &str, room_id: &str, token: Option<&str>) -> Result<()> {
        let cursor = Cursor { user_id: user_id.into(), room_id: room_id.into(), token: token.map(str::to_owned) };
        self.set(&cursor_key(name), &cursor)
    }

    /// Notes when a person chose a room, given by ID or alias. The earliest time stands until the room is read.
    pub fn choose(self, room: &str, time: Millis) -> Result<()> {
        self.set(&format!("chosen:{room}"), &self.chosen_at(room)?.map_or(time, |before| before.min(time)))
    }

    pub fn chosen_at(self, room: &str) -> Result<Option<Millis>> {
        self.get(&format!("chosen:{room}"))
    }

    pub fn forget_choice(self, room: &str) -> Result<()> {
        self.unset(&format!("chosen:{room}"))
    }

    /// An alias is resolved once, so that whoever controls it cannot move us to another room.
    pub fn pin_alias(self, alias: &str, room_id: &str) -> Result<()> {
        self.set(&format!("alias:{alias}"), &room_id)
    }

    pub fn pinned_alias(self, alias: &str) -> Result<Option<String>> {
        self.get(&format!("alias:{alias}"))
    }

    pub fn has_seen(self, id: &str) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM seen WHERE id = ?", [id])? == 1)
    }

    /// Remembers answers, commands and the marks of requests, for as long as events are remembered.
    pub fn mark_asides(self, ids: &[&str]) -> Result<()> {
        if ids.is_empty() {
            Ok(())
        } else {
            self.mark_seen(&ids.iter().map(|id| format!("aside:{id}")).collect::<Vec<_>>())
        }
    }

    pub fn is_aside(self, id: &str) -> Result<bool> {
        self.has_seen(&format!("aside:{id}"))
    }

    pub fn was_relayed(self, key: &str) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM relayed WHERE key = ?", [key])? == 1)
    }

    /// Remembers `keys` for the time `keep`.
    pub fn mark_relayed(self, keys: &[String], keep: Millis) -> Result<()> {
        for key in keys {
            self.run("INSERT OR IGNORE INTO relayed VALUES (?, ?)", (key, now()))?;
        }
        self.run("DELETE FROM relayed WHERE time < ?", [now() - keep]).map(drop)
    }

    pub fn mark_seen(self, ids: &[String]) -> Result<()> {
        for id in ids {
            self.run("INSERT OR IGNORE INTO seen (id) VALUES (?)", [id])?;
        }
        self.run("DELETE FROM seen WHERE position <= (SELECT max(position) FROM seen) - ?", [MAX_SEEN]).map(drop)
    }
}

fn cursor_key(name: &str) -> String {
    format!("cursor:{name}")
}
