//! A message file. The keys up to `text` are the original plugin's, which ignores the others.

use serde::{Deserialize, Serialize};

use super::identity::{MessageId, Ref};
use crate::support::Millis;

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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sender {
    pub name: String,
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub cwd: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uid: Option<i64>,
}

impl Message {
    pub fn file_name(&self) -> String {
        format!("{}.json", self.id)
    }
}
