//! What a sender is told of its message. Its JSON is the result of `send_message` and of `dsh-parley send`.

use serde::Serialize;

use crate::crosstalk::ask::listeners::Update;
use crate::crosstalk::receive::label;
use crate::crosstalk::store::identity::MessageId;
use crate::crosstalk::store::message::ReplyStatus;
use crate::crosstalk::store::receipt::{Fate, Status};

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
    /// With the outcome `unanswered`: what the peer said at the end of its turn, and why that turn failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub final_text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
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
    pub fn note(&mut self, word: Update) {
        match word {
            Update::Fate(fate) => {
                // Receipts are files, and may be read in any order.
                if self.status != Status::Delivered {
                    (self.status, self.reason) = (fate.status(), fate.reason());
                }
                if fate == Fate::Unanswered {
                    self.outcome.get_or_insert(WaitOutcome::Unanswered);
                }
            }
            Update::Ending(ending) => {
                self.note(Update::Fate(Fate::Unanswered));
                if self.outcome == Some(WaitOutcome::Unanswered) {
                    (self.final_text, self.failure) = (ending.text, ending.failure);
                }
            }
            Update::Reply(reply) => {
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
