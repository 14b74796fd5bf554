//! The settings.

pub mod edits;
pub mod room;
pub mod settings;
pub mod warnings;
