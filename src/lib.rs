//! The native core of dsh-parley. `docs/architecture.md` is the map.

#![cfg_attr(test, allow(clippy::unwrap_used))]

pub mod binding;
pub mod crosstalk;
pub mod handoff;
pub mod host;
pub mod matrix;

mod cli;
mod config;
mod private;
mod remote;
mod support;
mod text;
mod tool;
