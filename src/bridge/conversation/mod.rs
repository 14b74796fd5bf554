//! A chat's conversation: which one it is, who may hear it, and what it is told.

pub mod audience;
pub mod binding;
pub mod choice;
pub mod clock;
pub mod deleted;
pub mod desk;
pub mod envelope;
pub mod naming;
pub mod notes;
pub mod permissions;
pub mod prompt;
pub mod short_envelope;
pub mod specs;
pub mod taken;
