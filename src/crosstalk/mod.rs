//! The `crosstalk` row: conversations on one machine message each other through files, with no daemon.
//!
//! A message travels `tools` → `post` → a file in the peer's `mailbox` → `watcher` → `delivery` → the shared
//! handoff. Its receipt travels back the same way.

pub mod address;
pub mod config;
pub mod files;
pub mod host;
pub mod identity;
pub mod known;
pub mod machines;
pub mod mailbox;
pub mod message;
pub mod post;
pub mod receipt;
pub mod registry;
pub mod report;
pub mod root;
pub mod script;
pub mod spool;
pub mod tools;
pub mod watcher;

mod ask;
mod conversation;
mod debt;
mod delivery;
mod label;
mod policy;
mod service;
mod sweep;

#[cfg(test)]
mod tests;

pub use identity::Ref;
pub use registry::Peer;
pub use service::Crosstalk;
