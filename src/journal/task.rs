//! A task, as part of its chat's state. The JSON of each type is a stored format.

use ruma::OwnedEventId;
use serde::{Deserialize, Serialize};

use crate::git::copy::Origin;
use crate::rights::Asker;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub phase: Phase,
    /// Names the folder that holds its copy.
    pub key: String,
    /// The first words of its request.
    pub subject: String,
    pub origin: Option<Origin>,
    /// The agent preset of the chat that began it.
    pub preset: Option<String>,
    /// The changes that the room was last shown.
    pub shown: Option<String>,
    /// Set if `start_task` began it: the request in whose turn that was called.
    pub coordinator: Option<Asker>,
    /// What the coordinator's log does not hold yet.
    pub reports: Vec<Report>,
}

/// Every phase but `Open` is taken up again after a crash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Starting,
    Open,
    Merging(Ordered),
    Dropping(Ordered),
    /// Its work is safe, and the rest is being removed.
    Ended {
        keeps_folder: bool,
    },
}

/// The message that gave a command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ordered {
    pub event_id: OwnedEventId,
    pub thread: Option<OwnedEventId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub message_id: String,
    pub text: String,
}
