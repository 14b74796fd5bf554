//! Sending: find the peer, store the message in its mailbox, and say honestly what is known of it.

use std::io;
use std::time::Duration;

use serde::Serialize;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::files::{FORMAT, Root};
use super::identity::{MessageId, Ref};
use super::known::{self, Known};
use super::mailbox::Mailbox;
use super::message::Message;
use super::receipt::{Fate, Status};
use super::registry::{self, Heartbeat};
use crate::support::Millis;
use crate::{private, text};

pub const RECEIPT_WAIT: Duration = Duration::from_secs(2);
const MAX_LISTED_NAMES: usize = 50;

/// `Display` is what the sender reads.
#[derive(Debug, thiserror::Error)]
pub enum PostError {
    #[error("No session is called \"{address}\". Live sessions: {live}.")]
    Unknown { address: String, live: String },
    #[error("Several live sessions are called \"{address}\". Address one by its ref: {refs}.")]
    Ambiguous { address: String, refs: String },
    #[error("\"{0}\" is this conversation's own address.")]
    Own(String),
    #[error("The message could not be stored, and was not sent: {0}")]
    Storage(#[from] io::Error),
}

pub struct Recipient {
    pub name: String,
    pub reference: Ref,
    /// `None` while it is not running.
    pub heartbeat: Option<Heartbeat>,
}

impl From<Heartbeat> for Recipient {
    fn from(heartbeat: Heartbeat) -> Self {
        Self { name: heartbeat.peer().name, reference: heartbeat.reference.clone(), heartbeat: Some(heartbeat) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub message_id: MessageId,
    pub to: String,
    pub status: Status,
    pub reason: &'static str,
}

/// Finds a peer by name or ref. One of ours that is running costs two reads, however many peers there are.
pub fn resolve(root: &Root, stale_after: Millis, address: &str, sender: &Ref) -> Result<Recipient, PostError> {
    let reference = Ref::parse(address).or_else(|| known::holder(root, address));
    if reference.as_ref() == Some(sender) {
        return Err(PostError::Own(address.to_owned()));
    }
    let heartbeat = reference.as_ref().and_then(|reference| registry::read(root, reference));
    if let Some(heartbeat) = heartbeat.filter(|heartbeat| heartbeat.is_fresh(stale_after)) {
        return Ok(heartbeat.into());
    }
    let mut live = registry::live(root, stale_after);
    live.retain(|heartbeat| heartbeat.reference != *sender);
    let named: Vec<&Heartbeat> = live.iter().filter(|heartbeat| heartbeat.name == address).collect();
    let absent = reference.and_then(|reference| Known { root, reference: &reference }.identity());
    let address = text::line(address, 128);
    match (&named[..], absent) {
        ([only], _) => Ok((*only).clone().into()),
        ([], Some(known)) => Ok(Recipient { name: known.name, reference: known.reference, heartbeat: None }),
        ([], None) => {
            Err(PostError::Unknown { address, live: listing(live.iter().map(|heartbeat| heartbeat.peer().name)) })
        }
        _ => Err(PostError::Ambiguous {
            address,
            refs: listing(named.iter().map(|heartbeat| heartbeat.reference.to_string())),
        }),
    }
}

fn listing(names: impl Iterator<Item = String>) -> String {
    let names: Vec<String> = names.collect();
    match names.split_at_checked(MAX_LISTED_NAMES) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ if names.is_empty() => "none".to_owned(),
        _ => names.join(", "),
    }
}

/// Stores `message` for `recipient`, and waits briefly for its first receipt on `receipts`.
pub async fn send(
    root: &Root,
    recipient: &Recipient,
    message: &Message,
    receipts: &mut mpsc::Receiver<Fate>,
) -> Result<Report, PostError> {
    let report = |status, reason| Report { message_id: message.id.clone(), to: recipient.name.clone(), status, reason };
    let reported = |fate: Fate| report(fate.status(), fate.reason());
    let mailbox = Mailbox::of(root, &recipient.reference);
    if mailbox.is_full() {
        return Ok(reported(Fate::MailboxFull));
    }
    private::flush_directory(mailbox.put(message, recipient.heartbeat.is_some())?).await;
    Ok(match recipient.heartbeat.as_ref().map(|heartbeat| heartbeat.parley >= Some(FORMAT)) {
        None => report(
            Status::Queued,
            "the peer is not running; it gets the message if it returns before the message expires",
        ),
        Some(false) => report(Status::Queued, "the peer runs a plugin that sends no receipts"),
        Some(true) => match timeout(RECEIPT_WAIT, receipts.recv()).await {
            Ok(Some(fate)) => reported(fate),
            _ => report(Status::Queued, "the peer has not confirmed it yet"),
        },
    })
}
