//! The Matrix tools of a chat's conversation.

pub mod attachment;
pub mod call;
pub mod dispatch;
pub mod history;
pub mod media;
pub mod send;
mod task;
