//! Says what an event is. It is a pure function: `intake` gathers the facts beforehand, and acts afterwards.

use ruma::OwnedEventId;

use super::addressing::{self, Identity};
use super::quotes::Target;
use crate::bridge::chat::command::{self, Command, Immediate, Ordered};
use crate::bridge::chat::open_requests::{self, CODE_LENGTH, Open};
use crate::bridge::chat::request::{Answer, verdict};
use crate::bridge::config::room::{Guests, RoomSettings};
use crate::matrix::events::event::Event;
use crate::matrix::events::message::Message;

const CLOSED: &str = "That request is no longer open.";
const NEEDS_CODE: &str = "In an encrypted room an answer must be a message that starts with the request's code.";
const STALE: &str = "That command came while the bridge was away, and was ignored.";
const OWNERS_ONLY: &str = "Only an owner can use that command.";

#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub settings: &'a RoomSettings,
    pub me: Identity<'a>,
    pub encrypted: bool,
    /// The sender is an approver, and no homeserver could have forged the event.
    pub proven: bool,
    /// It was missed for so long that a command cannot mean the turn that runs now.
    pub stale: bool,
    /// It was missed for longer than `catchUpHours`.
    pub expired: bool,
    /// Its chat's conversation is in a turn.
    pub busy: bool,
    /// What it replies or reacts to.
    pub target: Option<&'a Target>,
    /// The room's open requests.
    pub open: &'a [Open],
    /// Those of its [`codes`] that were once a request's.
    pub known_codes: &'a [String],
}

#[derive(Debug, PartialEq)]
pub enum Decision {
    Ignored,
    Context(String),
    Trigger(String),
    /// The rest is for the bridge, and never reaches the agent, now or in history.
    Immediate(Immediate),
    Ordered(Ordered),
    Answer {
        request_id: String,
        answer: Answer,
    },
    /// The sender is told this, in reply to the event or to `instead`.
    Hint {
        text: String,
        instead: Option<OwnedEventId>,
    },
    /// It would have counted with proof of its sender.
    Unproven,
    Hidden,
}

pub fn decide(event: &Event, facts: Facts<'_>) -> Decision {
    let settings = facts.settings;
    if event.sender == facts.me.user_id {
        return Decision::Ignored;
    }
    if let Some(decision) = for_the_bridge(event, facts).filter(|_| settings.has_approvers()) {
        return decision;
    }
    if !settings.hears(&event.sender) {
        return Decision::Ignored;
    }
    let answers = facts.target.map(|target| &*target.sender);
    if let Some(message) = settings.message(event) {
        let text = addressing::without_mention(message.text, facts.me.user_id.as_str());
        return match addressing::is_trigger(&message, answers, facts.me, settings) && !facts.expired {
            true if facts.proven || settings.guests == Guests::Full => Decision::Trigger(text),
            true if settings.is_approver(&event.sender) => Decision::Unproven,
            _ => Decision::Context(text),
        };
    }
    match event.reaction().filter(|_| settings.reactions && answers == Some(facts.me.user_id)) {
        Some((_, key)) if facts.target.is_some_and(|target| target.opening.is_some()) => {
            // Clients send reactions in the clear even there, so the homeserver could have made this one up.
            let caveat = if facts.encrypted { " (reactions are not encrypted, so this is unverified)" } else { "" };
            Decision::Context(format!("Reacted with {key}{caveat}"))
        }
        _ => Decision::Ignored,
    }
}

fn for_the_bridge(event: &Event, facts: Facts<'_>) -> Option<Decision> {
    let approver = facts.settings.is_approver(&event.sender);
    let posted_as = |id: &OwnedEventId| facts.open.iter().find(|open| open.event_id.as_ref() == Some(id));
    if let Some((target, key)) = event.reaction() {
        let open = posted_as(&target)?;
        let counts = approver && verdict(key).is_some() && open.request.tool_name.is_some();
        return Some(if counts { answer(facts, Some(open), key, false) } else { Decision::Hidden });
    }
    let message = Message::of(event)?;
    if let Some(decision) =
        command::parse(message.text).filter(|_| approver).and_then(|command| obey(event, facts, command))
    {
        return Some(decision);
    }
    let by_code = codes(message.text).find_map(|(code, words)| {
        let open = facts.open.iter().find(|open| open.code == code);
        (open.is_some() || facts.known_codes.contains(&code)).then_some((open, words, true))
    });
    let by_reply = || {
        let open = posted_as(message.reply_to.as_ref()?);
        let is_request = |target: &Target| {
            target.sender == facts.me.user_id
                && target.own_post_mark.as_deref().is_some_and(open_requests::is_request_mark)
        };
        (open.is_some() || facts.target.is_some_and(is_request)).then_some((open, message.text, false))
    };
    let (open, words, coded) = by_code.or_else(by_reply)?;
    Some(if approver { answer(facts, open, words, coded) } else { Decision::Hidden })
}

/// The first and the last word as codes, each with the rest of the text.
pub fn codes(text: &str) -> impl Iterator<Item = (String, &str)> {
    let text = text.trim().trim_matches('"');
    let first = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let last = text.rsplit_once(char::is_whitespace).map(|(rest, word)| (word, rest));
    let cleaned = [first].into_iter().chain(last).map(|(word, rest)| (word.trim_end_matches([':', ',', '.']), rest));
    cleaned.filter(|(word, _)| word.len() == CODE_LENGTH).map(|(word, rest)| (word.to_ascii_uppercase(), rest))
}

fn answer(facts: Facts<'_>, open: Option<&Open>, words: &str, coded: bool) -> Decision {
    let Some(Open { request, event_id, .. }) = open else { return hint(CLOSED) };
    // A homeserver can forge or retarget any relation, so in an encrypted room only the code names a request.
    if facts.encrypted && !coded {
        return event_id
            .clone()
            .map_or(Decision::Hidden, |post| Decision::Hint { text: NEEDS_CODE.into(), instead: Some(post) });
    }
    match request.read(words) {
        _ if !facts.proven => Decision::Unproven,
        Ok(answer) => Decision::Answer { request_id: request.id.clone(), answer },
        Err(text) => hint(text),
    }
}

/// `None` if it is an ordinary message here. Without owners there are only the first release's three commands.
fn obey(event: &Event, facts: Facts<'_>, command: Command) -> Option<Decision> {
    let owners = &facts.settings.owners;
    Some(match command {
        Command::Ordered(_) | Command::Immediate(Immediate::Help) if owners.is_empty() => return None,
        Command::Mistyped(name) => {
            owners.contains(&event.sender).then(|| hint(format!("Did you mean this? {}", command::usage(name))))?
        }
        _ if !facts.proven => Decision::Unproven,
        Command::Ordered(_) if !owners.contains(&event.sender) => hint(OWNERS_ONLY),
        Command::Ordered(_) if facts.expired => hint(STALE),
        Command::Ordered(command) => Decision::Ordered(command),
        // With no turn to steer, its words open one.
        Command::Immediate(Immediate::Steer(words)) if facts.expired => Decision::Context(words),
        Command::Immediate(Immediate::Steer(words)) if facts.stale || !facts.busy => Decision::Trigger(words),
        Command::Immediate(Immediate::Stop | Immediate::Status) if facts.stale => hint(STALE),
        Command::Immediate(command) => Decision::Immediate(command),
    })
}

fn hint(text: impl Into<String>) -> Decision {
    Decision::Hint { text: text.into(), instead: None }
}
