//! From a sender to a mailbox, and what the sender is told.

pub mod post;
pub mod receipts;
pub mod report;
pub mod script;
