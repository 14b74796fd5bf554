//! All that the bridge itself says in a room.

pub mod commands;
pub mod conversations;
pub mod decisions;
pub mod help;
pub mod messages;
pub mod progress;
pub mod status;
pub mod turns;
pub mod work;
