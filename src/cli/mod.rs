//! The `dsh-parley` command.

pub mod command;
pub mod doctor;
pub mod output;
