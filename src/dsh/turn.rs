//! One turn of a conversation, as DSH's events describe it.

use std::collections::HashMap;

use super::gate::{QUESTION_TOOL, TALK_TOOLS};
use super::host::{Happening, SessionEvent};
use super::origin::Origin;
use super::work::{self, Candidates};
use crate::rights::{Asker, Rights, Work};
use crate::support::{Millis, now};

/// Every message ID of ours starts with this.
pub const ID_PREFIX: &str = "parley-";
/// A guest's message says so in its ID, since DSH may open its turn when we no longer expect it: after a crash.
pub const ID_ENDINGS: [(Rights, &str); 2] = [(Rights::Talk, "-talk"), (Rights::Ask, "-ask")];

#[derive(Clone, Debug, Default)]
pub struct Turn {
    /// Unknown if it began before we were loaded.
    pub started: Option<Millis>,
    /// That of the message that opened it.
    pub origin: Option<Origin>,
    /// Set if it goes back to a room's message.
    pub asker: Option<Asker>,
    /// For a later turn: who may have started the work that it continues.
    pub continues: Candidates,
    /// The tools that an owner has allowed for the rest of it.
    pub allowed: Vec<String>,
    /// Whether a person's message is part of it.
    pub prompted: bool,
    /// The last message of its first step.
    pub message_id: Option<String>,
    /// The work that those messages report on.
    reports_on: Vec<String>,
    /// The work that any of its messages has reported on, and that nobody has noted yet.
    pub finished_work: Vec<String>,
    /// Set once its first step has all its messages.
    pub(super) has_begun: bool,
    /// Its origin is unknown, and it has been given the lowest rights that its conversation has served.
    is_limited: bool,
    /// The work that it has started and that nobody has noted yet.
    pub started_work: Vec<String>,
    /// The tool that runs now, and its arguments.
    pub tool: Option<(String, String)>,
    /// The assistant's latest text, or as much of it as has come.
    pub narration: String,
    /// Who works for it, and what they last reported.
    pub worker: Option<(String, String)>,
    /// What the assistant said that no tool call followed. DSH goes on after such a text if a report has come meanwhile.
    pub final_texts: Vec<String>,
    /// Whether it has put something in a room, and the last text that it sent.
    pub sent: bool,
    pub last_send: Option<String>,
    /// DSH's reason, once it has ended, and the error's code or the cause of an abort.
    pub end: String,
    pub cause: Option<String>,
    /// The assistant's last message is the last of `final_texts`.
    ends_in_text: bool,
    streaming: bool,
    /// The tools of the calls that have no result yet.
    calls: HashMap<String, String>,
    approvals: u32,
    /// The call ID of a question that waits for a person.
    question: Option<String>,
}

impl Turn {
    pub fn starting() -> Self {
        Self { started: Some(now()), ..Self::default() }
    }

    pub fn awaits_person(&self) -> bool {
        self.approvals > 0 || self.question.is_some()
    }

    /// A room's messages are of DSH's `user` kind too, even those of another bot.
    pub fn is_from_person(&self, message: &SessionEvent) -> bool {
        let is_ours = message.id.as_deref().is_some_and(|id| id.starts_with(ID_PREFIX));
        message.text.as_deref() == Some("user") && !(is_ours && self.asker.as_ref().is_some_and(|asker| asker.bot))
    }

    /// A later turn takes the lowest rights among those who may have started its work.
    pub(super) fn begin(&mut self, work: &[Work]) {
        self.continues = match (&self.origin, &self.asker) {
            (Some(Origin::Peer { answers, .. }), Some(asker)) if !answers.is_empty() => {
                Candidates { askers: vec![Some(asker.clone())], exact: true }
            }
            (Some(Origin::Peer { answers, .. }), _) => work::candidates(work, answers, true),
            (None, _) => work::candidates(work, &self.reports_on, false),
            _ => return,
        };
        let askers = &self.continues.askers;
        let lowest = Asker::lowest(askers.iter().rev().flatten().cloned());
        let lowest = lowest.filter(|asker| !asker.rights.is_full() || askers.iter().all(Option::is_some));
        self.asker = Asker::lowest(self.asker.take().into_iter().chain(lowest));
    }

    /// Nothing says for certain who asked for it. One that began before we were loaded may have had any first message.
    pub(super) fn needs_limit(&self) -> bool {
        let is_known = self.continues.exact || self.origin.as_ref().is_some_and(|origin| *origin != Origin::Browser);
        !self.is_limited && !is_known && (self.origin.is_none() || self.started.is_none())
    }

    pub(super) fn limit(&mut self, lowest: Option<Asker>) {
        self.is_limited = true;
        let Some(lowest) = lowest else { return };
        self.asker = Some(match self.asker.take() {
            Some(asker) => asker.limited_to(lowest),
            // An earlier `!stop all` was not about this turn.
            None => Asker { time: now(), ..lowest },
        });
    }

    /// Whether the call with this result may have left work behind.
    pub(super) fn may_have_started_work(&self, result: &SessionEvent) -> bool {
        let tool = result.id.as_ref().and_then(|id| self.calls.get(id)).map_or("", String::as_str);
        let was_refused = result.text.as_deref() == Some("error") && tool != "run_code" && self.started_work.is_empty();
        !was_refused && tool != QUESTION_TOOL && !TALK_TOOLS.contains(&tool)
    }

    pub fn observe(&mut self, event: &SessionEvent) {
        let (text, detail) = (event.text.as_deref().unwrap_or_default(), event.detail.as_deref().unwrap_or_default());
        match event.kind {
            Happening::Message => {
                self.prompted |= self.is_from_person(event);
                self.finished_work.extend(event.detail.as_deref().map(work::reported_by));
                if !self.has_begun {
                    self.message_id = event.id.clone();
                    let ours = event.id.as_deref().filter(|id| id.starts_with(ID_PREFIX)).unwrap_or_default();
                    let marked = ID_ENDINGS.into_iter().find(|(_, ending)| ours.ends_with(ending));
                    self.asker = Asker::lowest(
                        self.asker.take().into_iter().chain(marked.map(|(rights, _)| Asker::unknown(rights))),
                    );
                    self.reports_on.extend(event.detail.as_deref().map(work::reported_by));
                    self.origin = self.origin.take().or((text == "user").then_some(Origin::Browser));
                }
            }
            Happening::Step => self.has_begun = true,
            Happening::Text => {
                if !std::mem::replace(&mut self.streaming, true) {
                    self.narration.clear();
                }
                self.narration.push_str(text);
            }
            Happening::Assistant => {
                (self.streaming, self.ends_in_text) = (false, !text.trim().is_empty());
                if self.ends_in_text {
                    self.narration = text.to_owned();
                    self.final_texts.push(text.to_owned());
                }
            }
            Happening::ToolCall => {
                if std::mem::take(&mut self.ends_in_text) {
                    self.final_texts.pop();
                }
                self.tool = Some((text.to_owned(), detail.to_owned()));
                self.calls.extend(event.id.clone().map(|id| (id, text.to_owned())));
                if text == QUESTION_TOOL {
                    self.question = event.id.clone();
                }
            }
            Happening::ToolResult => {
                let tool = event.id.as_ref().and_then(|id| self.calls.remove(id)).unwrap_or_default();
                self.started_work.extend(work::started_by(&tool, detail));
                if self.calls.is_empty() {
                    (self.tool, self.worker) = (None, None);
                }
                self.question.take_if(|call| Some(&*call) == event.id.as_ref());
            }
            Happening::TurnEnd => (self.end, self.cause) = (text.to_owned(), event.detail.clone()),
            Happening::ApprovalAsked => self.approvals += 1,
            Happening::ApprovalDecided => self.approvals = self.approvals.saturating_sub(1),
            _ => {}
        }
    }
}
