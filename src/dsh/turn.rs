//! One turn of a conversation, as DSH's events describe it.

use std::collections::{HashMap, HashSet};

use ruma::OwnedEventId;

use super::control::Todo;
use super::gate::{PLAN_TOOL, QUESTION_TOOL, SEND_TOOL, TALK_TOOLS};
use super::host::{Happening, SessionEvent};
use super::origin::Origin;
use super::said::{Presented, Said};
use super::work::{ID_PREFIX, Opener};
use crate::rights::{Asker, Kind, Rights};
use crate::support::{Millis, now};

/// A guest's message says so in its ID, since DSH may open its turn when we no longer expect it: after a crash.
pub const ID_ENDINGS: [(Rights, &str); 2] = [(Rights::Talk, "-talk"), (Rights::Ask, "-ask")];
/// Begins the ID of a message that is more of the running turn's request.
pub const MORE_PREFIX: &str = "parley-more-";

#[derive(Clone, Debug, Default)]
pub struct Turn {
    /// Unknown if it began before we were loaded.
    pub started: Option<Millis>,
    /// That of the message that opened it.
    pub origin: Option<Origin>,
    /// Set if it goes back to a room's message.
    pub asker: Option<Asker>,
    /// The room's messages that it was opened with.
    pub triggers: Vec<OwnedEventId>,
    /// The tools that an owner has allowed for the rest of it.
    pub allowed: Vec<String>,
    /// Whether a person's message is part of it.
    pub prompted: bool,
    /// The messages of its first step.
    pub(super) openers: Vec<Opener>,
    /// The same, as far as they were logged before we were loaded.
    earlier_openers: Vec<Opener>,
    /// Its messages that no person wrote, and that nobody has looked at yet.
    pub reports: Vec<Opener>,
    /// Set once its first step has all its messages.
    has_begun: bool,
    /// Its `asker` is settled.
    pub(super) is_traced: bool,
    /// The work that it has started and that nobody has noted yet.
    pub started_work: Vec<(Kind, String)>,
    /// The tool that runs now, and its arguments.
    pub tool: Option<(String, String)>,
    /// The assistant's latest text, or as much of it as has come.
    pub narration: String,
    /// Who works for it, and what they last reported.
    pub worker: Option<(String, String)>,
    pub todos: Vec<Todo>,
    pub said: Vec<Said>,
    /// How many entries of `said` the room has been shown, or is not to be shown.
    pub shown: usize,
    /// How much it had said when a tool last put something in a room, and the last text that it sent.
    pub sent_after: Option<usize>,
    pub last_send: Option<String>,
    /// DSH's reason, once it has ended, and the error's code or the cause of an abort.
    pub end: String,
    pub cause: Option<String>,
    /// Nothing has followed the last text of `said`.
    pub ends_in_text: bool,
    /// `narration` is still coming.
    pub streaming: bool,
    /// The tools of the calls that have no result yet.
    calls: HashMap<String, String>,
    /// The call of each open approval, by its ID, and the calls that a person has approved.
    approvals: HashMap<String, String>,
    approved: HashSet<String>,
    /// The call ID of a question or a plan that waits for a person.
    question: Option<String>,
}

impl Turn {
    pub fn starting() -> Self {
        Self { started: Some(now()), ..Self::default() }
    }

    pub fn awaits_person(&self) -> bool {
        !self.approvals.is_empty() || self.question.is_some()
    }

    /// What it has said, without a text that a tool call may still follow.
    pub fn settled(&self) -> &[Said] {
        &self.said[..self.said.len() - usize::from(self.ends_in_text)]
    }

    /// The texts that no tool call followed.
    pub fn final_texts(&self) -> impl Iterator<Item = &str> {
        self.said.iter().filter_map(|said| match said {
            Said::Text { text, before: None } => Some(text.trim()),
            _ => None,
        })
    }

    pub fn note_send(&mut self) {
        self.sent_after = Some(self.said.len());
    }

    /// Takes the last text, if nothing has followed it.
    fn take_last_text(&mut self) -> Option<String> {
        match self.said.pop_if(|_| std::mem::take(&mut self.ends_in_text))? {
            Said::Text { text, .. } => Some(text),
            _ => None,
        }
    }

    /// A room's messages are of DSH's `user` kind too, even those of another bot.
    pub fn is_from_person(&self, message: &SessionEvent) -> bool {
        let is_ours = message.id.as_deref().is_some_and(|id| id.starts_with(ID_PREFIX));
        message.text.as_deref() == Some("user") && !(is_ours && self.asker.as_ref().is_some_and(|asker| asker.bot))
    }

    /// Whether work has opened it, and no prompt.
    pub fn is_later(&self) -> bool {
        !self.openers.is_empty() && self.openers.iter().all(|opener| opener.source != "user")
    }

    pub fn is_opened_by(&self, message_id: &str) -> bool {
        self.openers.iter().any(|opener| opener.id == message_id)
    }

    /// The first message, once all that open it are known.
    pub fn first_opener(&self) -> Option<&Opener> {
        self.earlier_openers.first().or(self.openers.first().filter(|_| self.has_begun))
    }

    /// Marks the turn as traced, and gives a copy of the fields that show where it comes from.
    pub(super) fn tracing(&mut self) -> Self {
        self.is_traced = true;
        let Self { started, origin, asker, openers, earlier_openers, .. } = self;
        Self {
            started: *started,
            origin: origin.clone(),
            asker: asker.clone(),
            openers: [&earlier_openers[..], openers].concat(),
            earlier_openers: earlier_openers.clone(),
            ..Self::default()
        }
    }

    /// We have learnt what a message reports on, after its turn has begun.
    pub(super) fn trace_again(&mut self, message_id: &str) {
        if self.has_begun && self.origin.is_none() && self.is_opened_by(message_id) {
            (self.asker, self.is_traced) = (None, false);
        }
    }

    pub(super) fn knows_openers(&self) -> bool {
        self.started.is_some() || !self.earlier_openers.is_empty()
    }

    pub(super) fn has_begun(&self) -> bool {
        self.has_begun
    }

    /// Whether the call with this result may have left work behind.
    fn may_have_started_work(&self, result: &SessionEvent) -> bool {
        let tool = result.id.as_ref().and_then(|id| self.calls.get(id)).map_or("", String::as_str);
        let was_refused = result.text.as_deref() == Some("error") && tool != "run_code";
        !was_refused && tool != QUESTION_TOOL && !TALK_TOOLS.contains(&tool)
    }

    pub fn observe(&mut self, event: &SessionEvent) {
        let (text, detail) = (event.text.as_deref().unwrap_or_default(), event.detail.as_deref().unwrap_or_default());
        let id = event.id.as_deref().unwrap_or_default();
        let opener =
            || Opener { id: id.to_owned(), source: text.to_owned(), name: event.detail.clone(), ..Opener::default() };
        match event.kind {
            Happening::Opener if self.started.is_none() => self.earlier_openers.push(opener()),
            Happening::Message => {
                if id.starts_with(MORE_PREFIX) {
                    let answer = self.take_last_text();
                    self.said.extend(answer.map(Said::Superseded));
                }
                self.ends_in_text = false;
                self.prompted |= self.is_from_person(event);
                let message = opener();
                self.reports.extend((text != "user").then(|| message.clone()));
                if !self.has_begun {
                    self.openers.push(message);
                    let ours = event.id.as_deref().filter(|id| id.starts_with(ID_PREFIX)).unwrap_or_default();
                    let marked = ID_ENDINGS.into_iter().find(|(_, ending)| ours.ends_with(ending));
                    self.asker = Asker::lowest(
                        self.asker.take().into_iter().chain(marked.map(|(rights, _)| Asker::unknown(rights))),
                    );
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
                    self.said.push(Said::Text { text: text.to_owned(), before: None });
                }
            }
            Happening::ToolCall => {
                let is_sent = |said: &String| text == SEND_TOOL && body_of(detail).as_deref() == Some(said.trim());
                let said = self.take_last_text().filter(|said| !is_sent(said));
                self.said.extend(said.map(|said| Said::Text { text: said, before: Some(text.to_owned()) }));
                self.tool = Some((text.to_owned(), detail.to_owned()));
                self.calls.extend(event.id.clone().map(|id| (id, text.to_owned())));
                if text == QUESTION_TOOL || text == PLAN_TOOL {
                    self.question = event.id.clone();
                }
            }
            Happening::ToolResult => {
                let may_have_started_work = self.may_have_started_work(event);
                self.started_work.extend(may_have_started_work.then(|| (Kind::Other, String::new())));
                self.calls.retain(|id, _| Some(id) != event.id.as_ref());
                if self.calls.is_empty() {
                    (self.tool, self.worker) = (None, None);
                }
                self.question.take_if(|call| Some(&*call) == event.id.as_ref());
            }
            Happening::Todos => self.todos = serde_json::from_str(text).unwrap_or_default(),
            Happening::TurnEnd => (self.end, self.cause) = (text.to_owned(), event.detail.clone()),
            Happening::ApprovalAsked => drop(self.approvals.insert(id.to_owned(), text.to_owned())),
            Happening::ApprovalDecided => {
                self.approved.extend(self.approvals.remove(id).filter(|_| text == "allowed-once"))
            }
            Happening::Presented => {
                let (path, description) = (text.to_owned(), event.detail.clone());
                self.said.push(Said::File(Presented { path, description, approved: self.approved.contains(id) }));
                self.ends_in_text = false;
            }
            _ => {}
        }
    }
}

fn body_of(arguments: &str) -> Option<String> {
    Some(serde_json::from_str::<serde_json::Value>(arguments).ok()?["body"].as_str()?.trim().to_owned())
}
