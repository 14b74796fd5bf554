//! What is known of an event, and what it may turn out to be.

use ruma::{OwnedEventId, OwnedRoomId};

use super::addressing::Identity;
use crate::bridge::commands::table::Typed;
use crate::bridge::policy::room::Policy;
use crate::bridge::served::open_requests::Open;
use crate::bridge::served::quotes::Target;
use crate::bridge::served::request::{Answer, Reading};
use crate::matrix::crypto::status::Doubt;

#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub settings: &'a Policy,
    pub me: Identity<'a>,
    pub encrypted: bool,
    /// The sender is an approver, and no homeserver could have forged the event.
    pub proven: bool,
    /// The sender is an owner who has verified, and this event lacks that proof.
    pub unverified: Option<Doubt>,
    /// The sender is an owner who is a guest until the room is confirmed.
    pub unconfirmed: bool,
    /// The room that it confirms or disowns, if an owner has written it with proof.
    pub confirms: Option<&'a (OwnedRoomId, bool)>,
    /// It was missed for so long that a command cannot mean the turn that runs now.
    pub stale: bool,
    /// It was missed for longer than `catchUpHours`.
    pub expired: bool,
    /// Its chat's conversation is in a turn.
    pub busy: bool,
    /// That turn is the sender's own, and no more trusted than this event.
    pub own_turn: bool,
    /// Its text is a transcript, which may be misheard and so is never a command or an answer.
    pub spoken: bool,
    /// It goes on from the agent's words in a thread, or replies to something that the server cannot show us now.
    pub continues: bool,
    /// What it replies or reacts to.
    pub target: Option<&'a Target>,
    /// The room's open requests.
    pub open: &'a [Open],
    /// Those of its words that were once a request's.
    pub known_codes: &'a [String],
}

#[derive(Debug, PartialEq)]
pub enum Decision {
    Ignored,
    Context(String),
    Trigger(String),
    /// It would have been a trigger, had it not expired.
    Missed(String),
    /// The rest is for the bridge, and never reaches the agent, now or in history.
    Immediate(Typed),
    Ordered(Typed),
    Answer {
        request_id: String,
        answer: Reading,
    },
    /// The sender is told this, in reply to the event or to `instead`.
    Hint {
        text: String,
        instead: Option<OwnedEventId>,
    },
    /// Their request gets no answer, and they are told why in a way that rings.
    Failed(String),
    /// The same, for what has a limit of its own.
    Limited(String),
    /// It would have counted with proof of its sender.
    Unproven,
    /// It may not be its sender's at all. With `addressed`, they wait for an answer.
    Unverified {
        doubt: Doubt,
        addressed: bool,
    },
    Confirm(OwnedRoomId, bool),
    Hidden,
}

impl Decision {
    /// The sender's own words that the model is given, if any.
    pub fn words_for_model(&mut self) -> Option<&mut String> {
        match self {
            Self::Context(words) | Self::Trigger(words) | Self::Missed(words) => Some(words),
            Self::Immediate(typed) | Self::Ordered(typed) if typed.command.opens_turn => Some(&mut typed.words),
            Self::Answer { answer: Reading { answer: Answer::Replies { answers }, .. }, .. } => {
                answers.iter_mut().rev().find_map(|reply| reply.custom.as_mut())
            }
            Self::Answer { answer, .. } => answer.reason.as_mut(),
            _ => None,
        }
    }
}

pub fn hint(text: impl Into<String>) -> Decision {
    Decision::Hint { text: text.into(), instead: None }
}
