//! What a conversation is doing: a pure reading of DSH's events.

use tokio::sync::oneshot;

use super::host::{Happening, SessionEvent};
use super::origin::Origin;
use super::turn::Turn;
use crate::rights::Asker;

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
    /// Its last turn was not cut off by a shutdown.
    pub ended_in_order: bool,
    pub turns_ended: u64,
    /// How many events it has had.
    pub signs: u64,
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
    /// Tells whether a message that waits may have moved, a person is needed, or the turn has said more.
    pub fn observe(&mut self, event: &SessionEvent) -> bool {
        let is_expected = |expected: &mut Expected| Some(&expected.id) == event.id.as_ref();
        self.signs += 1;
        match event.kind {
            Happening::Running => {
                (self.live, self.busy) = (true, true);
                return false;
            }
            Happening::TurnStart => {
                self.turn = Some(Turn::starting());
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
                let said = self.turn.as_ref().map_or(0, |turn| turn.settled().len());
                if let Some(turn) = &mut self.turn {
                    if let Some(expected) =
                        self.expected.take_if(|expected| kind == Happening::Message && is_expected(expected))
                    {
                        (turn.origin, turn.asker) = (Some(expected.origin), expected.asker);
                        self.awaiting_end.push(expected.ended);
                    }
                    turn.observe(event);
                }
                let awaits_person = self.turn.as_ref().is_some_and(Turn::awaits_person);
                let has_said_more = self.turn.as_ref().is_some_and(|turn| turn.settled().len() > said);
                return awaits_person || has_said_more || matches!(kind, Happening::Message | Happening::ToolResult);
            }
        }
        true
    }

    /// Tells whether there was one.
    fn end_turn(&mut self, reason: &str) -> bool {
        let Some(mut turn) = self.turn.take() else { return false };
        turn.end = reason.to_owned();
        self.ended_in_order = !matches!(reason, "aborted" | "interrupted") || turn.cause.as_deref() == Some("user");
        let copies = std::iter::repeat_n(turn, self.awaiting_end.len());
        for (waiter, turn) in self.awaiting_end.drain(..).zip(copies) {
            let _ = waiter.send(turn);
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
