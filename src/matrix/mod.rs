//! The `dsh-matrix` row: one room joined to one conversation.
//!
//! A room message travels `connection` → `intake` → `journal` → `courier` → the shared handoff.
//! An answer travels `tools` → `outbox` → `connection`.

pub mod host;
pub mod phone;
pub mod settings;
pub mod status;
pub mod tools;

mod address;
mod api;
mod bound;
mod bridge;
mod check;
mod compose;
mod connection;
mod courier;
mod crypto;
mod envelope;
mod event;
mod http;
mod intake;
mod journal;
mod outbox;
mod prompt;
mod quotes;
mod record;
mod room;
mod roster;
mod rules;
mod selection;
mod sign_in;

pub use bridge::Bridge;
