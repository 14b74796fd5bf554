//! What a turn leaves running, and for whom.

pub mod later;
pub mod notices;
pub mod pieces;
pub mod record;
pub mod stop;
pub mod takeover;
pub mod usage;
