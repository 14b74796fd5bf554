//! Crosstalk between machines, through one encrypted Matrix room.

pub mod carry;
pub mod config;
pub mod gateway;
pub mod inbound;
pub mod outbound;
pub mod presence;
pub mod reporter;
pub mod room;
