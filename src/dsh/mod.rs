//! What we ask of DSH, and what we know of its conversations. Both rows use it.

mod askers;
pub mod blocks;
pub mod control;
pub mod conversations;
pub mod failure;
pub mod gate;
pub mod handoff;
pub mod host;
pub mod origin;
pub mod peers;
pub mod said;
pub mod tool;
pub mod tracker;
pub mod turn;
pub mod work;
pub mod workers;

pub mod reasoning;
#[cfg(test)]
pub mod tests;
