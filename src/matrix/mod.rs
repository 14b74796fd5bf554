//! The `dsh-matrix` row: one room joined to one conversation.
//!
//! A room message travels `connection` → `intake` → `journal` → `courier` → the shared handoff.
//! An answer travels `tools` → `outbox` → `connection`.

pub mod host;
pub mod phone;
pub mod settings;
pub mod status;
pub mod tools;

pub(crate) mod address;
mod api;
mod bound;
mod bridge;
mod check;
mod compose;
pub(crate) mod connection;
mod courier;
mod crypto;
mod envelope;
pub(crate) mod event;
pub(crate) mod http;
mod intake;
mod journal;
pub(crate) mod outbox;
mod prompt;
mod quotes;
mod record;
pub(crate) mod room;
mod roster;
mod rules;
mod selection;
mod sign_in;

pub use bridge::Bridge;
pub(crate) use journal::inspect as inspect_journal;

/// Under the DSH home.
pub const STATE_DIRECTORY: &str = "dsh-matrix";
