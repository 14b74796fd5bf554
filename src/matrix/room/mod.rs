//! A room's state.

pub mod roster;
pub mod state;
pub mod visibility;
