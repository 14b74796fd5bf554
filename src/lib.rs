//! The native core of dsh-parley. `docs/architecture.md` is the map.

#![cfg_attr(test, allow(clippy::unwrap_used))]

pub mod binding;

mod backoff;
mod cli;
mod config;
mod crosstalk;
mod handoff;
mod host;
mod matrix;
mod private;
mod remote;
mod support;
mod text;
mod tool;

#[cfg(test)]
mod formats;
#[cfg(test)]
mod testing;
