//! The `crosstalk` row: conversations on one machine message each other through files, with no daemon.
//!
//! A message travels `tools` → `post` → a file in the peer's `mailbox` → `watcher` → `conversation` (policy) → the
//! shared handoff. Its receipt travels back the same way.

pub mod config;
pub mod host;
pub mod tools;

pub(crate) mod address;
pub(crate) mod files;
pub(crate) mod identity;
pub(crate) mod known;
pub(crate) mod mailbox;
pub(crate) mod message;
pub(crate) mod post;
pub(crate) mod receipt;
pub(crate) mod registry;
pub(crate) mod script;
pub(crate) mod spool;
pub(crate) mod sweep;
pub(crate) mod watcher;

mod ask;
mod conversation;
mod delivery;
mod label;
mod policy;
mod service;

#[cfg(test)]
mod tests;

pub(crate) use identity::Ref;
pub use registry::Peer;
pub use service::Crosstalk;
