//! Sending: store the message for its recipient, and say honestly what is known of it.

use std::io;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use super::report::{Report, WaitOutcome};
use crate::crosstalk::ask::listeners::Update;
use crate::crosstalk::peers::address::{Location, Recipient};
use crate::crosstalk::store::mailbox::Mailbox;
use crate::crosstalk::store::message::{MAX_SUMMARY, MAX_TEXT, Message};
use crate::crosstalk::store::receipt::{Fate, Status};
use crate::crosstalk::store::root::Root;
use crate::crosstalk::store::spool::{self, Cargo};
use crate::files::FORMAT;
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
    #[error("A guest asked for this, and that peer runs a plugin which cannot limit what a guest's work may do.")]
    NoGate,
    #[error("The message could not be stored, and was not sent: {0}")]
    Storage(#[from] io::Error),
}

/// Stores `message`, then listens on `words`: briefly for its first receipt, or for `wait` for its answer.
/// `cancel` ends the listening, and what is known by then is still reported.
pub async fn send(
    root: &Root,
    recipient: &Recipient,
    message: &Message,
    mut words: mpsc::Receiver<Update>,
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
    if !message.rights().is_full()
        && matches!(&recipient.location, Location::Here(heartbeat) if !heartbeat.keeps_rights)
    {
        return Err(PostError::NoGate);
    }
    let (reason, confirms) = match &recipient.location {
        Location::Absent => (Fate::Away.reason(), false),
        Location::Here(heartbeat) if heartbeat.parley < Some(FORMAT) => {
            ("the peer runs a plugin that sends no receipts, and its answer comes as a turn", false)
        }
        Location::Here(_) => ("the peer has not confirmed it yet", true),
        Location::Remote { carried: true, .. } => ("the peer's machine has not confirmed it yet", true),
        Location::Remote { .. } => {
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
        final_text: None,
        failure: None,
    };
    if !store(root, recipient, message).await? {
        report.note(Update::Fate(Fate::MailboxFull));
        return Ok(report);
    }
    let cannot_answer = matches!(recipient.location, Location::Here(_)) && !confirms;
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
    let Location::Remote { route, .. } = &recipient.location else {
        let present = matches!(recipient.location, Location::Here(_));
        return Ok(Mailbox::of(root, &recipient.reference).accept(message, present).await?);
    };
    if serde_json::to_vec(message).map_or(0, |json| json.len()) > spool::MAX_MESSAGE_BYTES {
        return Err(PostError::TooLargeForRemote);
    }
    if spool::is_full(root) {
        return Ok(false);
    }
    spool::put(root, route, Cargo::Mail { message: Box::new(message.clone()), name: recipient.name.clone() })?;
    private::flush_directory(&root.spool()).await;
    Ok(true)
}
