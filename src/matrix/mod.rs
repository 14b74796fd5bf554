//! The `dsh-matrix` row: one room joined to one conversation.
//!
//! A room message travels `connection` → `intake` → `journal` → `courier` → the shared handoff.
//! An answer travels `tools` → `outbox` → `connection`.

pub mod address;
pub mod api;
pub mod connection;
pub mod credentials;
pub mod event;
pub mod host;
pub mod journal;
pub mod outbox;
pub mod phone;
pub mod room;
pub mod settings;
pub mod status;
pub mod tools;
pub mod users;

mod bound;
mod bridge;
mod check;
mod compose;
mod courier;
mod crypto;
mod envelope;
mod intake;
mod prompt;
mod quotes;
mod record;
mod roster;
mod rules;
mod selection;

pub use bridge::Bridge;

/// Under the DSH home.
pub const STATE_DIRECTORY: &str = "dsh-matrix";
