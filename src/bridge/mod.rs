//! The `dsh-matrix` row: rooms, each joined to its own conversation.
//!
//! A message travels `matrix` → `room` → the journal → `chat` → the shared handoff. An answer travels `tools` or `chat` →
//! `outbox` → `matrix`. `supervisor` keeps the account connected, and `rooms` says which rooms are served.

pub mod account;
pub mod calls;
pub mod card;
pub mod chat;
pub mod config;
pub mod context;
pub mod credentials;
pub mod erase;
pub mod error;
pub mod host;
pub mod outbox;
pub mod recovery_keys;
pub mod room;
pub mod rooms;
pub mod saves;
pub mod scripts;
pub mod sign_in;
pub mod status;
pub mod supervisor;
pub mod tools;
