//! Says what an event is. It is a pure function: `gather` finds the facts beforehand, and `intake` acts afterwards.

use super::facts::{Decision, Facts, hint};
use super::{addressing, answers};
use crate::bridge::chat::command::{self, Command, Immediate};
use crate::bridge::config::room::{Guests, RoomSettings};
use crate::bridge::status::ignored::IgnoredReason;
use crate::matrix::crypto::status::Doubt;
use crate::matrix::events::event::{Event, SCRIPT_POST};
use crate::matrix::events::message::Message;

const STALE: &str = "That command came while the bridge was away, and was ignored.";
const OWNERS_ONLY: &str = "Only an owner can use that command.";
const APPROVERS_ONLY: &str =
    "Only an owner or an approver can use that command. You can stop a turn that you asked for.";

pub fn decide(event: &Event, facts: Facts<'_>) -> Decision {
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
    if (settings.has_approvers() || settings.explains())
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
    let Some(message) = Message::of(event) else { return Decision::Hidden };
    let command = command::parse(&addressing::after_address(&message, facts.me));
    if command == Some(Command::Immediate(Immediate::Stop)) && facts.busy && !facts.stale {
        return Decision::Immediate(Immediate::Stop);
    }
    let answers = facts.target.map(|target| &*target.sender);
    let is_trigger = facts.continues || addressing::is_trigger(&message, answers, facts.me, facts.settings);
    Decision::Unverified { doubt, addressed: is_trigger || command.is_some() || !facts.open.is_empty() }
}

/// Why a message that was ignored, or taken as context, is no trigger.
pub fn why_no_turn(event: &Event, settings: &RoomSettings, expired: bool) -> Option<IgnoredReason> {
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
    let message = Message::of(event).filter(|message| message.is_text || message.file.is_some())?;
    let text = addressing::after_address(&message, facts.me);
    command::parse(&text)
        .and_then(|command| obey(event, facts, command))
        .or_else(|| answers::in_words(event, &message, &text, facts))
}

/// `None` if it is an ordinary message here. With no owners and `reply: tools`, the only commands are `!stop`,
/// `!status` and `!steer`.
fn obey(event: &Event, facts: Facts<'_>, command: Command) -> Option<Decision> {
    let (settings, owners) = (facts.settings, &facts.settings.owners);
    let approver = settings.is_approver(&event.sender);
    let command = match command {
        Command::Immediate(Immediate::StopAll | Immediate::StopWorker(_)) if !settings.explains() => {
            Command::Immediate(Immediate::Stop)
        }
        command => command,
    };
    Some(match command {
        _ if !(approver || (settings.explains() && settings.hears(&event.sender))) => return None,
        Command::Ordered(_) if owners.is_empty() => return None,
        Command::Immediate(Immediate::Help | Immediate::Peers) if !settings.explains() => return None,
        Command::Mistyped(name) => {
            owners.contains(&event.sender).then(|| hint(format!("Did you mean this? {}", command::usage(name))))?
        }
        Command::Immediate(Immediate::Stop) if facts.own_turn && !facts.stale => Decision::Immediate(Immediate::Stop),
        Command::Immediate(Immediate::Help) if !approver && !facts.stale => Decision::Immediate(Immediate::Help),
        _ if approver && !facts.proven => Decision::Unproven,
        Command::Ordered(_) if !owners.contains(&event.sender) => hint(OWNERS_ONLY),
        _ if !approver => hint(APPROVERS_ONLY),
        Command::Ordered(command) => Decision::Ordered(command),
        // With no turn to steer, its words open one.
        Command::Immediate(Immediate::Steer(words)) if facts.expired => Decision::Missed(words),
        Command::Immediate(Immediate::Steer(words)) if facts.stale || !facts.busy => Decision::Trigger(words),
        Command::Immediate(command) if facts.stale && command != Immediate::Help => hint(STALE),
        Command::Immediate(command) => Decision::Immediate(command),
    })
}
