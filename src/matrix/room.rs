//! One room's current state, as the sync loop has seen it.

use std::sync::{Mutex, MutexGuard};

use serde_json::Value;

use super::address;
use super::event::Event;
use super::roster::Roster;
use super::status::Detail;
use crate::support::lock;

/// The state event types that [`RoomState::apply`] reads.
pub const STATE_TYPES: [&str; 4] =
    ["m.room.member", "m.room.history_visibility", "m.room.encryption", "m.room.tombstone"];

pub struct Room {
    pub id: String,
    state: Mutex<RoomState>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Membership {
    /// No sync has covered the room yet.
    #[default]
    Unknown,
    Outside,
    Joined,
    Removed,
}

#[derive(Default)]
pub struct RoomState {
    pub membership: Membership,
    pub roster: Roster,
    /// The content of `m.room.encryption`. Once set it is never unset.
    pub encryption: Option<Value>,
    pub hides_history_from_invited: bool,
    /// The roster has changed since the crypto machine was told of it.
    pub untracked: bool,
    /// Set once the room is upgraded; the inner value is its successor, if that is a valid ID.
    pub replacement: Option<Option<String>>,
    /// Newer events stay on the server until the reader has room.
    pub backlogged: bool,
}

impl Room {
    pub fn new(id: &str) -> Self {
        Self { id: id.to_owned(), state: Mutex::default() }
    }

    pub fn state(&self) -> MutexGuard<'_, RoomState> {
        lock(&self.state)
    }

    pub fn is_encrypted(&self) -> bool {
        self.state().encryption.is_some()
    }
}

impl RoomState {
    pub fn apply(&mut self, event: &Event) {
        match (event.kind.as_str(), event.state_key.as_deref()) {
            ("m.room.member", Some(user_id)) => {
                self.roster.update(user_id, &event.content);
                self.untracked = true;
            }
            ("m.room.history_visibility", Some("")) => {
                self.hides_history_from_invited = event.content["history_visibility"] == "joined"
            }
            ("m.room.encryption", Some("")) => self.encryption = Some(event.content.clone()),
            ("m.room.tombstone", Some("")) => {
                if let Some(successor) = event.content["replacement_room"].as_str() {
                    self.replacement = Some(address::room_id(successor));
                }
            }
            _ => {}
        }
    }

    /// What keeps us from sending to the room.
    pub fn obstacle(&self) -> Option<Detail> {
        match self.membership {
            Membership::Unknown | Membership::Outside => Some(Detail::RoomNotJoined),
            Membership::Removed => Some(Detail::RemovedFromRoom),
            Membership::Joined => self.replacement.as_ref().map(|_| Detail::RoomUpgraded),
        }
    }
}
