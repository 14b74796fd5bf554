//! The native core of dsh-parley. `docs/architecture.md` is the map.

#![cfg_attr(test, allow(clippy::unwrap_used))]

pub mod audience;
pub mod binding;

mod backoff;
mod bridge;
mod cli;
mod config;
mod crosstalk;
mod dsh;
mod files;
mod git;
mod ids;
mod journal;
mod markdown;
mod matrix;
mod private;
mod rights;
mod support;
mod tasks;
mod text;
mod watcher;

#[cfg(test)]
mod formats;
#[cfg(test)]
mod testing;
