//! One chat: its task hands what waits to the conversation, and tells the room what came of it.

pub mod approvals;
pub mod binding;
pub mod command;
pub mod commands;
pub mod conversation;
pub mod delivery;
pub mod envelope;
pub mod in_room;
pub mod later;
pub mod main_choice;
pub mod main_hints;
pub mod open_requests;
pub mod outcome;
pub mod progress;
pub mod prompt;
pub mod registry;
pub mod reply;
pub mod request;
pub mod request_post;
pub mod short_envelope;
pub mod status;
pub mod steering;
pub mod stopping;
pub mod task;
pub mod typing;
pub mod waiting;
