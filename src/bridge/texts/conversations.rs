//! Why a chat has another conversation.

pub const ARCHIVED: &str = "The conversation was archived, so a new one starts here.";
pub const DELETED: &str = "The conversation was deleted, so a new one starts here.";
pub const MOVED: &str = "The workspace has changed, so the conversation has too.";
pub const NOT_PRIVATE: &str =
    "This room is no longer private, so a fresh conversation starts here. The earlier one stays in DSH.";
pub const NOT_MAIN: &str = "This is no longer the main room, so it has a conversation of its own again.";
pub const LATE_GUEST: &str =
    "The conversation holds messages that a member who came later cannot read, so a fresh one starts here.";
pub const SHARE: &str = " An owner can send !resume share to go back to it and share it with everyone here.";
