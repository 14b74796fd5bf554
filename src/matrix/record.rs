//! One room message as the journal keeps it and the envelope shows it. Its JSON is a stored format.

use serde::{Deserialize, Serialize};

use crate::support::Millis;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub event_id: String,
    pub sender: String,
    pub label: String,
    pub time: Millis,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<Quote>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
}

/// The start of the message that a record replies to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    pub event_id: String,
    pub sender: String,
    pub label: String,
    pub text: String,
}

/// A record in the journal's buffer.
#[derive(Clone, Debug)]
pub struct Buffered {
    pub position: i64,
    pub trigger: bool,
    pub record: Record,
}
