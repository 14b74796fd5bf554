//! From a mailbox into its conversation.

pub mod inbound;
pub mod label;
pub mod news;
pub mod notices;
pub mod policy;
pub mod registration;
pub mod serve;
