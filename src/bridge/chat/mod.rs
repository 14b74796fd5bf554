//! One chat: a machine says what it does next, and a runner does that.

pub mod actions;
pub mod answer;
pub mod delivery;
pub mod early;
pub mod ending;
pub mod files;
pub mod joining;
pub mod machine;
pub mod missed;
mod notice;
pub mod outcome;
pub mod progress;
pub mod queue;
pub mod reply;
mod rounds;
pub mod runner;
pub mod typing;
pub mod waiting;
pub mod writing;
