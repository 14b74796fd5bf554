//! The answers to commands.

use std::fmt::Display;
use std::time::Duration;

pub const NO_LONGER_OWNER: &str = "That command was not run, since its sender is no longer an owner.";
pub const NO_COMMAND: &str = "That is no command.";
pub const NO_TURN: &str = "No turn is running.";
pub const STOPPED: &str = "Stopped.";
pub const NOT_STOPPED: &str = "DSH did not stop the turn.";
pub const NO_SUCH_WORK: &str = "No worker of that name is working for this room, so nothing was stopped. !status lists what is, and !stop alone stops the agent.";
pub const DROPPED: &str = "An owner has stopped everything. The messages that waited here get no answer.";
pub const STEERED: &str = "The agent reads that at its next step.";
pub const NOT_STEERED: &str = "DSH did not take that.";
pub const NO_NAMES: &str = "Crosstalk is off, so conversations have no names.";
pub const NOTHING_TO_COMPACT: &str = "There is nothing to compact yet.";
pub const NOT_COMPACTED: &str = "DSH did not compact the conversation. Its terminal shows why.";
pub const NO_CONVERSATION: &str = "This room has no conversation yet. Send !new first.";
pub const SEVERAL_MODELS: &str = "Several providers have that model.";
pub const NO_SUCH_MODEL: &str = "No model has that name.";
pub const DEFAULT_MODEL: &str = "The model is DSH's default.";
pub const CHOOSE_MODEL: &str = "Send !model and one of these:";
pub const MODEL_NOT_CHOSEN: &str = "DSH did not switch to that model. Its terminal shows why.";
pub const FRESH: &str = "Started a fresh conversation.";
pub const NAME_A_WORKSPACE: &str = "Send !use and a workspace's name.";
pub const NO_SUCH_WORKSPACE: &str = "No workspace has that name.";
pub const SEVERAL_WORKSPACES: &str = "Several workspaces have that name. Give its path.";
pub const NO_EARLIER: &str = "There is no earlier conversation here.";
pub const EARLIER_IS_PRIVATE: &str = "The earlier conversation is a private one, so it cannot be shared here.";
pub const EARLIER_IS_GONE: &str = "The earlier conversation was archived or deleted.";
pub const SHARED: &str = "Back in the earlier conversation. Everyone who is here now can ask about all of it.";
pub const NOTHING_TO_RESUME: &str = "This workspace has no conversation to resume.";
pub const THIS_ROOMS: &str = "this room's";
pub const LIST_FIRST: &str = "Send !sessions, and then !resume and a number from that list.";
pub const NOT_RESUMABLE: &str = "That conversation can no longer be resumed here. Send !sessions again.";

pub fn did_you_mean(help: &str) -> String {
    format!("Did you mean this? {help}")
}

pub fn failed(cause: impl Display) -> String {
    format!("That did not work: {cause}.")
}

pub fn stopped(name: &str) -> String {
    format!("Stopped {name}.")
}

pub fn not_stopped(name: &str) -> String {
    format!("DSH did not stop {name}.")
}

pub fn asked_to_stop(name: &str) -> String {
    format!("Asked {name} to stop what it does for this room.")
}

pub fn stopped_all(pieces: usize, turns: usize, dropped: usize, failed: bool) -> String {
    let rest = if failed { " Some of it could not be stopped; see DSH." } else { "" };
    format!(
        "Stopped all that the rooms had begun. Jobs, goals and schedules: {pieces}. Turns: {turns}. Messages dropped: {dropped}.{rest}"
    )
}

pub fn called(name: &str) -> String {
    format!("This conversation is called {name}.")
}

pub fn model_is(model: &str) -> String {
    format!("The model is {model}.")
}

pub fn now_uses(model: &str) -> String {
    format!("This conversation now uses {model}.")
}

pub fn already_in(workspace: &str) -> String {
    format!("Already working in {workspace}.")
}

pub fn now_in(workspace: &str, is_back: bool) -> String {
    let how = if is_back { "back in the last conversation there" } else { "in a fresh conversation" };
    format!("Now working in {workspace}, {how}.")
}

/// In the largest of days, hours and minutes.
pub fn ago(minutes: u64) -> String {
    match [1440, 60, 1].into_iter().find(|unit| minutes >= *unit) {
        Some(unit) => format!("{} ago", humantime::format_duration(Duration::from_secs(minutes / unit * unit * 60))),
        None => "just now".into(),
    }
}

pub fn how_to_resume(unlisted: usize) -> String {
    let rest = if unlisted > 0 { format!("{unlisted} older ones are in DSH. ") } else { String::new() };
    format!("{rest}Send !resume and a number to continue one here.")
}

pub fn continuing(title: &str) -> String {
    format!("Continuing “{title}”.")
}
