//! What a sync asks for.

use ruma::{OwnedRoomId, RoomId};
use serde_json::{Value, json};

use crate::matrix::room::state::STATE_TYPES;
use crate::support::random_hex;

const TIMELINE_LIMIT: usize = 50;

#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    /// A room or two. It spares an account that a person also uses the cost of its other rooms.
    Only(Vec<OwnedRoomId>),
    /// Every room and invitation, and one type of account data.
    All { account_data: &'static str },
}

impl Default for Scope {
    fn default() -> Self {
        Self::Only(Vec::new())
    }
}

impl Scope {
    pub fn covers(&self, room: &RoomId) -> bool {
        !matches!(self, Self::Only(rooms) if !rooms.iter().any(|named| named == room))
    }

    /// Passes nothing but messages and the state that we read. A `first` sync is for that state alone.
    pub fn filter(&self, first: bool) -> String {
        let nothing = json!({"not_types": ["*"]});
        let (presence, limit) = if first { (uncached_presence_filter(), 1) } else { (nothing.clone(), TIMELINE_LIMIT) };
        let room = json!({"ephemeral": nothing, "account_data": nothing, "state": {"types": STATE_TYPES}, "timeline": {"limit": limit}});
        let mut filter = json!({"presence": presence, "account_data": nothing, "room": room});
        match self {
            Self::Only(rooms) => filter["room"]["rooms"] = json!(rooms),
            Self::All { account_data } => filter["account_data"] = json!({"types": [account_data]}),
        }
        filter.to_string()
    }
}

/// The `presence` filter of a sync with no `since`. It passes nothing, and differs each time: Synapse would answer a
/// repeated request from a cache, with the state and position of minutes ago.
pub fn uncached_presence_filter() -> Value {
    json!({"not_types": ["*", random_hex(16)]})
}
