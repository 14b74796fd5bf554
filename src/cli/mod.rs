//! The `dsh-parley` command.

pub mod command;
pub mod doctor;
pub mod findings;
pub mod host;
pub mod input;
pub mod output;
pub mod post;
pub mod send;
pub mod status;
