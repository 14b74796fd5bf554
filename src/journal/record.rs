//! One room message as the journal keeps it and the envelope shows it. Its JSON is a stored format.

use ruma::OwnedEventId;
use serde::{Deserialize, Serialize};

use crate::rights::Rights;
use crate::support::Millis;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub event_id: OwnedEventId,
    pub sender: String,
    pub label: String,
    pub time: Millis,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<Quote>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
    /// It is a request that was missed for too long to be run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub expired: bool,
    /// An owner wrote it, with proof.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub owner: bool,
    /// Another agent wrote it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bot: bool,
    /// What a turn may do for its sender.
    #[serde(default, skip_serializing_if = "Rights::is_full")]
    pub rights: Rights,
    /// Its text is what a service heard in a voice note.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub transcribed: bool,
    /// It is the new text of this message, which the conversation was given before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit_of: Option<OwnedEventId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<OwnedEventId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachment: Option<Attachment>,
}

/// A file as its sender describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    pub name: String,
    pub media_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
}

/// The start of the message that a record replies to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    pub event_id: String,
    pub sender: String,
    pub label: String,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Millis>,
}

impl Record {
    /// One that says nothing yet.
    pub fn new(event_id: OwnedEventId) -> Self {
        let none = String::new;
        Self {
            event_id,
            sender: none(),
            label: none(),
            time: 0,
            text: none(),
            quote: None,
            late: false,
            expired: false,
            owner: false,
            bot: false,
            rights: Rights::Full,
            transcribed: false,
            edit_of: None,
            thread: None,
            attachment: None,
        }
    }
}

/// The numbers are a stored format.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Context = 0,
    Trigger = 1,
    /// An owner's command that keeps its place among the messages.
    Command = 2,
}

/// A record in a chat's inbox.
#[derive(Clone, Debug)]
pub struct Waiting {
    pub position: i64,
    pub kind: Kind,
    pub record: Record,
}
