//! `list_agents` and `send_message`, laid over DSH's stock tools of the same names. Whatever is not about peers
//! goes to the stock tool unchanged.

pub mod call;
pub mod dispatch;
pub mod render;
pub mod send;
pub mod specs;
