//! The napi exports. They convert and delegate, and decide nothing.

pub mod call;
pub mod cancellation;
pub mod cli;
pub mod conversations;
mod convert;
pub mod crosstalk;
mod log;
pub mod matrix;
mod worker;
