//! The rooms that we read or have read.

use ruma::{OwnedEventId, OwnedRoomId, RoomId, UserId};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::error::Result;
use super::tables::Tables;
use crate::ids::RoomKey;
use crate::support::Millis;

#[derive(Clone, Debug)]
pub struct StoredRoom {
    pub key: RoomKey,
    pub id: OwnedRoomId,
    /// The account that reads it; absent while it is not served.
    pub user_id: Option<String>,
    pub cursor: Option<String>,
    pub agent_turns: u32,
    pub facts: RoomFacts,
}

/// Its JSON is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RoomFacts {
    /// Kept so that a server cannot hide it later.
    pub encryption: Option<Value>,
    /// It carries remote crosstalk.
    pub remote: bool,
    /// The owners who were in it when we last looked.
    pub owners: Vec<String>,
    /// Where reading begins while there is no cursor.
    pub start: Option<Start>,
    /// The rooms that it has replaced, newest first.
    pub former: Vec<OwnedRoomId>,
    /// The room that its chat has moved to.
    pub successor: Option<OwnedRoomId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unconfirmed: Option<Unconfirmed>,
    /// Our polls that have not been ended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub polls: Vec<OwnedEventId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cap: Option<Cap>,
}

/// What has happened about `dailyTokens` on one day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cap {
    /// The midnight at which that day began.
    pub day: Millis,
    /// What had been used when an owner last granted more.
    pub granted: i64,
    /// The limit that the room was last told it had reached.
    pub told: i64,
}

/// Of a room that was first served after an owner had verified. It matters only while the room is not encrypted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unconfirmed {
    /// The owners who had verified by then.
    pub owners: Vec<String>,
    /// Those of them who have been asked, and the codes of those questions.
    pub asked: Vec<String>,
    pub codes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    At(Millis),
    Invitation,
    Beginning,
}

const COLUMNS: &str = "SELECT key, json_quote(room_id), user_id, cursor, agent_turns, facts FROM room";

fn read(row: &rusqlite::Row<'_>) -> Result<StoredRoom> {
    let json = |column| row.get::<_, String>(column);
    let (id, facts) = (serde_json::from_str(&json(1)?)?, serde_json::from_str(&json(5)?)?);
    Ok(StoredRoom { key: row.get(0)?, id, user_id: row.get(2)?, cursor: row.get(3)?, agent_turns: row.get(4)?, facts })
}

impl Tables<'_> {
    pub fn rooms(self) -> Result<Vec<StoredRoom>> {
        self.rows(COLUMNS, [], read)
    }

    pub fn find_room(self, id: &RoomId) -> Result<Option<StoredRoom>> {
        Ok(self.rows(&format!("{COLUMNS} WHERE room_id = ?"), [id.as_str()], read)?.pop())
    }

    /// Adds the room if it is new.
    pub fn room(self, id: &RoomId) -> Result<StoredRoom> {
        if let Some(room) = self.find_room(id)? {
            return Ok(room);
        }
        let key = RoomKey(self.number("INSERT INTO room (room_id) VALUES (?) RETURNING key", [id.as_str()])?);
        Ok(StoredRoom {
            key,
            id: id.to_owned(),
            user_id: None,
            cursor: None,
            agent_turns: 0,
            facts: RoomFacts::default(),
        })
    }

    pub fn change_room(self, id: &RoomId, change: impl FnOnce(&mut RoomFacts)) -> Result<StoredRoom> {
        let mut room = self.room(id)?;
        let before = room.facts.clone();
        change(&mut room.facts);
        if room.facts != before {
            self.run("UPDATE room SET facts = ? WHERE key = ?", (serde_json::to_string(&room.facts)?, room.key))?;
        }
        Ok(room)
    }

    /// Says which account reads the room, if any. Another account's cursor means nothing to this one.
    pub fn set_reader(self, room: RoomKey, user_id: Option<&UserId>) -> Result<()> {
        let update = "UPDATE room SET user_id = ?1, cursor = NULL WHERE key = ?2 AND user_id IS NOT ?1";
        self.run(update, (user_id.map(UserId::as_str), room)).map(drop)
    }

    pub fn move_cursor(self, room: RoomKey, cursor: Option<&str>) -> Result<()> {
        self.run("UPDATE room SET cursor = ? WHERE key = ?", (cursor, room)).map(drop)
    }

    pub fn set_agent_turns(self, room: RoomKey, turns: u32) -> Result<()> {
        self.run("UPDATE room SET agent_turns = ? WHERE key = ?", (turns, room)).map(drop)
    }
}
