//! A message file. The keys up to `text` are the original plugin's, which ignores the others.

use serde::{Deserialize, Serialize};

use super::identity::{MessageId, Ref};
use crate::files::FORMAT;
use crate::private;
use crate::rights::{Asker, Rights};
use crate::support::{Millis, now};

pub const MAX_TEXT: usize = 100_000;
pub const MAX_SUMMARY: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub id: MessageId,
    pub sent_at: Millis,
    pub from: Sender,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    pub text: String,
    /// The format's version. Only a sender that sets it reads receipts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parley: Option<u32>,
    /// Sent from a turn that a human opened, which resets the receiver's loop guard.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub human: bool,
    /// The room's message that the sender's turn goes back to. The receiver works under its rights.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asker: Option<Asker>,
    /// Set if the sender waits for an answer. It lists whoever waits for the sender in turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiting: Option<Vec<Ref>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<MessageId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<ReplyStatus>,
    /// Written by the receiver: the tool call that took this answer as its result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub taken_by: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReplyStatus {
    Progress,
    #[default]
    Done,
    Failed,
    Declined,
}

/// A conversation on another machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Route {
    pub machine: String,
    #[serde(rename = "ref")]
    pub reference: Ref,
}

impl Route {
    /// Its ref on this machine. Another machine cannot choose it, and so cannot pass for a local peer or a third one.
    pub fn alias(&self) -> Ref {
        Ref::of(&format!("{}@{}", self.reference, self.machine))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sender {
    /// The name that it was given first. Allowlists see only this one.
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub cwd: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uid: Option<i64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub script: bool,
    /// The way back, for mail from another machine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remote: Option<Route>,
}

impl Sender {
    /// A sender on this machine, as this OS user.
    pub fn local(name: String, reference: Ref, cwd: String) -> Self {
        Self { name, alias: None, reference, cwd, session_id: None, uid: private::uid(), script: false, remote: None }
    }

    /// The name that people and agents see.
    pub fn shown(&self) -> &str {
        self.alias.as_ref().unwrap_or(&self.name)
    }
}

impl Message {
    pub fn new(id: MessageId, from: Sender, text: String) -> Self {
        Self {
            id,
            sent_at: now(),
            from,
            summary: None,
            text,
            parley: Some(FORMAT),
            human: false,
            asker: None,
            waiting: None,
            reply_to: None,
            status: None,
            taken_by: None,
        }
    }

    /// Whether it is a reply that ends a wait.
    pub fn is_final(&self) -> bool {
        self.reply_to.is_some() && self.status != Some(ReplyStatus::Progress)
    }

    pub fn rights(&self) -> Rights {
        self.asker.as_ref().map_or(Rights::Full, |asker| asker.rights)
    }

    pub fn file_name(&self) -> String {
        format!("{}.json", self.id)
    }
}
