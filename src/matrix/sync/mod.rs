//! Following the homeserver.

pub mod filter;
pub mod first_cursor;
pub mod pages;
pub mod polling;
pub mod repair;
pub mod response;
pub mod typing;
