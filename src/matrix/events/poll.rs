//! Polls, in the unstable form of MSC3381, which is the one that Element and Element X send and show.

use ruma::{EventId, OwnedEventId};
use serde_json::{Value, json};

use super::event::{Event, event_id};

pub const START: &str = "org.matrix.msc3381.poll.start";
pub const END: &str = "org.matrix.msc3381.poll.end";
const RESPONSE: &str = "org.matrix.msc3381.poll.response";
const TEXT: &str = "org.matrix.msc1767.text";
pub const MAX_ANSWERS: usize = 20;

/// Each answer is an ID and a text.
pub fn start(question: &str, answers: &[(String, String)]) -> Value {
    let lines = answers.iter().zip(1..).map(|((_, text), number)| format!("\n{number}. {text}"));
    let answers: Vec<_> = answers.iter().map(|(id, text)| json!({"id": id, TEXT: text})).collect();
    let kind = "org.matrix.msc3381.poll.disclosed";
    json!({
        START: {"question": {TEXT: question}, "kind": kind, "max_selections": 1, "answers": answers},
        TEXT: format!("{question}{}", lines.collect::<String>()),
    })
}

pub fn end(poll: &EventId, text: &str) -> Value {
    json!({END: {}, TEXT: text, "m.relates_to": {"rel_type": "m.reference", "event_id": poll}})
}

/// The poll that a vote is for, and the ID of its one answer.
pub fn vote(event: &Event) -> Option<(OwnedEventId, &str)> {
    let answers = match event.kind.as_str() {
        RESPONSE => &event.content[RESPONSE]["answers"],
        "m.poll.response" => &event.content["m.selections"],
        _ => return None,
    };
    let ([answer], relation) = (&answers.as_array()?[..], &event.content["m.relates_to"]) else { return None };
    event_id(relation).filter(|_| relation["rel_type"] == "m.reference").zip(answer.as_str())
}
