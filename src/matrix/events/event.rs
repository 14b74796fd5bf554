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

/// The content key that marks what a script has posted as the agent, which the agent reads as context.
pub const SCRIPT_POST: &str = "dsh-parley.script";

/// The content key by which a post of ours names what it has answered. It stays in the clear, like a reply's relation,
/// because a key store that is restored from a backup cannot decrypt what we sent later.
pub const ANSWERS: &str = "dsh-parley.answers";
pub const MESSAGE: &str = "m.room.message";
pub const REACTION: &str = "m.reaction";
pub const ENCRYPTED: &str = "m.room.encrypted";

#[derive(Clone, Debug)]
pub struct Event {
    pub id: OwnedEventId,
    pub sender: OwnedUserId,
    pub time: Millis,
    /// How old it was when the server sent it to us, in milliseconds.
    pub age: Option<u64>,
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
        Self::from_value(parse(raw.get())?)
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
            age: event["unsigned"]["age"].as_u64(),
            state_key: text(&event["state_key"]),
            redacts: redacts.filter(|_| kind == "m.room.redaction").and_then(|id| address::event_id(&id)),
            late: false,
            encryption: None,
            kind,
            content,
        })
    }

    /// Without its content, which may be large.
    pub fn heading(&self) -> Self {
        let (id, sender, kind) = (self.id.clone(), self.sender.clone(), self.kind.clone());
        Self {
            id,
            sender,
            kind,
            time: self.time,
            age: self.age,
            state_key: None,
            content: Value::Null,
            redacts: None,
            late: self.late,
            encryption: None,
        }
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

    /// The message that it edits, and that message's new content.
    pub fn edit(&self) -> Option<(OwnedEventId, &Value)> {
        let (relation, content) = (&self.content["m.relates_to"], &self.content["m.new_content"]);
        let is_edit = self.kind == MESSAGE
            && self.state_key.is_none()
            && relation["rel_type"] == "m.replace"
            && content.is_object();
        event_id(relation).filter(|_| is_edit).map(|target| (target, content))
    }

    /// The message with other content, in the same place. A server can aim a relation anywhere, so the caller must have
    /// checked that the content is its sender's.
    pub fn with_content(&self, mut content: Value) -> Self {
        content["m.relates_to"] = self.content["m.relates_to"].clone();
        Self { content, ..self.clone() }
    }

    /// The target and the emoji of a reaction.
    pub fn reaction(&self) -> Option<(OwnedEventId, &str)> {
        let relation = &self.content["m.relates_to"];
        let key = relation["key"].as_str().filter(|key| is_emoji(key));
        event_id(relation).zip(key).filter(|_| self.kind == REACTION && relation["rel_type"] == "m.annotation")
    }
}

/// A client that cuts a text inside an emoji leaves half a surrogate pair. JSON allows that, and a Rust string does not.
pub fn parse(json: &str) -> Option<Value> {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let repaired = || {
        let (mut whole, mut rest) = (String::new(), json);
        while let Some(at) = rest.find('\\') {
            let (before, escape) = rest.split_at(at);
            let (kept, length) = match (unit(escape), escape.get(6..).and_then(unit)) {
                (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (escape.get(..12)?, 12),
                (Some(0xd800..0xe000), _) => ("\u{fffd}", 6),
                _ => (escape.get(..2)?, 2),
            };
            whole.extend([before, kept]);
            rest = &escape[length..];
        }
        serde_json::from_str(&(whole + rest)).ok()
    };
    serde_json::from_str(json).ok().or_else(repaired)
}

/// Without reading the rest of the event.
pub fn id_of(raw: &RawValue) -> Option<OwnedEventId> {
    #[derive(serde::Deserialize)]
    struct Id {
        event_id: OwnedEventId,
    }
    serde_json::from_str::<Id>(raw.get()).ok().map(|id| id.event_id)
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

#[cfg(test)]
#[test]
fn half_an_emoji_becomes_one_replacement_character() {
    let read = parse(r#"["\ud83e\udeb6 \ud83e", "\udeb6\ud83e\udeb6", "\\ud83e \n"]"#).unwrap();
    assert_eq!(read, serde_json::json!(["🪶 \u{fffd}", "\u{fffd}🪶", "\\ud83e \n"]));
}
