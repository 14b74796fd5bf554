//! Each chat's one envelope that DSH may have been given.

use ruma::OwnedEventId;
use serde::{Deserialize, Serialize};

use super::error::Result;
use super::tables::Tables;
use crate::ids::{ChatId, SessionId};
use crate::rights::Asker;

/// It covers the chat's inbox up to and including `through`. Its JSON is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InFlight {
    pub id: String,
    pub session_id: SessionId,
    pub text: String,
    pub through: i64,
    /// The last trigger's event, and its thread.
    pub event_id: OwnedEventId,
    pub thread: Option<OwnedEventId>,
    /// Version 1 had neither.
    pub asker: Option<Asker>,
    #[serde(default)]
    pub triggers: Vec<OwnedEventId>,
    /// The people who sent those triggers. Agents are left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub people: Vec<String>,
    /// The skills that an owner has named in them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<String>,
}

impl Tables<'_> {
    pub fn in_flight(self, chat: ChatId) -> Result<Option<InFlight>> {
        Ok(self.values("SELECT flight FROM in_flight WHERE chat = ?", [chat])?.pop())
    }

    /// Tells whether it is stored, which it is not while the chat has another.
    pub fn launch(self, chat: ChatId, flight: &InFlight) -> Result<bool> {
        Ok(self.run("INSERT OR IGNORE INTO in_flight VALUES (?, ?)", (chat, serde_json::to_string(flight)?))? > 0)
    }

    /// The envelope is done with, and so is all that it covers. Tells whether it was still in flight.
    pub fn settle(self, chat: ChatId, flight: &InFlight) -> Result<bool> {
        self.remove_through(chat, flight.through)?;
        self.release(chat)
    }

    /// The envelope never entered. Its records wait for the next one.
    pub fn release(self, chat: ChatId) -> Result<bool> {
        Ok(self.run("DELETE FROM in_flight WHERE chat = ?", [chat])? > 0)
    }
}
