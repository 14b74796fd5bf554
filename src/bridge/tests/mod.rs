//! The whole bridge between a fake homeserver and a fake DSH, on a clock that the test moves.

mod dsh;
mod homeserver;
mod parts;
mod promises;
mod rules;
mod simulation;
mod world;
