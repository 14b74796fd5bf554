//! What the running turn is, as far as the room cares. A pure reading of DSH's events.

use crate::dsh::host::{Happening, SessionEvent};
use crate::support::{Millis, now};
use crate::text;

/// The last trigger of the envelope that opened a turn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trigger {
    pub event_id: String,
    pub thread: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Ending {
    /// It sent nothing, and this is its final text.
    Unspoken(String),
    Failed,
}

#[derive(Default)]
pub struct Turn {
    expected: Option<(String, Trigger)>,
    running: Running,
}

#[derive(Default)]
struct Running {
    trigger: Option<Trigger>,
    started: Option<Millis>,
    tool: Option<String>,
    last_words: String,
    sent: bool,
}

impl Turn {
    pub fn expect(&mut self, id: &str, trigger: Trigger) {
        self.expected = Some((id.to_owned(), trigger));
    }

    pub fn note_send(&mut self) {
        self.running.sent = true;
    }

    pub fn is_rooms(&self) -> bool {
        self.running.trigger.is_some()
    }

    /// Gives how a turn that the room opened has ended, if the room may need to hear of it.
    pub fn observe(&mut self, event: &SessionEvent) -> Option<(Ending, Trigger)> {
        let text = || event.text.clone().unwrap_or_default();
        match event.kind {
            Happening::TurnStart => self.running = Running { started: Some(now()), ..Running::default() },
            Happening::Message => {
                if let Some((_, trigger)) = self.expected.take_if(|(id, _)| Some(&*id) == event.id.as_ref()) {
                    self.running.trigger = Some(trigger);
                }
            }
            Happening::Assistant => self.running.last_words = text(),
            Happening::ToolCall => self.running.tool = Some(text()),
            Happening::ToolResult => self.running.tool = None,
            Happening::Idle | Happening::Disposed => self.running = Running::default(),
            Happening::TurnEnd => {
                let Running { trigger, last_words, sent, .. } = std::mem::take(&mut self.running);
                let ending = match text().as_str() {
                    "completed" | "max-tokens" if !sent && !last_words.trim().is_empty() => {
                        Ending::Unspoken(last_words)
                    }
                    "error" | "blocked" => Ending::Failed,
                    _ => return None,
                };
                return Some((ending, trigger?));
            }
            _ => {}
        }
        None
    }

    /// The answer to `!status`. It names the tool and never its arguments.
    pub fn describe(&self, busy: bool, asking: bool, waiting: usize, now: Millis) -> String {
        let doing = match &self.running.tool {
            _ if !busy => "The agent is idle.".to_owned(),
            _ if asking => "The agent is waiting for an approval or an answer.".to_owned(),
            Some(tool) => format!("The agent is running the tool {}.", text::line(tool, 100)),
            None => "The agent is thinking.".to_owned(),
        };
        let since = self.running.started.map(|started| format!(" The turn began {} s ago.", (now - started) / 1000));
        let queue = (waiting > 0).then(|| format!(" Messages that wait for it: {waiting}."));
        [Some(doing), since, queue].into_iter().flatten().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ending(message_id: &str, sent: bool, reason: &str) -> Option<Ending> {
        let mut turn = Turn::default();
        turn.expect("ours", Trigger::default());
        let event = |kind, text: &str| SessionEvent {
            session_id: "s".into(),
            kind,
            id: Some(message_id.into()),
            text: Some(text.into()),
        };
        for (kind, text) in [
            (Happening::TurnStart, ""),
            (Happening::Message, "user"),
            (Happening::Assistant, "draft"),
            (Happening::Assistant, "final"),
        ] {
            turn.observe(&event(kind, text));
        }
        if sent {
            turn.note_send();
        }
        let ended = turn.observe(&event(Happening::TurnEnd, reason));
        assert!(!turn.is_rooms());
        ended.map(|(ending, _)| ending)
    }

    #[test]
    fn only_a_turn_that_the_room_opened_is_reported() {
        assert_eq!(ending("ours", false, "completed"), Some(Ending::Unspoken("final".into())));
        assert_eq!(ending("ours", true, "error"), Some(Ending::Failed));
        for (id, sent, reason) in [
            ("ours", true, "completed"),
            ("ours", false, "aborted"),
            ("private", false, "completed"),
            ("private", false, "error"),
        ] {
            assert_eq!(ending(id, sent, reason), None);
        }
    }
}
