//! The content of the messages that we send.

use std::borrow::Cow;

use ruma::EventId;
use serde_json::{Value, json};

use super::html;
use crate::matrix::error::MatrixError;
use crate::text::without_terminal_codes;

/// A text message. With `markdown` it has HTML beside the body, unless the two together fail `fits`.
pub fn text(body: &str, markdown: bool, fits: impl Fn(&Value) -> bool) -> Value {
    let body = without_terminal_codes(body);
    let mut plain = json!({"msgtype": "m.text", "body": body});
    if !markdown {
        return plain;
    }
    // Without this key, servers notify everyone whose name is in the body, and the whole room for "@room".
    plain["m.mentions"] = json!({});
    let mut rich = plain.clone();
    rich["format"] = "org.matrix.custom.html".into();
    rich["formatted_body"] = html::from_markdown(&body).into();
    if fits(&rich) { rich } else { plain }
}

/// Any message without terminal codes in its plain texts. Our HTML never has one.
pub fn printable(mut content: Value) -> Value {
    for key in ["/body", "/filename", "/m.new_content/body"] {
        if let Some(Value::String(text)) = content.pointer_mut(key)
            && let Cow::Owned(printable) = without_terminal_codes(text)
        {
            *text = printable;
        }
    }
    content
}

/// The `m.relates_to` of a reply, inside `thread` if its target is in one.
pub fn reply(event_id: &EventId, thread: Option<&EventId>) -> Value {
    let target = json!({"event_id": event_id});
    match thread {
        Some(root) => {
            json!({"rel_type": "m.thread", "event_id": root, "is_falling_back": false, "m.in_reply_to": target})
        }
        None => json!({"m.in_reply_to": target}),
    }
}

/// The `m.relates_to` of a message in a thread that replies to nothing. Clients without threads show it `after` another.
pub fn in_thread(root: &EventId, after: &EventId) -> Value {
    json!({"rel_type": "m.thread", "event_id": root, "is_falling_back": true, "m.in_reply_to": {"event_id": after}})
}

/// The message for the room itself, if `error` may be about its thread. A server refuses a thread of another room, such
/// as the one that this room has replaced.
pub fn without_refused_thread(content: &Value, error: &MatrixError) -> Option<Value> {
    let is_in_thread = content["m.relates_to"]["rel_type"] == "m.thread";
    let mut content = content
        .as_object()
        .filter(|_| is_in_thread && matches!(error, MatrixError::Refused { status: 400, .. }))?
        .clone();
    content.remove("m.relates_to");
    Some(content.into())
}

/// The content that replaces a message's.
pub fn edit(event_id: &EventId, new: Value) -> Value {
    let mut content = new.clone();
    (content["m.new_content"], content["m.relates_to"]) = (new, json!({"rel_type": "m.replace", "event_id": event_id}));
    content
}

pub fn relate(content: &mut Value, relation: Option<Value>) {
    if let Some(relation) = relation {
        content["m.relates_to"] = relation;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_codes_are_gone_before_markdown_is_read_and_from_any_other_message() {
        let content = text("\x1b[1m# \x1b[31mFAILED\x1b[0m &#27;", true, |_| true);
        assert_eq!(content["body"], "# FAILED &#27;");
        assert_eq!(content["formatted_body"], "<p><strong>FAILED </strong></p>");
        let message = |name: &str| json!({"body": name, "filename": name, "m.new_content": {"body": name}});
        assert_eq!(printable(message("\x1b[1ma")), message("a"));
    }

    #[test]
    fn html_gives_way_before_any_text_does() {
        assert_eq!(text("*a*", true, |_| false), json!({"msgtype": "m.text", "body": "*a*", "m.mentions": {}}));
    }
}
