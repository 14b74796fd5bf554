//! Sending: store the message for its recipient, and say honestly what is known of it.

use std::io;
use std::time::Duration;

use serde::Serialize;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use super::address::{Recipient, Whereabouts};
use super::ask::Word;
use super::files::{FORMAT, Root};
use super::identity::MessageId;
use super::label;
use super::mailbox::Mailbox;
use super::message::{MAX_SUMMARY, MAX_TEXT, Message, ReplyStatus};
use super::receipt::{Fate, Status};
use super::spool::{self, Cargo};
use crate::private;

pub const RECEIPT_WAIT: Duration = Duration::from_secs(2);
pub const MAX_WAIT_SECONDS: u64 = 3600;

/// `Display` is what the sender reads. In each case nothing was sent.
#[derive(Debug, thiserror::Error)]
pub enum PostError {
    #[error("The message must have from 1 to {MAX_TEXT} characters, and its summary at most {MAX_SUMMARY}.")]
    Length,
    #[error("A message to another machine may take at most {} bytes. Send it in parts.", spool::MAX_MESSAGE_BYTES)]
    TooLargeForRemote,
    #[error("The message could not be stored, and was not sent: {0}")]
    Storage(#[from] io::Error),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub message_id: MessageId,
    pub to: String,
    pub status: Status,
    pub reason: &'static str,
    /// How the wait ended, if there was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<WaitOutcome>,
    /// Progress reports, then the answer if one came.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replies: Vec<Reply>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub awaiting_approval: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum WaitOutcome {
    Answered,
    /// The peer's turn ended with no answer.
    Unanswered,
    Timeout,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reply {
    pub status: ReplyStatus,
    pub text: String,
    /// The lines that would have headed it as a turn.
    pub heading: String,
}

impl Report {
    fn note(&mut self, word: Word) {
        match word {
            Word::Fate(fate) => {
                // Receipts are files, and may be read in any order.
                if self.status != Status::Delivered {
                    (self.status, self.reason) = (fate.status(), fate.reason());
                }
                if fate == Fate::Unanswered {
                    self.outcome.get_or_insert(WaitOutcome::Unanswered);
                }
            }
            Word::Reply(reply) => {
                (self.status, self.reason) = (Status::Delivered, Fate::Delivered.reason());
                if reply.is_final() {
                    self.outcome = Some(WaitOutcome::Answered);
                }
                self.replies.push(Reply {
                    status: reply.status.unwrap_or_default(),
                    heading: label::heading(&reply),
                    text: reply.text,
                });
            }
        }
    }
}

/// Stores `message`, then listens on `words`: briefly for its first receipt, or for `wait` for its answer.
/// `cancel` ends the listening, and what is known by then is still reported.
pub async fn send(
    root: &Root,
    recipient: &Recipient,
    message: &Message,
    mut words: mpsc::Receiver<Word>,
    wait: Option<Duration>,
    cancel: &CancellationToken,
) -> Result<Report, PostError> {
    let too_long = |text: &str, limit| text.chars().count() > limit;
    if message.text.trim().is_empty()
        || too_long(&message.text, MAX_TEXT)
        || too_long(message.summary.as_deref().unwrap_or_default(), MAX_SUMMARY)
    {
        return Err(PostError::Length);
    }
    let (reason, confirms) = match &recipient.whereabouts {
        Whereabouts::Absent => {
            ("the peer is not running; it gets the message if it returns before the message expires", false)
        }
        Whereabouts::Here(heartbeat) if heartbeat.parley < Some(FORMAT) => {
            ("the peer runs a plugin that sends no receipts, and its answer comes as a turn", false)
        }
        Whereabouts::Here(_) => ("the peer has not confirmed it yet", true),
        Whereabouts::Remote { carried: true, .. } => ("the peer's machine has not confirmed it yet", true),
        Whereabouts::Remote { .. } => {
            ("it waits on disk until the DSH that carries mail to other machines is connected", false)
        }
    };
    let mut report = Report {
        message_id: message.id.clone(),
        to: recipient.name.clone(),
        status: Status::Queued,
        reason,
        outcome: None,
        replies: Vec::new(),
        awaiting_approval: false,
    };
    if !store(root, recipient, message).await? {
        report.note(Word::Fate(Fate::MailboxFull));
        return Ok(report);
    }
    let cannot_answer = matches!(recipient.whereabouts, Whereabouts::Here(_)) && !confirms;
    let wait = wait.filter(|_| !cannot_answer);
    let deadline = Instant::now() + wait.unwrap_or(RECEIPT_WAIT);
    while (confirms || wait.is_some())
        && let Some(Ok(Some(word))) = cancel.run_until_cancelled(timeout_at(deadline, words.recv())).await
    {
        report.note(word);
        if wait.is_none() || report.outcome.is_some() || matches!(report.status, Status::Held | Status::Refused) {
            break;
        }
    }
    // What was given to us must be in the result, or it would be lost.
    words.close();
    while let Ok(word) = words.try_recv() {
        report.note(word);
    }
    if wait.is_some() && Instant::now() >= deadline {
        report.outcome.get_or_insert(WaitOutcome::Timeout);
    }
    report.awaiting_approval = report.outcome != Some(WaitOutcome::Answered) && recipient.awaits_approval(root);
    Ok(report)
}

/// Gives `false` if there is no room.
async fn store(root: &Root, recipient: &Recipient, message: &Message) -> Result<bool, PostError> {
    let mailbox = Mailbox::of(root, &recipient.reference);
    let directory = match &recipient.whereabouts {
        Whereabouts::Remote { .. }
            if serde_json::to_vec(message).map_or(0, |json| json.len()) > spool::MAX_MESSAGE_BYTES =>
        {
            return Err(PostError::TooLargeForRemote);
        }
        Whereabouts::Remote { .. } if spool::is_full(root) => return Ok(false),
        Whereabouts::Remote { route, .. } => {
            spool::put(root, route, Cargo::Mail { message: Box::new(message.clone()), name: recipient.name.clone() })?;
            &root.spool()
        }
        _ if mailbox.is_full() => return Ok(false),
        whereabouts => mailbox.put(message, matches!(whereabouts, Whereabouts::Here(_)))?,
    };
    private::flush_directory(directory).await;
    Ok(true)
}
