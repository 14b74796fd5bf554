//! `send_message` to one peer or several.

use std::collections::HashSet;
use std::time::Duration;

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::call::{Answer, Call, ToolError, delegate};
use super::specs::Stock;
use crate::crosstalk::ask::listeners::Wait;
use crate::crosstalk::ask::pending;
use crate::crosstalk::peers::address::{self, AddressError, Recipient};
use crate::crosstalk::send::post::{self, MAX_WAIT_SECONDS};
use crate::crosstalk::send::report::Report;
use crate::crosstalk::service::Crosstalk;
use crate::crosstalk::store::identity::{MessageId, Ref};
use crate::crosstalk::store::message::{Message, ReplyStatus};
use crate::crosstalk::store::receipt::Status;
use crate::text;

/// How long a send waits for its own conversation to be registered.
const REGISTRATION_WAIT: Duration = Duration::from_secs(5);
const MAX_RECIPIENTS: usize = 32;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Arguments {
    to: Addressees,
    message: String,
    summary: Option<String>,
    wait_seconds: Option<u64>,
    reply_to: Option<MessageId>,
    status: Option<ReplyStatus>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "to must be a name or a list of names")]
enum Addressees {
    One(String),
    Several(Vec<String>),
}

impl Crosstalk {
    pub(super) async fn send(&self, arguments: Arguments, call: &Call<'_>) -> Result<Answer, ToolError> {
        let invalid = |problem: String| Err(ToolError::Arguments(problem));
        if arguments.wait_seconds > Some(MAX_WAIT_SECONDS) {
            return invalid(format!("waitSeconds may be at most {MAX_WAIT_SECONDS}"));
        }
        if arguments.status.is_some() && arguments.reply_to.is_none() {
            return invalid("status needs replyTo".into());
        }
        let resolve = |to: &str| address::resolve(&self.root, self.config.stale_after, to, &Ref::of(call.session_id));
        let value = match &arguments.to {
            Addressees::One(to) => {
                let for_peers_only = arguments.wait_seconds > Some(0) || arguments.reply_to.is_some();
                match (resolve(to), call.stock.as_ref().and_then(Stock::target_key).filter(|_| !for_peers_only)) {
                    (Err(unknown @ AddressError::Unknown { .. }), Some(key)) => {
                        let stock_failure = Some(format!("{unknown} Nor could it be sent to a subagent of that ID:"));
                        return Ok(Answer {
                            stock_failure,
                            ..delegate(json!({key: to, "message": arguments.message}))
                        });
                    }
                    (recipient, _) => json!(self.send_to(recipient?, &arguments, call).await?),
                }
            }
            Addressees::Several(all) if (1..=MAX_RECIPIENTS).contains(&all.len()) => {
                let mut reached = HashSet::new();
                let sends = all
                    .iter()
                    .map(|to| (to, resolve(to)))
                    .filter(|(_, found)| found.as_ref().map_or(true, |found| reached.insert(found.reference.clone())))
                    .map(|(to, recipient)| self.report_on(to, recipient, &arguments, call));
                let sends: Vec<_> = sends.collect();
                json!({"results": join_all(sends).await})
            }
            Addressees::Several(_) => return invalid(format!("to must name from 1 to {MAX_RECIPIENTS} peers")),
        };
        Ok(Answer { value: Some(value), ..Answer::default() })
    }

    /// One failure among several is a result, since the others were sent.
    async fn report_on(
        &self,
        to: &str,
        recipient: Result<Recipient, AddressError>,
        arguments: &Arguments,
        call: &Call<'_>,
    ) -> Value {
        match async { self.send_to(recipient?, arguments, call).await }.await {
            Ok(report) => json!(report),
            Err(error) => json!({"to": text::line(to, 128), "status": Status::Refused, "reason": error.to_string()}),
        }
    }

    async fn send_to(&self, recipient: Recipient, arguments: &Arguments, call: &Call<'_>) -> Result<Report, ToolError> {
        let conversation = self.conversation(call.session_id);
        let from =
            timeout(REGISTRATION_WAIT, conversation.address()).await.ok().flatten().ok_or(ToolError::NoAddress)?;
        if call.cancel.is_cancelled() {
            return Err(ToolError::Cancelled);
        }
        let wait = arguments.wait_seconds.filter(|seconds| *seconds > 0).map(Duration::from_secs);
        let mut message = Message {
            summary: arguments.summary.clone(),
            human: conversation.handoff.turn(|turn| turn.prompted).unwrap_or(false),
            asker: conversation.handoff.turn(|turn| turn.asker.clone()).flatten(),
            reply_to: arguments.reply_to.clone(),
            status: arguments.status,
            ..Message::new(self.ids.next(), from, arguments.message.clone())
        };
        let answers = message.reply_to.clone().filter(|_| message.is_final());
        message.waiting =
            wait.map(|_| if answers.is_some() { Vec::new() } else { pending::waiting(&conversation.handoff) });
        let awaited = wait.map(|_| Wait { peer: recipient.reference.clone(), call_id: call.call_id.to_owned() });
        let words = conversation.listeners.listen(&message.id, awaited);
        if answers.is_none() {
            pending::note_sent(&conversation.handoff, &message.id, &recipient.reference);
        }
        let report = post::send(&self.root, &recipient, &message, words, wait, call.cancel).await?;
        answers
            .iter()
            .filter(|_| report.status != Status::Refused)
            .for_each(|ask| pending::mark_answered(&conversation.handoff, ask));
        Ok(report)
    }
}
