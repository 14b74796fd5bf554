//! The running bridge's side of `dsh-parley status`, `doctor` and `post`. The two talk through files.

pub mod folder;
pub mod post;
pub mod rooms;
pub mod serve;
