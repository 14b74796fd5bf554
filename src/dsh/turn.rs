//! What a conversation is doing: a pure reading of DSH's events.

use std::collections::HashMap;

use tokio::sync::oneshot;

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
    has_begun: bool,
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
    pub fn awaits_person(&self) -> bool {
        self.approvals > 0 || self.question.is_some()
    }

    /// A room's messages are of DSH's `user` kind too, even those of another bot.
    pub fn is_from_person(&self, message: &SessionEvent) -> bool {
        let is_ours = message.id.as_deref().is_some_and(|id| id.starts_with(ID_PREFIX));
        message.text.as_deref() == Some("user") && !(is_ours && self.asker.as_ref().is_some_and(|asker| asker.bot))
    }

    /// A later turn takes the lowest rights among those who may have started its work.
    fn begin(&mut self, work: &[Work]) {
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

    /// Whether the call with this result may have left work behind.
    fn may_have_started_work(&self, result: &SessionEvent) -> bool {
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

/// The message that is being handed over.
pub struct Expected {
    pub id: String,
    pub origin: Origin,
    pub asker: Option<Asker>,
    /// Gets its turn when that has ended.
    pub ended: oneshot::Sender<Turn>,
}

#[derive(Default)]
pub struct Tracker {
    /// Whether DSH has an Agent for the conversation.
    pub live: bool,
    pub busy: bool,
    pub turn: Option<Turn>,
    /// What crosstalk calls it.
    pub name: Option<String>,
    /// What its turns have started, oldest first, and whether that has changed since it was last stored.
    pub work: Vec<Work>,
    pub has_new_work: bool,
    pub turns_ended: u64,
    pub interruptions: u64,
    pub expected: Option<Expected>,
    pub retracted: Option<String>,
    /// The expected message if it has left DSH's queue, and the count of interruptions at that moment.
    pub discarded: Option<(String, u64)>,
    /// DSH could not read the log when we last asked.
    pub unreadable: bool,
    pub awaiting_end: Vec<oneshot::Sender<Turn>>,
}

impl Tracker {
    /// Tells whether a message that waits may have moved, or a person is needed.
    pub fn observe(&mut self, event: &SessionEvent) -> bool {
        let is_expected = |expected: &mut Expected| Some(&expected.id) == event.id.as_ref();
        match event.kind {
            Happening::Running => {
                (self.live, self.busy) = (true, true);
                return false;
            }
            Happening::TurnStart => {
                self.turn = Some(Turn { started: Some(now()), ..Turn::default() });
                return false;
            }
            Happening::Idle => {
                (self.live, self.busy) = (true, false);
                // Some DSH releases log no end for a turn that is cancelled while it waits for the model.
                self.interruptions += u64::from(self.end_turn("aborted"));
            }
            Happening::TurnEnd => {
                let reason = event.text.as_deref().unwrap_or_default();
                self.turn.iter_mut().for_each(|turn| turn.observe(event));
                self.end_turn(reason);
                self.turns_ended += 1;
                self.interruptions += u64::from(reason == "aborted");
            }
            Happening::Disposed => {
                (self.live, self.busy) = (false, false);
                self.end_turn("interrupted");
                self.interruptions += 1;
            }
            Happening::Discarded if self.expected.as_mut().is_some_and(is_expected) => {
                self.discarded = event.id.clone().map(|id| (id, self.interruptions));
            }
            kind => {
                if self.busy {
                    self.turn.get_or_insert_default();
                }
                if let Some(turn) = &mut self.turn {
                    if let Some(expected) =
                        self.expected.take_if(|expected| kind == Happening::Message && is_expected(expected))
                    {
                        (turn.origin, turn.asker) = (Some(expected.origin), expected.asker);
                        self.awaiting_end.push(expected.ended);
                    }
                    if kind == Happening::Step && !turn.has_begun {
                        turn.begin(&self.work);
                    }
                    let worked = kind == Happening::ToolResult && turn.may_have_started_work(event);
                    turn.observe(event);
                    if worked {
                        self.has_new_work |=
                            work::note(&mut self.work, std::mem::take(&mut turn.started_work), turn.asker.as_ref());
                    }
                }
                let awaits_person = self.turn.as_ref().is_some_and(Turn::awaits_person);
                return awaits_person || matches!(kind, Happening::Message | Happening::ToolResult);
            }
        }
        true
    }

    /// Tells whether there was one.
    fn end_turn(&mut self, reason: &str) -> bool {
        let Some(turn) = self.turn.take() else { return false };
        for waiter in self.awaiting_end.drain(..) {
            let _ = waiter.send(Turn { end: reason.to_owned(), ..turn.clone() });
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turn_of(message_id: &str, end: (Happening, &str)) -> Option<Turn> {
        let (ended, mut turn) = oneshot::channel();
        let expected = Some(Expected { id: "ours".into(), origin: Origin::Script, asker: None, ended });
        let mut tracker = Tracker { expected, ..Tracker::default() };
        let events = [
            (Happening::TurnStart, ""),
            (Happening::Message, "user"),
            (Happening::Assistant, "draft"),
            (Happening::Assistant, "final"),
            end,
        ];
        for (kind, text) in events {
            tracker.observe(&SessionEvent {
                session_id: "s".into(),
                kind,
                id: Some(message_id.into()),
                text: Some(text.into()),
                detail: None,
            });
        }
        turn.try_recv().ok()
    }

    #[test]
    fn only_the_turn_of_the_expected_message_is_reported_however_it_ends() {
        let turn = turn_of("ours", (Happening::TurnEnd, "completed")).unwrap();
        assert_eq!((turn.origin, &*turn.narration, &*turn.end), (Some(Origin::Script), "final", "completed"));
        assert_eq!(turn_of("ours", (Happening::Idle, "")).unwrap().end, "aborted");
        assert_eq!(turn_of("ours", (Happening::Disposed, "")).unwrap().end, "interrupted");
        assert!(turn_of("private", (Happening::TurnEnd, "completed")).is_none());
    }
}
