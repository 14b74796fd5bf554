//! Room events, read leniently.

pub mod event;
pub mod links;
pub mod message;
pub mod poll;
