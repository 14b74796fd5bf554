//! One room message as the journal keeps it and the envelope shows it. Its JSON is a stored format.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::support::Millis;
use crate::text;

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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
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

impl Attachment {
    pub fn describe(name: &str, info: &Value) -> Self {
        let media_type = text::line(info["mimetype"].as_str().unwrap_or("application/octet-stream"), 100);
        Self { name: text::line(name, 255), media_type, size: info["size"].as_u64().filter(|size| *size < 1 << 53) }
    }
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
