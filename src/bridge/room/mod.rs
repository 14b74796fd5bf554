//! One room: its task reads events from its cursor, decides what each is, and stores it for its chat.

pub mod actions;
pub mod addressing;
pub mod anchor;
pub mod answers;
pub mod decision;
pub mod facts;
pub mod gather;
pub mod intake;
pub mod limits;
pub mod open;
pub mod quotes;
pub mod reader;
pub mod served;
pub mod stream;
pub mod task;
pub mod unreadable;
pub mod voice;

#[cfg(test)]
pub mod tests;
