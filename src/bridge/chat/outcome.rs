//! What a turn came to, for the room: an answer, chosen silence, or one notice with the cause and the next step.

use serde_json::Value;

use crate::bridge::conversation::prompt::SILENCE;
use crate::bridge::conversation::specs;
use crate::bridge::policy::room::{Policy, Reply};
use crate::bridge::texts;
use crate::dsh::failure::Failure;
use crate::dsh::host::{Happening, SessionEvent};
use crate::dsh::turn::Turn;

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Answer(String),
    Silence,
    Notice(String),
}

impl Outcome {
    /// For a turn whose log DSH cannot read.
    pub fn unknown() -> Self {
        Self::Notice(texts::turns::UNKNOWN.into())
    }
}

pub fn of(turn: &Turn, settings: &Policy) -> Outcome {
    let is_new = |text: &&str| *text != SILENCE && Some(*text) != turn.last_send.as_deref().map(str::trim);
    let texts: Vec<&str> = turn.final_texts.iter().map(|text| text.trim()).filter(is_new).collect();
    let posts = settings.answers() || (settings.falls_back() && turn.last_send.is_none());
    match (turn.end.as_str(), turn.cause.as_deref()) {
        ("completed", _) if posts && !texts.is_empty() => Outcome::Answer(texts.join("\n\n")),
        ("max-tokens", _) if posts && !texts.is_empty() => Outcome::Answer(texts.join("\n\n") + texts::turns::CUT_OFF),
        ("completed" | "max-tokens", _) if settings.answers() && !turn.sent && turn.final_texts.is_empty() => {
            Outcome::Notice(texts::turns::NO_TEXT.into())
        }
        ("completed" | "max-tokens", _) => Outcome::Silence,
        ("error" | "blocked", code) => Outcome::Notice(Failure::of(code.unwrap_or_default()).to_string()),
        _ if settings.reply == Reply::Tools => Outcome::Silence,
        ("aborted", cause) if cause != Some("disposed") => Outcome::Notice(texts::turns::STOPPED.into()),
        _ => Outcome::Notice(texts::turns::INTERRUPTED.into()),
    }
}

/// A turn as DSH's log has it.
pub fn replay(events: &[SessionEvent]) -> Turn {
    let (mut turn, mut sending) = (Turn::default(), Vec::new());
    for event in events {
        turn.observe(event);
        let text = event.text.as_deref().unwrap_or_default();
        if event.kind == Happening::ToolCall && specs::sends(text) {
            sending.push(event);
        } else if let Some(call) =
            sending.iter().find(|call| event.kind == Happening::ToolResult && text != "error" && call.id == event.id)
        {
            let arguments: Value = serde_json::from_str(call.detail.as_deref().unwrap_or_default()).unwrap_or_default();
            (turn.sent, turn.last_send) =
                (true, arguments["body"].as_str().map(str::to_owned).or(turn.last_send.take()));
        }
    }
    turn
}

#[cfg(test)]
#[test]
fn each_ending_has_one_outcome() {
    use Happening::*;
    let event = |(kind, text, detail): &(Happening, &str, &str)| SessionEvent {
        session_id: String::new(),
        kind: *kind,
        id: Some("call".into()),
        text: Some((*text).into()),
        detail: Some((*detail).into()),
    };
    let say = |text| (Assistant, text, "");
    let (send, react) = ((ToolCall, "matrix_send_message", r#"{"body":"On it."}"#), (ToolCall, "matrix_react", "{}"));
    let (ok, failed, done) = ((ToolResult, "", ""), (ToolResult, "error", ""), (TurnEnd, "completed", ""));
    let answers = Policy { reply: Reply::Final, ..Policy::default() };
    let falls_back = Policy { fallback_reply: true, ..Policy::default() };
    let approved = Policy { approve_sends: true, ..answers.clone() };
    let answer = |text: &str| Outcome::Answer(text.into());
    let cases: [(&str, &[_], _, _); 14] = [
        ("narration is no answer", &[say("Looking."), send, ok, say("42"), done], &answers, answer("42")),
        (
            "an answer before a report came",
            &[say("42"), say("And the job is done."), done],
            &answers,
            answer("42\n\nAnd the job is done."),
        ),
        ("a repeat of the last send", &[send, ok, say("On it.\n"), done], &answers, Outcome::Silence),
        ("the same after a send that failed", &[send, failed, say("On it."), done], &answers, answer("On it.")),
        ("no text after a send", &[send, ok, done], &answers, Outcome::Silence),
        ("no text at all", &[done], &answers, Outcome::Notice(texts::turns::NO_TEXT.into())),
        ("chosen silence", &[say(" NO_REPLY\n"), done], &answers, Outcome::Silence),
        ("no end in the log", &[say("Looking."), send], &answers, Outcome::Notice(texts::turns::INTERRUPTED.into())),
        (
            "a shutdown",
            &[(TurnEnd, "aborted", "disposed")],
            &answers,
            Outcome::Notice(texts::turns::INTERRUPTED.into()),
        ),
        ("a stop", &[(TurnEnd, "aborted", "user")], &answers, Outcome::Notice(texts::turns::STOPPED.into())),
        ("a fallback after a reaction", &[react, ok, say("42"), done], &falls_back, answer("42")),
        ("no fallback after a message", &[send, ok, say("42"), done], &falls_back, Outcome::Silence),
        ("no answer where sends are approved", &[say("42"), done], &approved, Outcome::Silence),
        ("but a notice", &[(TurnEnd, "error", "QUOTA")], &approved, Outcome::Notice(Failure::of("QUOTA").to_string())),
    ];
    for (name, events, settings, expected) in cases {
        assert_eq!(of(&replay(&events.iter().map(event).collect::<Vec<_>>()), settings), expected, "{name}");
    }
}
