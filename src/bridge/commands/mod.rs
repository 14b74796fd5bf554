//! The commands. `table` lists them, and `run` runs one.

pub mod away;
pub mod call;
pub mod conversations;
pub mod help;
pub mod lists;
pub mod of_dsh;
pub mod overview;
pub mod peers;
pub mod retry;
pub mod run;
pub mod status;
pub mod steering;
pub mod stopping;
pub mod table;
pub mod tasks;
