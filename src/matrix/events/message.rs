//! A member's text or file.

use ruma::{OwnedEventId, UserId};
use serde_json::Value;

use super::event::{Event, MESSAGE, event_id};
use crate::text;

#[derive(Debug)]
pub struct Message<'a> {
    /// The plain body less a reply's fallback quote, or a file's caption.
    pub text: &'a str,
    pub file: Option<File>,
    pub reply_to: Option<OwnedEventId>,
    /// The root of its thread.
    pub thread: Option<OwnedEventId>,
    /// Set even where the thread names no valid root.
    pub threaded: bool,
    mentions: &'a [Value],
}

/// As its sender describes it.
#[derive(Debug)]
pub struct File {
    pub name: String,
    pub media_type: String,
    pub size: Option<u64>,
}

impl File {
    fn describe(name: &str, info: &Value) -> Self {
        let media_type = text::line(info["mimetype"].as_str().unwrap_or("application/octet-stream"), 100);
        Self { name: text::line(name, 255), media_type, size: info["size"].as_u64().filter(|size| *size < 1 << 53) }
    }
}

impl<'a> Message<'a> {
    /// `None` for a notice, an edit, a bridge's own post or empty text.
    pub fn of(event: &'a Event) -> Option<Self> {
        let (content, relation) = (&event.content, &event.content["m.relates_to"]);
        if event.kind != MESSAGE
            || event.state_key.is_some()
            || event.own_post_mark().is_some()
            || relation["rel_type"] == "m.replace"
        {
            return None;
        }
        let threaded = relation["rel_type"] == "m.thread";
        let quoted = event_id(&relation["m.in_reply_to"]);
        let body = content["body"].as_str()?;
        let body = if quoted.is_some() { without_fallback(body) } else { body };
        let (text, file) = match content["msgtype"].as_str()? {
            "m.text" if !body.trim().is_empty() => (body, None),
            "m.image" | "m.file" | "m.audio" | "m.video" => {
                // The body is a caption only where the file has another name.
                let name = content["filename"].as_str().unwrap_or(body);
                (if name == body { "" } else { body }, Some(File::describe(name, &content["info"])))
            }
            _ => return None,
        };
        Some(Self {
            text,
            file,
            threaded,
            thread: event.thread(),
            // For clients without threads, each thread message claims to reply to the one before it.
            reply_to: quoted.filter(|_| !threaded || relation["is_falling_back"] != true),
            mentions: content["m.mentions"]["user_ids"].as_array().map_or(&[][..], Vec::as_slice),
        })
    }

    pub fn mentions(&self, user_id: &UserId) -> bool {
        self.mentions.iter().any(|mention| mention == user_id.as_str())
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
    use crate::matrix::events::event::SEND_ID;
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
                Message::of(&event(content.clone()))
                    .filter(|message| !message.threaded && message.file.is_none())
                    .map(|message| message.text),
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
            let message = Message::of(&event).unwrap();
            prop_assert_eq!(message.text, "hi");
            prop_assert!(!message.mentions(ruma::user_id!("@wren:hs.test")));
        }
    }
}
