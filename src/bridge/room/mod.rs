//! One room: its task reads events from its cursor, decides what each is, and stores it for its chat.

pub mod addressing;
pub mod decision;
pub mod intake;
pub mod open;
pub mod quotes;
pub mod reader;
pub mod served;
pub mod stream;
pub mod task;

#[cfg(test)]
pub mod tests;
