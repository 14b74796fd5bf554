//! What is known about the reading of a room beside its cursor. Its JSON is a stored format.

use ruma::OwnedEventId;
use serde::{Deserialize, Serialize};

use crate::ids::RoomKey;
use crate::journal::error::Result;
use crate::journal::room::Start;
use crate::journal::tables::Tables;
use crate::support::Millis;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    /// What was written before this, by its server's clock, is history.
    pub floor: Option<Millis>,
    pub holes: Vec<Hole>,
}

/// A stretch between two positions that the homeserver has not given yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hole {
    pub from: String,
    pub to: String,
    /// Events at its end that were read all the same, each with its time.
    pub read: Vec<(OwnedEventId, Millis)>,
    pub opened: Millis,
    /// Set while `from` is not known: where the room's reading was to begin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<Start>,
}

impl Reading {
    pub fn load(tables: Tables<'_>, room: RoomKey) -> Result<Self> {
        Ok(tables.get(&format!("reading:{}", room.0))?.unwrap_or_default())
    }

    pub fn store(&self, tables: Tables<'_>, room: RoomKey) -> Result<()> {
        tables.set(&format!("reading:{}", room.0), self)
    }
}
