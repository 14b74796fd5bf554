//! Signing in.

pub mod login;
pub mod oauth;
pub mod session;
pub mod tokens;
