//! Messages that wait for an answer.

pub mod answers;
pub mod ending;
pub mod listeners;
pub mod pending;
