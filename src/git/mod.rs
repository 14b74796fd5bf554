//! Git for tasks. An agent can write the config, hooks and attributes of a repository that it works in, and we run git
//! outside its sandbox. So files are read and written only through `scratch`, a repository of our own that shares the
//! other's objects and none of its config. `repository` reads and moves the other's refs, and does nothing else there.
//!
//! Every function blocks.

pub mod changes;
pub mod copy;
pub mod ending;
pub mod error;
pub mod repository;
mod run;
mod scratch;

#[cfg(test)]
pub mod tests;
