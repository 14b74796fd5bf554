//! HTTP to a homeserver, with a bound on every wait and every body.

pub mod client;
pub mod request;
pub mod server;
