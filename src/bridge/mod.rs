//! The `dsh-matrix` row: rooms, each joined to its own conversation.
//!
//! A message travels `matrix` → `room` → the journal → `chat` → the shared handoff. An answer travels `chat` or `tools` →
//! `outbox` → `matrix`. `supervisor` keeps the account connected, and `rooms` says which rooms are served.

pub mod account;
pub mod calls;
pub mod card;
pub mod chat;
pub mod commands;
pub mod context;
pub mod conversation;
pub mod credentials;
pub mod decisions;
pub mod desk;
pub mod erase;
pub mod error;
pub mod events;
pub mod host;
pub mod open_room;
pub mod outbox;
pub mod policy;
pub mod recovery_keys;
pub mod room;
pub mod rooms;
pub mod said;
pub mod saves;
pub mod scripts;
pub mod served;
pub mod sign_in;
pub mod status;
pub mod supervisor;
pub mod tasks;
pub mod texts;
pub mod tools;
pub mod work;

#[cfg(test)]
mod tests;
