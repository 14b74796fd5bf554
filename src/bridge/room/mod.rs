//! One room: its task reads events from its cursor, decides what each is, and stores it for its chat.

pub mod actions;
pub mod addressing;
pub mod anchor;
pub mod answers;
pub mod beginning;
pub mod cursor;
pub mod decision;
pub mod decoder;
pub mod facts;
pub mod gap;
pub mod gather;
pub mod holes;
pub mod intake;
pub mod late;
pub mod parts;
pub mod patience;
pub mod reader;
pub mod reading;
pub mod stream;
pub mod task;
pub mod unreadable;
pub mod voice;

#[cfg(test)]
pub mod tests;
