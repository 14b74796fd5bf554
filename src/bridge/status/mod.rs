//! What the bridge says of itself.

pub mod codes;
pub mod fault;
pub mod ignored;
pub mod report;
