//! Says what an event is. It is a pure function: `gather` finds the facts beforehand, and `intake` acts afterwards.

use super::facts::{Decision, Facts, hint};
use super::{addressing, answers};
use crate::bridge::commands::retry::GO_ON;
use crate::bridge::commands::table::{self, Parsed, Who};
use crate::bridge::policy::room::{Guests, Policy};
use crate::bridge::status::ignored::IgnoredReason;
use crate::bridge::texts::catalogue::words;
use crate::matrix::crypto::status::Doubt;
use crate::matrix::events::event::{Event, SCRIPT_POST};
use crate::matrix::events::message::Message;

pub fn decide(event: &Event, facts: Facts<'_>) -> Decision {
    let mut decision = by_plain_text(event, facts);
    if let Some((words, message)) = decision.words_for_model().zip(Message::of(event)) {
        message.complete(words, facts.settings.gives_notices);
    }
    decision
}

/// A link's address or a file's name addresses nobody, and is no part of a command.
fn by_plain_text(event: &Event, facts: Facts<'_>) -> Decision {
    let settings = facts.settings;
    if event.sender == facts.me.user_id {
        let posted = Message::of(event).filter(|_| event.content[SCRIPT_POST] == true);
        return posted.map_or(Decision::Ignored, |message| {
            Decision::Context(format!("A script posted this as you: {}", message.text))
        });
    }
    // No client encrypts a reaction, and the model is told that it is unverified.
    if let Some(doubt) = facts.unverified.filter(|_| event.reaction().is_none()) {
        return without_proof(event, facts, doubt);
    }
    if let Some((room_id, is_yes)) = facts.confirms.filter(|_| !facts.spoken) {
        return Decision::Confirm(room_id.clone(), *is_yes);
    }
    if (settings.has_approvers() || settings.gives_notices)
        && !facts.spoken
        && let Some(decision) = for_the_bridge(event, facts)
    {
        return decision;
    }
    if !settings.hears(&event.sender) {
        return Decision::Ignored;
    }
    let answers = facts.target.map(|target| &*target.sender);
    let is_admitted = settings.allowed_senders.is_empty() || settings.allowed_senders.contains(&event.sender);
    let is_unheard = facts.unconfirmed && (settings.guests == Guests::None || !is_admitted);
    if let Some(message) = settings.message(event) {
        let is_trigger = facts.continues || addressing::is_trigger(&message, answers, facts.me, settings);
        let text = addressing::without_mention(&message, facts.me);
        return match is_trigger {
            true if is_unheard => Decision::Unproven,
            _ if is_unheard => Decision::Hidden,
            true if facts.expired => Decision::Missed(text),
            true => Decision::Trigger(text),
            false => Decision::Context(text),
        };
    }
    match event.reaction().filter(|_| settings.reactions && answers == Some(facts.me.user_id)) {
        Some((_, key))
            if facts.target.is_some_and(|target| target.opening.is_some() && target.own_post_mark.is_none()) =>
        {
            // Clients send reactions in the clear even there, so the homeserver could have made this one up.
            let caveat = if facts.encrypted { " (reactions are not encrypted, so this is unverified)" } else { "" };
            Decision::Context(format!("Reacted with {key}{caveat}"))
        }
        _ => Decision::Ignored,
    }
}

/// Stopping is safe whoever asks for it.
fn without_proof(event: &Event, facts: Facts<'_>, doubt: Doubt) -> Decision {
    if answers::voted_for(event, facts.open).is_some() {
        return Decision::Unverified { doubt, addressed: true };
    }
    let Some(message) = Message::of(event) else { return Decision::Hidden };
    let is_command = match table::parse(&addressing::after_address(&message, facts.me), false) {
        Some(Parsed::Command(typed)) if typed.command.who == Who::Asker && facts.busy && !facts.stale => {
            return Decision::Immediate(typed);
        }
        parsed => parsed.is_some(),
    };
    let answers = facts.target.map(|target| &*target.sender);
    let is_trigger = facts.continues || addressing::is_trigger(&message, answers, facts.me, facts.settings);
    Decision::Unverified { doubt, addressed: is_trigger || is_command || !facts.open.is_empty() }
}

/// Why a message that was ignored, or taken as context, is no trigger.
pub fn why_no_turn(event: &Event, settings: &Policy, expired: bool) -> Option<IgnoredReason> {
    let (message, allowed) = (Message::of(event)?, &settings.allowed_senders);
    Some(match settings.hears(&event.sender) {
        false if allowed.is_empty() || allowed.contains(&event.sender) => IgnoredReason::NoGuests,
        false => IgnoredReason::NotAllowed,
        true if message.threaded && !settings.threads => IgnoredReason::ThreadsOff,
        true if !message.is_text && !settings.attachments => IgnoredReason::AttachmentsOff,
        true if expired => IgnoredReason::TooOld,
        true => IgnoredReason::NotAddressed,
    })
}

fn for_the_bridge(event: &Event, facts: Facts<'_>) -> Option<Decision> {
    if event.reaction().is_some() {
        return answers::by_reaction(event, facts);
    }
    if let Some(decision) = answers::by_vote(event, facts) {
        return Some(decision);
    }
    let message = Message::of(event).filter(|message| message.is_text || message.file.is_some())?;
    let text = addressing::after_address(&message, facts.me);
    table::parse(&text, !facts.settings.gives_notices)
        .or_else(|| table::parse_with_slash(&text).filter(|_| facts.settings.owners.contains(&event.sender)))
        .and_then(|command| obey(event, facts, command))
        .or_else(|| answers::in_words(event, &message, &text, facts))
}

/// `None` if it is an ordinary message here.
fn obey(event: &Event, facts: Facts<'_>, parsed: Parsed) -> Option<Decision> {
    let (policy, language) = (facts.settings, facts.settings.language);
    let (approver, owner) = (policy.is_approver(&event.sender), policy.owners.contains(&event.sender));
    let typed = match parsed {
        _ if !(approver || (policy.gives_notices && policy.hears(&event.sender))) => return None,
        Parsed::Mistyped(command) => {
            return owner.then(|| hint(words!(language, "did-you-mean", help = words!(language, command.help))));
        }
        Parsed::Command(typed) => typed,
    };
    let command = typed.command;
    let is_own = command.who == Who::Asker && facts.own_turn;
    Some(match command {
        // Anyone else can only ask the agent to go on, with their own rights.
        _ if command.name == "!retry" && policy.gives_notices && !owner && policy.hears(&event.sender) => {
            if facts.expired { Decision::Missed(GO_ON.into()) } else { Decision::Trigger(GO_ON.into()) }
        }
        _ if (command.in_order && !policy.has_operators) || !(command.is_basic || policy.gives_notices) => return None,
        _ if (is_own || (command.who == Who::Anyone && !approver)) && !facts.stale => Decision::Immediate(typed),
        _ if approver && !facts.proven => Decision::Unproven,
        _ if command.who == Who::Owner && !owner => hint(words!(language, "owners-only")),
        _ if !approver => hint(words!(language, "approvers-only")),
        _ if command.in_order => Decision::Ordered(typed),
        _ if command.opens_turn && facts.expired => Decision::Missed(typed.words),
        _ if command.opens_turn && (facts.stale || !facts.busy) => Decision::Trigger(typed.words),
        _ if facts.stale && command.who != Who::Anyone => hint(words!(language, "stale-command")),
        _ => Decision::Immediate(typed),
    })
}
