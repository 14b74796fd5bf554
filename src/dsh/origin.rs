//! Where a message that is handed to a conversation comes from.

use ruma::OwnedEventId;

use crate::ids::ChatId;

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Chat(FromChat),
    /// `answers` names the work of ours that the mail may report on, the most exact first.
    Peer {
        pending: Option<PendingAnswer>,
        answers: Vec<String>,
    },
    Script,
    Browser,
}

/// The last trigger of an envelope.
#[derive(Clone, Debug, PartialEq)]
pub struct FromChat {
    pub chat: ChatId,
    pub event_id: OwnedEventId,
    pub thread: Option<OwnedEventId>,
}

/// The answer that an ask still waits for.
#[derive(Clone, Debug, PartialEq)]
pub struct PendingAnswer {
    /// The ask's message ID.
    pub ask: String,
    /// The refs of the asker, and of whoever waits for it in turn.
    pub waiting: Vec<String>,
}
