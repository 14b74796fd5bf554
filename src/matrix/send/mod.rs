//! What we send, and when it may leave.

pub mod compose;
pub mod scheduler;
pub mod spare;
pub mod split;
