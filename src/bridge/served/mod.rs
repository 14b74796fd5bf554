//! What is known of the served rooms and their chats, which all the folders above it share.

pub mod answered;
pub mod away;
pub mod changes;
pub mod chats;
pub mod guests;
pub mod hints;
pub mod limits;
pub mod membership;
pub mod open_requests;
pub mod order;
pub mod places;
pub mod posts;
pub mod quotes;
pub mod request;
pub mod room;
pub mod rooms;
pub mod spelling;
pub mod verdict;
pub mod verified;
