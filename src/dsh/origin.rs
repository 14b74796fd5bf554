//! Where a message that is handed to a conversation comes from.

use crate::ids::ChatId;

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Chat(ChatId),
    Peer {
        /// The sender's name and ref.
        addresses: [String; 2],
        pending: Option<PendingAnswer>,
        /// The work of ours that the mail may report on, the most exact first. An ask reports on none.
        answers: Vec<String>,
        /// It is a script that waits for the answer.
        is_script: bool,
    },
    Script,
    Browser,
}

impl Origin {
    pub fn is_script(&self) -> bool {
        matches!(self, Self::Script | Self::Peer { is_script: true, .. })
    }
}

/// The answer that an ask still waits for.
#[derive(Clone, Debug, PartialEq)]
pub struct PendingAnswer {
    /// The ask's message ID.
    pub ask: String,
    /// The refs of the asker, and of whoever waits for it in turn.
    pub waiting: Vec<String>,
}
