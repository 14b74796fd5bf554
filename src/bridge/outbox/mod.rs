//! Sends events to one room once each and in order.

pub mod queue;
pub mod retry;

#[cfg(test)]
pub mod tests;
