//! Who is here, and under which name.

pub mod address;
pub mod known;
pub mod machines;
pub mod registry;
pub mod resting;
pub mod sweep;
