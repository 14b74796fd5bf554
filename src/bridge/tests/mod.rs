//! The whole bridge between a fake homeserver and a fake DSH, on a clock that the test moves.

mod dsh;
mod homeserver;
mod host;
mod limits;
mod paging;
mod parts;
mod promises;
mod reading;
mod rules;
mod sending;
mod simulation;
mod steering;
mod tasks;
mod unattended;
mod world;
