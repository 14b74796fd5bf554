//! Room events, read leniently.

pub mod event;
pub mod message;
