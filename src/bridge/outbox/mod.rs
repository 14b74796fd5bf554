//! Sends events to one room once each and in order.

pub mod queue;
pub mod retry;
pub mod upload;

pub mod no_file;
#[cfg(test)]
pub mod tests;
