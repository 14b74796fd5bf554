//! A Matrix client for one device. It knows nothing of DSH or of the journal. `client` holds it together.

pub mod address;
pub mod api;
pub mod auth;
pub mod client;
pub mod crypto;
pub mod encryption;
pub mod error;
pub mod events;
pub mod files;
pub mod http;
pub mod room;
pub mod send;
pub mod sync;
pub mod trust;
pub mod users;
pub mod verification;
