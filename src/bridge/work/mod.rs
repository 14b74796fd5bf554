//! What a turn leaves running, and for whom.

pub mod cap;
pub mod later;
pub mod notices;
pub mod pieces;
pub mod record;
pub mod stalls;
pub mod stop;
pub mod takeover;
pub mod usage;
