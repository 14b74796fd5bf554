//! What became of a message, written by its receiver for its sender. Only a receipt proves delivery.

use serde::{Deserialize, Serialize};

use super::identity::{MessageId, Ref};
use super::message::Sender;
use super::root::Root;
use crate::dsh::peers::StopRequest;
use crate::files;
use crate::rights::Asker;
use crate::support::Millis;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Delivered,
    /// Accepted, and waiting for the peer's turn to end.
    Busy,
    /// It has reached the machine of a conversation that is not running.
    Away,
    /// It opened a turn, which ended without the answer that was asked for.
    Unanswered,
    /// Held by the loop guard.
    LoopGuard,
    /// Held because DSH cannot wake the conversation.
    Asleep,
    NotAllowed,
    OtherUser,
    TooLong,
    MailboxFull,
    Removed,
    HostRefused,
    Closed,
    Expired,
    Deadlock,
    NotAnAnswer,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Delivered,
    Queued,
    Held,
    Refused,
}

impl Fate {
    pub fn status(self) -> Status {
        match self {
            Self::Delivered | Self::Unanswered => Status::Delivered,
            Self::Busy | Self::Away => Status::Queued,
            Self::LoopGuard | Self::Asleep => Status::Held,
            _ => Status::Refused,
        }
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Delivered | Self::Unanswered => "the peer's conversation has it",
            Self::Away => "the peer is not running; it gets the message if it returns before the message expires",
            Self::Deadlock => {
                "the peer is waiting for you, so waiting for it would stall you both; answer it first, or send without waitSeconds"
            }
            Self::NotAnAnswer => "a script takes only the answer that it waits for; set replyTo",
            Self::Busy => "the peer is busy and gets it at its next turn",
            Self::LoopGuard => "the peer has had too many peer-opened turns in a row, and waits for a human prompt",
            Self::Asleep => "the peer's DSH cannot wake the conversation at the moment",
            Self::NotAllowed => "the peer's allowlist does not include you",
            Self::OtherUser => "the peer runs as another OS user",
            Self::TooLong => "the message is too long for the peer",
            Self::MailboxFull => "the peer's mailbox is full",
            Self::Removed => "the peer's user removed it from the queue",
            Self::HostRefused => "the peer's DSH would not take it",
            Self::Closed => "the peer's conversation was archived or deleted",
            Self::Expired => "it expired before the peer could take it",
        }
    }
}

/// Its JSON is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub parley: u32,
    pub id: MessageId,
    /// The receiver's name.
    pub to: String,
    pub fate: Fate,
    /// Comes with the fate `delivered`, which is all that an older reader takes it for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub news: Option<News>,
    /// Comes with the fate `unanswered`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ending: Option<Box<Ending>>,
}

/// What the turn that an ask opened came to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    /// So that the asker's allowlist can judge the text as it would an answer.
    pub from: Sender,
    pub text: Option<String>,
    pub failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum News {
    /// The turn that the message opened waits for a person.
    Waits { asker: Box<Asker>, cwd: String, since: Millis },
    /// The loop guard holds the message.
    Held { asker: Box<Asker> },
    /// For the worker, from the room that it works for.
    Stop(StopRequest),
}

impl Receipt {
    /// Differs for each fate, so that a later one cannot vanish as the sender removes an earlier one.
    pub fn key(&self) -> String {
        match &self.news {
            Some(News::Waits { since, .. }) => format!("{}.waits-{since}", self.id),
            Some(News::Held { .. }) => format!("{}.held", self.id),
            _ => format!("{}.{:?}", self.id, self.fate),
        }
    }
}

pub fn file(root: &Root, sender: &Ref, receipt: &Receipt) -> std::io::Result<()> {
    let directory = root.receipts(sender);
    let path = directory.join(format!("{}.json", receipt.key()));
    files::within(&directory, || files::replace(&path, receipt))
}
