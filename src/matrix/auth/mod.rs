//! Signing in.

pub mod login;
pub mod session;
