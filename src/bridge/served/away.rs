//! Whether an owner has sent `!away`, and which turns at the desk are on their way to them. `desk/` acts on it.

use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::ids::SessionId;
use crate::rights::Asker;

/// In the journal's `meta`.
pub const KEY: &str = "away";

/// Its JSON is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Away {
    /// The owner's command, which names the room by its chat.
    pub asker: Asker,
    /// The desk's turns that have begun, and whose outcome no thread is owed yet.
    pub turns: Vec<DeskTurn>,
    /// The conversations that a prompt in the browser has taken back.
    pub taken_back: Vec<SessionId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeskTurn {
    pub session_id: SessionId,
    pub message_id: String,
    /// The goal that it is a round of.
    pub goal: Option<String>,
    /// It waits for a person.
    pub asks: bool,
}

#[derive(Default)]
pub struct AwayState(pub watch::Sender<Option<Away>>);

impl AwayState {
    pub fn get(&self) -> Option<Away> {
        self.0.borrow().clone()
    }

    /// Does nothing while nobody is away.
    pub fn change(&self, change: impl FnOnce(&mut Away)) {
        self.0.send_if_modified(|away| away.as_mut().map(change).is_some());
    }

    pub fn has_turn_of(&self, session_id: &str) -> bool {
        self.0.borrow().iter().flat_map(|away| &away.turns).any(|turn| turn.session_id.as_str() == session_id)
    }
}
