//! The bridge's durable state: one SQLite file. `store` opens it, `migrations` has its schema, and each table has a file.

pub mod account;
pub mod chat;
pub mod conversation;
pub mod counter;
pub mod database;
pub mod error;
mod flush_time;
pub mod in_flight;
pub mod inbox;
pub mod meta;
pub mod migrations;
pub mod outbox;
pub mod record;
pub mod relayed;
pub mod reply_due;
pub mod room;
pub mod seen;
pub mod set_aside;
pub mod store;
pub mod tables;
pub mod task;
pub mod undecrypted;
mod upgrade;
pub mod usage;
pub mod work;

#[cfg(test)]
pub mod power;
#[cfg(test)]
pub mod tests;
