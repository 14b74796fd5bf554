//! All rooms of the account: which are served, invitations and upgrades.

pub mod arrange;
pub mod greeting;
pub mod remote;
pub mod server;
pub mod upgrades;
