//! Tasks: a thread, a conversation, a copy of the repository and a branch. `crate::git` does what concerns git.

pub mod diff;
pub mod end;
pub mod places;
pub mod refusal;
pub mod reports;
pub mod start;
pub mod turns;
