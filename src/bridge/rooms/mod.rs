//! All rooms of the account: which are served, invitations and upgrades.

pub mod arrange;
pub mod confirm;
pub mod greeting;
pub mod guests;
pub mod lending;
pub mod membership;
pub mod server;
pub mod state;
pub mod upgrades;
pub mod verified;
