//! Reads room events as far as they can be read. A field of the wrong type counts as absent.

use std::sync::Arc;

use matrix_sdk_common::deserialized_responses::EncryptionInfo;
use serde_json::Value;
use serde_json::value::RawValue;

use super::address::{self, MAX_ID};
use super::record::Attachment;
use super::settings::Settings;
use crate::support::Millis;

/// The content key that holds our ID for a send. It also tells other bridges that an agent is speaking.
pub const SEND_ID: &str = "dsh-parley.send_id";

/// The content key that marks the bridge's own posts, which no agent reads.
pub const ASIDE: &str = "dsh-parley.aside";

pub const MESSAGE: &str = "m.room.message";
pub const REACTION: &str = "m.reaction";
pub const ENCRYPTED: &str = "m.room.encrypted";

#[derive(Clone, Debug, Default)]
pub struct Event {
    pub id: String,
    pub sender: String,
    pub time: Millis,
    pub kind: String,
    pub state_key: Option<String>,
    pub content: Value,
    /// The event that this one redacts.
    pub redacts: Option<String>,
    /// Its key came after later events had been read.
    pub late: bool,
    /// Who encrypted it, if it was encrypted.
    pub sealed: Option<Arc<EncryptionInfo>>,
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
            id: text(&event["event_id"]).filter(|id| address::is_event_id(id))?,
            sender: text(&event["sender"])?,
            time: event["origin_server_ts"].as_i64().unwrap_or_else(crate::support::now),
            state_key: text(&event["state_key"]),
            redacts: redacts.filter(|_| kind == "m.room.redaction"),
            late: false,
            sealed: None,
            kind,
            content,
        })
    }

    pub fn send_id(&self) -> Option<&str> {
        self.content[SEND_ID].as_str()
    }

    pub fn aside(&self) -> Option<&str> {
        self.content[ASIDE].as_str()
    }

    /// The event as a message that the agent may read with these settings.
    pub fn message(&self, settings: &Settings) -> Option<Message<'_>> {
        self.any_message().filter(|message| {
            (settings.threads || !message.threaded) && (settings.attachments || message.attachment.is_none())
        })
    }

    /// The event as a member's text or file: not a notice, an edit, a bridge's aside or empty.
    pub fn any_message(&self) -> Option<Message<'_>> {
        let relation = &self.content["m.relates_to"];
        if self.kind != MESSAGE
            || self.state_key.is_some()
            || self.aside().is_some()
            || relation["rel_type"] == "m.replace"
        {
            return None;
        }
        let threaded = relation["rel_type"] == "m.thread";
        let quoted = event_id(&relation["m.in_reply_to"]);
        let body = self.content["body"].as_str()?;
        let body = if quoted.is_some() { without_fallback(body) } else { body };
        let (text, attachment) = match self.content["msgtype"].as_str()? {
            "m.text" if !body.trim().is_empty() => (body, None),
            "m.image" | "m.file" | "m.audio" | "m.video" => {
                // The body is a caption only where the file has another name.
                let name = self.content["filename"].as_str().unwrap_or(body);
                (if name == body { "" } else { body }, Some(Attachment::describe(name, &self.content["info"])))
            }
            _ => return None,
        };
        Some(Message {
            text,
            attachment,
            threaded,
            thread: self.thread(),
            // For clients without threads, each thread message claims to reply to the one before it.
            reply_to: quoted.filter(|_| !threaded || relation["is_falling_back"] != true),
            mentions: self.content["m.mentions"]["user_ids"].as_array().map_or(&[][..], Vec::as_slice),
        })
    }

    /// The root of the thread that it is in.
    pub fn thread(&self) -> Option<&str> {
        let relation = &self.content["m.relates_to"];
        event_id(relation).filter(|_| relation["rel_type"] == "m.thread")
    }

    /// The target and the emoji of a reaction.
    pub fn reaction(&self) -> Option<(&str, &str)> {
        let relation = &self.content["m.relates_to"];
        let key = relation["key"].as_str().filter(|key| is_emoji(key));
        event_id(relation).zip(key).filter(|_| self.kind == REACTION && relation["rel_type"] == "m.annotation")
    }
}

fn event_id(holder: &Value) -> Option<&str> {
    holder["event_id"].as_str().filter(|id| address::is_event_id(id))
}

/// A reaction's key is never encrypted, so it must not be able to carry words either way.
pub fn is_emoji(key: &str) -> bool {
    let is_word_character =
        |c: char| c.is_alphabetic() || c.is_whitespace() || c.is_control() || ('\u{e0000}'..).contains(&c);
    !key.is_ascii() && key.chars().count() <= 12 && !key.contains(is_word_character)
}

#[derive(Debug)]
pub struct Message<'a> {
    /// The plain body less a reply's fallback quote, or a file's caption.
    pub text: &'a str,
    pub attachment: Option<Attachment>,
    pub reply_to: Option<&'a str>,
    /// The root of its thread.
    pub thread: Option<&'a str>,
    threaded: bool,
    mentions: &'a [Value],
}

impl Message<'_> {
    pub fn mentions(&self, user_id: &str) -> bool {
        self.mentions.iter().any(|mention| mention == user_id)
    }
}

/// A fallback opens with the quoted sender's ID. Any other quote is the member's own writing.
fn without_fallback(body: &str) -> &str {
    if !body.starts_with("> <@") && !body.starts_with("> * <@") {
        return body;
    }
    let quoted: usize = body.split_inclusive('\n').take_while(|line| line.starts_with('>')).map(str::len).sum();
    let rest = &body[quoted..];
    rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')).unwrap_or(rest)
}

#[cfg(test)]
pub mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::testing::seeded;

    pub fn event(content: Value) -> Event {
        let event = json!({"type": "m.room.message", "event_id": "$e", "sender": "@ann:hs.test", "content": content});
        Event::from_value(event).unwrap()
    }

    #[test]
    fn only_ordinary_text_is_a_message() {
        let reply = json!({"m.in_reply_to": {"event_id": "$t"}});
        for (content, expected) in [
            (json!({"msgtype": "m.text", "body": "hi", "format": "org.matrix.custom.html"}), Some("hi")),
            (json!({"msgtype": "m.text", "body": "hi", "m.mentions": null, "m.relates_to": 7}), Some("hi")),
            (json!({"msgtype": "m.text", "body": "> <@a:b> q\n> r\n\n  tea", "m.relates_to": reply}), Some("  tea")),
            (
                json!({"msgtype": "m.text", "body": "> my own quote\n\nyes", "m.relates_to": reply}),
                Some("> my own quote\n\nyes"),
            ),
            (json!({"msgtype": "m.text", "body": "> <@a:b> q\n\ntea"}), Some("> <@a:b> q\n\ntea")),
            (json!({"msgtype": "m.text", "body": " \n"}), None),
            (json!({"msgtype": "m.text", "body": 7}), None),
            (json!({"msgtype": "m.notice", "body": "hi"}), None),
            (json!({"msgtype": "m.image", "body": "a.png"}), None),
            (json!({"msgtype": "m.text", "body": "* hi", "m.relates_to": {"rel_type": "m.replace"}}), None),
            (json!({"msgtype": "m.text", "body": "hi", "m.relates_to": {"rel_type": "m.thread"}}), None),
            (json!("text"), None),
        ] {
            assert_eq!(
                event(content.clone()).message(&Settings::parse(&Value::Null).unwrap()).map(|message| message.text),
                expected,
                "{content}"
            );
        }
    }

    pub fn any_json() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            ".{0,8}".prop_map(Value::from)
        ];
        leaf.prop_recursive(3, 12, 3, |inner| {
            let key = prop::sample::select(vec!["user_ids", "m.in_reply_to", "event_id", "size", "name", "ref"]);
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                prop::collection::vec((key, inner), 0..3).prop_map(|entries| entries.into_iter().collect()),
            ]
        })
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn junk_in_optional_fields_never_hides_a_message(junk in prop::array::uniform5(any_json())) {
            let [mentions, relation, time, unsigned, send_id] = junk;
            let content = json!({"msgtype": "m.text", "body": "hi", "m.mentions": mentions, "m.relates_to": relation, SEND_ID: send_id});
            let event = Event::from_value(json!({"type": "m.room.message", "event_id": "$e", "sender": "@a:b",
                "origin_server_ts": time, "unsigned": unsigned, "content": content})).unwrap();
            let message = event.message(&Settings::parse(&Value::Null).unwrap()).unwrap();
            prop_assert_eq!(message.text, "hi");
            prop_assert!(!message.mentions("@wren:hs.test"));
        }
    }
}
