//! Reads room events as far as they can be read. A field of the wrong type counts as absent.

use std::sync::Arc;

use matrix_sdk_common::deserialized_responses::EncryptionInfo;
use ruma::{OwnedEventId, OwnedUserId, UserId};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::matrix::address::{self, MAX_ID};
use crate::support::Millis;

/// The content key that holds our ID for a send. It also tells other bridges that an agent is speaking.
pub const SEND_ID: &str = "dsh-parley.send_id";

/// The content key that marks the bridge's own posts, which no agent reads.
pub const OWN_POST: &str = "dsh-parley.aside";

pub const MESSAGE: &str = "m.room.message";
pub const REACTION: &str = "m.reaction";
pub const ENCRYPTED: &str = "m.room.encrypted";

#[derive(Clone, Debug)]
pub struct Event {
    pub id: OwnedEventId,
    pub sender: OwnedUserId,
    pub time: Millis,
    pub kind: String,
    pub state_key: Option<String>,
    pub content: Value,
    /// The event that this one redacts.
    pub redacts: Option<OwnedEventId>,
    /// Its key came after later events had been read.
    pub late: bool,
    /// Who encrypted it, if it was encrypted.
    pub encryption: Option<Arc<EncryptionInfo>>,
}

impl Event {
    pub fn read(raw: &RawValue) -> Option<Self> {
        Self::from_value(serde_json::from_str(raw.get()).ok()?)
    }

    pub fn from_value(mut event: Value) -> Option<Self> {
        let content = event.as_object_mut()?.remove("content").unwrap_or_default();
        let text = |value: &Value| value.as_str().filter(|text| text.len() <= MAX_ID).map(str::to_owned);
        let kind = text(&event["type"])?;
        let redacts = text(&event["redacts"]).or_else(|| text(&content["redacts"]));
        Some(Self {
            id: event_id(&event)?,
            sender: UserId::parse(text(&event["sender"])?).ok()?,
            time: event["origin_server_ts"].as_i64().unwrap_or_else(crate::support::now),
            state_key: text(&event["state_key"]),
            redacts: redacts.filter(|_| kind == "m.room.redaction").and_then(|id| address::event_id(&id)),
            late: false,
            encryption: None,
            kind,
            content,
        })
    }

    pub fn send_id(&self) -> Option<&str> {
        self.content[SEND_ID].as_str()
    }

    pub fn own_post_mark(&self) -> Option<&str> {
        self.content[OWN_POST].as_str()
    }

    /// The root of the thread that it is in.
    pub fn thread(&self) -> Option<OwnedEventId> {
        let relation = &self.content["m.relates_to"];
        event_id(relation).filter(|_| relation["rel_type"] == "m.thread")
    }

    /// The target and the emoji of a reaction.
    pub fn reaction(&self) -> Option<(OwnedEventId, &str)> {
        let relation = &self.content["m.relates_to"];
        let key = relation["key"].as_str().filter(|key| is_emoji(key));
        event_id(relation).zip(key).filter(|_| self.kind == REACTION && relation["rel_type"] == "m.annotation")
    }
}

pub fn event_id(holder: &Value) -> Option<OwnedEventId> {
    address::event_id(holder["event_id"].as_str()?)
}

/// A reaction's key is never encrypted, so it must not be able to carry words either way.
pub fn is_emoji(key: &str) -> bool {
    let is_word_character =
        |c: char| c.is_alphabetic() || c.is_whitespace() || c.is_control() || ('\u{e0000}'..).contains(&c);
    !key.is_ascii() && key.chars().count() <= 12 && !key.contains(is_word_character)
}
