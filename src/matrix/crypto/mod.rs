//! End-to-end encryption for one device, by matrix-sdk's `OlmMachine` and its SQLite store. This module carries the
//! machine's requests and asks it questions; it holds no cryptography.

pub mod attachment;
pub mod backup;
pub mod claims;
pub mod devices;
pub mod identity;
pub mod late_keys;
pub mod lists;
pub mod machine;
pub mod owed;
pub mod proof;
pub mod queue;
pub mod requests;
pub mod rollback;
pub mod rooms;
pub mod secrets;
pub mod sessions;
pub mod shared;
pub mod status;
pub mod store;
pub mod troubles;
pub mod withhold;
