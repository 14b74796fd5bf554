//! The settings.

pub mod room;
pub mod settings;
