//! Where a message that is handed to a conversation comes from.

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Chat,
    Peer { pending: Option<PendingAnswer> },
    Browser,
}

/// The answer that an ask still waits for.
#[derive(Clone, Debug, PartialEq)]
pub struct PendingAnswer {
    /// The ask's message ID.
    pub ask: String,
    /// The refs of the asker, and of whoever waits for it in turn.
    pub waiting: Vec<String>,
}
