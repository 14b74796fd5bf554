//! The `crosstalk` row: conversations on one machine message each other through files, with no daemon.
//!
//! A message travels `tools` → `send` → a file in `store` → `receive` → the shared handoff. Its receipt travels back
//! the same way. `row` starts it all.

pub mod ask;
pub mod config;
pub mod conversation;
pub mod host;
pub mod peers;
pub mod receive;
pub mod remote;
pub mod row;
pub mod saved;
pub mod send;
pub mod service;
pub mod store;
pub mod tools;

#[cfg(test)]
pub mod tests;
