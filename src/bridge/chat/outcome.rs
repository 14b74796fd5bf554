//! What a turn came to, for the room: its texts and files, and how it ended.

use serde_json::Value;

use crate::bridge::conversation::specs;
use crate::bridge::policy::room::{Policy, Reply};
use crate::bridge::said::parts::{self, Content, Part, cleaned};
use crate::bridge::texts::catalogue::{Language, words};
use crate::dsh::failure::Failure;
use crate::dsh::host::{Happening, SessionEvent};
use crate::dsh::reasoning::without_reasoning;
use crate::dsh::said::Said;
use crate::dsh::turn::Turn;

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Those that were posted while it ran are among them.
    pub parts: Vec<Part>,
    pub end: End,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Answered,
    /// The model has chosen that, has answered with a tool, or is not heard here.
    Silent,
    NoText,
    Stopped,
    Interrupted,
    Failed(Failure),
    Unknown,
}

impl Outcome {
    pub const UNSEEN: Self = Self { parts: Vec::new(), end: End::Silent };

    /// For a turn whose log DSH cannot read.
    pub fn unknown() -> Self {
        Self { parts: Vec::new(), end: End::Unknown }
    }
}

impl End {
    /// Whether `!retry` can go on from here.
    pub fn is_unfinished(self) -> bool {
        matches!(self, Self::Stopped | Self::Interrupted | Self::Failed(_))
    }

    /// The cause, if the turn has not done what it was asked.
    pub fn notice(self, language: Language) -> Option<String> {
        Some(match self {
            Self::Answered | Self::Silent => return None,
            Self::NoText => words!(language, "no-text"),
            Self::Stopped => words!(language, "turn-stopped"),
            Self::Interrupted => words!(language, "turn-interrupted"),
            Self::Failed(failure) => words!(language, "turn-failed", cause = failure.name),
            Self::Unknown => words!(language, "turn-unknown"),
        })
    }
}

/// What the room may be shown of it.
pub fn parts(said: &[Said], policy: &Policy) -> Vec<Part> {
    let mut parts = parts::of(said);
    parts.retain(|part| match &part.content {
        Content::File(file) if policy.approve_sends => file.approved && policy.reply != Reply::Tools,
        Content::Final(_) => policy.falls_back(),
        _ => policy.posts_answers(),
    });
    parts
}

pub fn of(turn: &Turn, policy: &Policy) -> Outcome {
    let mut parts = parts(&turn.said, policy);
    let last_send = turn.last_send.as_deref().map(str::trim);
    let is_sent = |text: &str| last_send.is_some_and(|sent| sent == text || !policy.posts_answers());
    parts.retain(|part| !matches!(&part.content, Content::Final(text) if is_sent(text)));
    let end = match (turn.end.as_str(), turn.cause.as_deref()) {
        ("completed" | "max-tokens", _) => return finished(turn, policy, parts),
        ("error" | "blocked", code) => End::Failed(Failure::of(code.unwrap_or_default())),
        _ if policy.reply == Reply::Tools => End::Silent,
        ("aborted", cause) if cause != Some("disposed") => End::Stopped,
        _ => End::Interrupted,
    };
    // DSH also logs a text that was broken off.
    parts.pop_if(|last| {
        matches!(last.content, Content::Final(_)) && last.through == turn.said.len() && turn.ends_in_text
    });
    parts.retain(|_| policy.reply != Reply::Tools);
    Outcome { parts, end }
}

fn finished(turn: &Turn, policy: &Policy, mut parts: Vec<Part>) -> Outcome {
    let texts = turn.said.iter().enumerate().filter_map(|(at, said)| match said {
        Said::Text { text, .. } | Said::Superseded(text) if !without_reasoning(text).is_empty() => Some((at, text)),
        _ => None,
    });
    let mut texts = texts.rev().map(|(at, text)| (at, cleaned(text))).peekable();
    let mut is_silent = texts.next_if(|(_, text)| text.is_empty()).is_some();
    // A model that falls silent after such a text takes it for posted.
    let last_text = texts.next().filter(|(at, _)| !is_silent || matches!(turn.said[*at], Said::Superseded(_)));
    let has_sent_since = turn.sent_after.is_some_and(|count| last_text.as_ref().is_none_or(|(at, _)| *at < count));
    // The turn has ended with no text, so its last one is all the answer that there is.
    if let Some((at, text)) =
        last_text.filter(|(_, text)| policy.posts_answers() && !has_sent_since && !text.is_empty())
        && !matches!(turn.said[at], Said::Text { before: None, .. })
        && !parts::is_posted_early(&turn.said[at])
    {
        parts.push(Part { through: turn.said.len() + 1, content: Content::Final(text) });
        is_silent = false;
    }
    if let Some(Part { content: Content::Final(text), .. }) = parts.last_mut().filter(|_| turn.end == "max-tokens") {
        text.extend(["\n\n", &words!(policy.language, "cut-off")]);
    }
    let end = match parts.is_empty() {
        _ if is_silent || has_sent_since => End::Silent,
        true if policy.posts_answers() && turn.sent_after.is_none() => End::NoText,
        true => End::Silent,
        false => End::Answered,
    };
    Outcome { parts, end }
}

/// A turn as DSH's log has it.
pub fn replay(events: &[SessionEvent]) -> Turn {
    let (mut turn, mut sending) = (Turn::default(), Vec::new());
    for event in events {
        turn.observe(event);
        let text = event.text.as_deref().unwrap_or_default();
        if event.kind == Happening::ToolCall && specs::sends(text) {
            sending.push(event);
        } else if event.kind == Happening::ToolResult
            && let Some(call) = sending.extract_if(.., |call: &mut &SessionEvent| call.id == event.id).next()
            && text != "error"
        {
            let arguments: Value = serde_json::from_str(call.detail.as_deref().unwrap_or_default()).unwrap_or_default();
            turn.note_send();
            turn.last_send = arguments["body"].as_str().map(cleaned).or(turn.last_send.take());
        }
    }
    turn
}

#[cfg(test)]
#[test]
fn each_turn_has_its_posts_and_one_end() {
    use End::*;
    use Happening::*;
    let event = |(kind, text, detail): &(Happening, &str, &str)| SessionEvent {
        session_id: String::new(),
        kind: *kind,
        id: Some(if *text == "user" { "parley-more-1" } else { "call" }.into()),
        text: Some((*text).into()),
        detail: Some((*detail).into()),
    };
    let (say, call) = (|text| (Assistant, text, ""), |tool| (ToolCall, tool, "{}"));
    let (send, bash) = ((ToolCall, "matrix_send_message", r#"{"body":"On it."}"#), call("bash"));
    let (ok, failed, done) = ((ToolResult, "", ""), (ToolResult, "error", ""), (TurnEnd, "completed", ""));
    let (file, report, stop) = ((Presented, "a.pdf", ""), (Message, "job", ""), (TurnEnd, "aborted", "user"));
    let (asked, allowed) = ((ApprovalAsked, "call", ""), (ApprovalDecided, "allowed-once", ""));
    let more = (Message, "user", "");
    let list = "1. One\n2. Two\n3. Three";
    let send_list = (ToolCall, "matrix_send_message", r#"{"body":"1. One\n2. Two\n3. Three"}"#);
    let answers = Policy { reply: Reply::Final, ..Policy::default() };
    let falls_back = Policy { fallback_reply: true, ..Policy::default() };
    let approved = Policy { approve_sends: true, ..answers.clone() };
    #[rustfmt::skip]
    let cases: [(&str, &[_], _, &[&str], _); _] = [
        ("a remark is no answer", &[say("Looking."), send, ok, say("42"), done], &answers, &["42"], Answered),
        ("findings before a call", &[say(list), bash, ok, say("See above."), done], &answers, &[list, "See above."], Answered),
        ("the same text twice", &[say(list), bash, ok, say(list), done], &answers, &[list], Answered),
        ("a text that its own call sends", &[say(list), send_list, ok, done], &answers, &[], Silent),
        ("any text before a question", &[say("It passes."), call("ask_user_question"), stop], &answers, &["It passes."], Stopped),
        ("an answer before a report came", &[say("42"), report, say("Done too."), done], &answers, &["42", "Done too."], Answered),
        ("the same if the turn then fails", &[say("42"), report, stop], &answers, &["42"], Stopped),
        ("a text that was broken off", &[say("It is 4"), stop], &answers, &[], Stopped),
        ("an answer that a photo overtook", &[say("Which?"), more, say("A wren."), done], &answers, &["A wren."], Answered),
        ("the same if nothing follows", &[say("42"), more, say("NO_REPLY"), done], &answers, &["42"], Answered),
        ("no text at the end", &[say("Hm."), bash, ok, say("42"), bash, ok, say(""), done], &answers, &["42"], Answered),
        ("only reasoning at the end", &[say("42"), bash, ok, say("<think>So.</think>"), done], &answers, &["42"], Answered),
        ("no text after a file", &[say("Here."), call("present"), file, ok, done], &answers, &["a.pdf", "Here."], Answered),
        ("a repeat of the last send", &[send, ok, say("On it.\n"), done], &answers, &[], Silent),
        ("the same after a send that failed", &[send, failed, say("On it."), done], &answers, &["On it."], Answered),
        ("no text after a send", &[say("Hm."), bash, ok, send, ok, done], &answers, &[], Silent),
        ("a remark after a send", &[send, ok, say("42"), bash, ok, done], &answers, &["42"], Answered),
        ("no text at all", &[done], &answers, &[], NoText),
        ("chosen silence", &[say("Hm."), bash, ok, say("<think>No.</think> NO_REPLY.\n"), done], &answers, &[], Silent),
        ("no end in the log", &[say(list), bash], &answers, &[list], Interrupted),
        ("a shutdown", &[(TurnEnd, "aborted", "disposed")], &answers, &[], Interrupted),
        ("a fallback after a reaction", &[call("matrix_react"), ok, say("42"), done], &falls_back, &["42"], Answered),
        ("no fallback after a message", &[send, ok, say("42"), done], &falls_back, &[], Silent),
        ("a fallback is the final text alone", &[say(list), bash, file, ok, say("42"), done], &falls_back, &["42"], Answered),
        ("nothing where sends are approved", &[say(list), bash, file, ok, say("42"), done], &approved, &[], Silent),
        ("but an approved file", &[call("present"), asked, allowed, file, ok, say("42"), done], &approved, &["a.pdf"], Answered),
        ("and a notice", &[(TurnEnd, "error", "QUOTA")], &approved, &[], Failed(Failure::of("QUOTA"))),
    ];
    for (name, events, policy, posts, end) in cases {
        let outcome = of(&replay(&events.iter().map(event).collect::<Vec<_>>()), policy);
        let found = outcome.parts.iter().map(|part| match &part.content {
            Content::Early(text) | Content::Final(text) => text.as_str(),
            Content::File(file) => &file.path,
        });
        assert_eq!((&found.collect::<Vec<_>>()[..], outcome.end), (posts, end), "{name}");
    }
}
