//! Each answer says what it has answered. So a journal that is older than the room, as after a restore from a backup,
//! learns from the room which of its requests are done.

use ruma::OwnedEventId;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::ids::RoomKey;
use crate::journal::error::Result;
use crate::journal::tables::Tables;
use crate::matrix::events::event::{ANSWERS, Event};

/// The most answers and commands that one turn's outcome names.
pub const MAX_ALSO: usize = 32;

/// Its JSON is in our events.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Answered {
    /// This request is done with, and so is all that came before it in its chat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub through: Option<OwnedEventId>,
    /// The message ID of the turn whose outcome this is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<String>,
    /// Events that were acted on out of turn.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<OwnedEventId>,
}

impl Answered {
    pub fn through(event_id: &OwnedEventId) -> Self {
        Self { through: Some(event_id.clone()), ..Self::default() }
    }

    /// The caller must have checked that the event is our own.
    pub fn of(event: &Event) -> Option<Self> {
        Self::deserialize(event.content.get(ANSWERS)?).ok()
    }

    pub fn mark(&self, content: &mut Value) {
        content[ANSWERS] = json!(self);
    }

    /// Tells whether a request that had not been handed over is dropped. With a journal that is up to date, none is.
    pub fn apply(&self, tables: Tables<'_>, room: RoomKey) -> Result<bool> {
        let mut dropped = false;
        if let Some((chat, position)) = self.through.as_ref().map_or(Ok(None), |id| tables.place_of(room, id))? {
            dropped = tables.in_flight(chat)?.is_none_or(|flight| flight.through < position);
            tables.remove_through(chat, position)?;
        }
        self.also.iter().try_for_each(|id| tables.remove_event(room, id))?;
        self.turn.iter().try_for_each(|turn| tables.forget_turn(room, turn))?;
        Ok(dropped)
    }
}
