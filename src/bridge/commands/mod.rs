//! The commands. `table` lists them, and `run` runs one.

pub mod call;
pub mod conversations;
pub mod run;
pub mod status;
pub mod steering;
pub mod stopping;
pub mod table;
