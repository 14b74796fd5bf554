//! What one row may know of the other's peers, without knowing the row.

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};

use crate::ids::SessionId;
use crate::support::Millis;

pub struct PeerFacts {
    pub name: String,
    /// The name under which mail to it is noted as work.
    pub reference: String,
    pub cwd: String,
    pub title: Option<String>,
    pub room: Option<String>,
    pub running: bool,
    pub awaits_person: bool,
}

/// Ends a worker's turn if this conversation's room asked for it by this time. Its JSON is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StopRequest {
    pub session_id: SessionId,
    pub time: Millis,
}

#[napi_derive::napi(string_enum = "kebab-case")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RenameError {
    Invalid,
    Taken,
    /// The conversation has not had a turn.
    Unknown,
    NotStored,
}

pub trait Peers: Send + Sync {
    fn list(&self) -> Vec<PeerFacts>;
    /// What [`PeerFacts::reference`] is for a conversation of this DSH.
    fn reference_of(&self, session_id: &SessionId) -> String;
    /// For a peer in another process or on another machine. Tells whether the request is on its way.
    fn ask_to_stop(&self, name: &str, request: StopRequest) -> bool;

    /// Has the conversation take part even before its first turn, and waits for that.
    fn admit(&self, session_id: &SessionId) -> BoxFuture<'static, ()>;
    /// Takes this name from the conversation, if it has it.
    fn take_name(&self, session_id: &SessionId, name: &str);
    /// Gives the name that the conversation has afterwards.
    fn rename(&self, session_id: &SessionId, typed: &str) -> Result<String, RenameError>;
}
