//! What we send, and when it may leave.

pub mod compose;
pub mod html;
pub mod scheduler;
pub mod spare;
pub mod split;
mod tables;
#[cfg(test)]
mod tests;
