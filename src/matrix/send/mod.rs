//! What we send, and when it may leave.

pub mod compose;
pub mod scheduler;
