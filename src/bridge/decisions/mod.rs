//! What a person is asked to decide.

pub mod approvals;
pub mod confirm;
pub mod place;
pub mod polls;
pub mod post;
pub mod posting;
pub mod unverified;
