//! The `crosstalk` row: conversations on one machine message each other through files, with no daemon.
//!
//! A message travels `tools` → `post` → a file in the peer's `mailbox` → `watcher` → `conversation` (policy) → the
//! shared handoff. Its receipt travels back the same way.

pub mod config;
pub mod host;
pub mod tools;

mod conversation;
mod delivery;
mod files;
mod identity;
mod known;
mod label;
mod mailbox;
mod message;
mod policy;
mod post;
mod receipt;
mod registry;
mod service;
mod sweep;
mod watcher;

#[cfg(test)]
mod tests;

pub use registry::Peer;
pub use service::Crosstalk;
