//! Why a message was not taken as its sender meant it.

use std::fmt::Display;

pub const QUEUED: &str = "That will be done once the agent has finished with the messages before it.";
pub const TOO_MANY_CHATS: &str = "The agent has 10,000 chats, which is its limit, so it cannot answer in a new thread. Write in the room or in an older thread.";
pub const EDITED_COMMAND: &str = "An edit does not count as a command or an answer. Send it as a new message.";
pub const TOO_MANY_TURNS: &str =
    "A guest can ask 20 times an hour here. Until the hour is over, your messages get no answer.";
pub const MISSED_SOME: &str = "The agent could not fetch some earlier messages of this room from the homeserver. If one of yours gets no answer, send it again.";
pub const STALE: &str = "That command came while the bridge was away, and was ignored.";
pub const OWNERS_ONLY: &str = "Only an owner can use that command.";
pub const APPROVERS_ONLY: &str =
    "Only an owner or an approver can use that command. You can stop a turn that you asked for.";
pub const UNSIGNED: &str = "The agent has not read this, because it came from a session that you have not verified. Verify this session from another of yours or with your recovery key, and send it again.";
pub const RESET: &str = "The agent has not read this, because your identity was reset. If that was you, press Accept identity on the Parley card in DSH, and send it again.";
pub const UNPROVEN: &str = "That does not count: it must come from a session that you have verified, under the identity that the bridge knows.";
pub const AS_GUEST: &str = "Your message came from a session that the bridge cannot trust, so it counts as a guest's, and your answer would not count. Approve in DSH for now. Verify this session in your Matrix client, or accept your new identity on the Parley card in DSH.";
pub const UNCONFIRMED: &str = "You count as a guest here, because this room is new and not encrypted. Confirm it in your encrypted chat with the agent, or on the Parley card in DSH.";

pub fn waits_for_answer(how: &str) -> String {
    format!("Your message waits until this has its answer. {how}")
}

pub fn not_transcribed(why: impl Display) -> String {
    format!("That voice note was not transcribed: {why}. Please write it.")
}

pub fn unreadable(why: impl Display) -> String {
    format!("The agent could not read this message. {why}")
}

pub fn file_not_posted(name: &str, why: impl Display) -> String {
    format!("The file {name} was not posted: {why}.")
}
