//! `!away`: the conversations that belong to no chat get threads in an owner's room.

pub mod follow;
pub mod noting;
pub mod threads;
