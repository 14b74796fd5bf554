//! The crosstalk directory: its layout, its files and their formats.

pub mod identity;
pub mod mailbox;
pub mod message;
pub mod receipt;
pub mod root;
pub mod spool;
