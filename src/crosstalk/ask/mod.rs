//! Messages that wait for an answer.

pub mod answers;
pub mod listeners;
pub mod pending;
