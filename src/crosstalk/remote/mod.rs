//! Crosstalk between machines.

pub mod config;
pub mod gateway;
pub mod inbound;
pub mod outbound;
pub mod presence;
