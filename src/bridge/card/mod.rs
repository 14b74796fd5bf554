//! What the settings card asks of the bridge.

pub mod browser;
pub mod check;
pub mod connection;
pub mod forms;
pub mod keys;
pub mod overview;
pub mod readiness;
pub mod result;
pub mod rooms;
pub mod set_up;
pub mod trial;
