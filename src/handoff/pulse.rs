//! What a conversation's events say about our messages' chances.

use super::ID_PREFIX;
use crate::host::{Happening, SessionEvent};

#[derive(Default)]
pub struct Pulse {
    pub busy: bool,
    in_turn: bool,
    pub turns_ended: u64,
    pub interruptions: u64,
    pub retracted: Option<String>,
    /// Our message that last left the queue, and the count of interruptions at that moment.
    pub discarded: Option<(String, u64)>,
}

impl Pulse {
    /// Tells whether a message that waits may have moved.
    pub fn observe(&mut self, event: &SessionEvent) -> bool {
        match (event.kind, &event.id) {
            (Happening::Running, _) => {
                self.busy = true;
                return false;
            }
            (Happening::TurnStart, _) => {
                self.in_turn = true;
                return false;
            }
            (Happening::Idle, _) => {
                self.busy = false;
                // DSH logs no end for a turn that is cancelled while it waits for the model.
                self.interruptions += u64::from(std::mem::take(&mut self.in_turn));
            }
            (Happening::TurnEnd, _) => {
                self.in_turn = false;
                self.turns_ended += 1;
                self.interruptions += u64::from(event.text.as_deref() == Some("aborted"));
            }
            (Happening::Disposed, _) => {
                self.busy = false;
                self.interruptions += 1;
            }
            (Happening::Discarded, Some(id)) if id.starts_with(ID_PREFIX) => {
                self.discarded = Some((id.clone(), self.interruptions));
            }
            (Happening::Message | Happening::ToolResult, _) => {}
            _ => return false,
        }
        true
    }
}
