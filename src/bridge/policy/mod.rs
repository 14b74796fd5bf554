//! The settings and a room's state go in, and that room's [`room::Policy`] comes out.

pub mod edits;
pub mod forms;
pub mod resolve;
pub mod room;
pub mod settings;
pub mod warnings;
