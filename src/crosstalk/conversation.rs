//! What the row knows in memory of one conversation, kept current by DSH's events.

use std::sync::{Arc, Mutex, MutexGuard};

use tokio::sync::{Notify, watch};

use super::ask::Listeners;
use super::debt::Debt;
use super::identity::Ref;
use super::message::Sender;
use super::registry::Presence;
use crate::handoff::Line;
use crate::host::{Happening, SessionEvent, SessionHost};
use crate::support::{Millis, lock, now};

pub struct Conversation {
    pub reference: Ref,
    pub line: Line,
    state: Mutex<State>,
    /// How it signs its mail, once it has a name. The outer `None` means "not decided yet".
    address: watch::Sender<Option<Option<Sender>>>,
    /// Its heartbeat is due.
    pub changed: Notify,
    /// Its mailbox or its loop guard may have something new.
    pub mail: Arc<Notify>,
    pub receipts: Arc<Notify>,
    pub listeners: Listeners,
    pub debt: Debt,
}

#[derive(Default)]
pub struct State {
    /// Whether DSH has an Agent for it.
    pub live: bool,
    pub archived: bool,
    pub last_activity: Millis,
    /// `None` until the stored count is read, unless a human has reset it meanwhile.
    pub agent_turns: Option<u32>,
    /// Whether a human's message is part of the running turn.
    pub human_turn: bool,
    /// Approvals that wait for a person, and the call of a question that does.
    approvals: u32,
    question: Option<String>,
    /// Its preset drops our prompt section.
    pub bare_prompt: bool,
}

impl Conversation {
    pub fn new(session_id: &str, sessions: &SessionHost) -> Self {
        Self {
            reference: Ref::of(session_id),
            line: Line::new(session_id, sessions),
            state: Mutex::default(),
            address: watch::Sender::default(),
            changed: Notify::new(),
            mail: Arc::default(),
            receipts: Arc::default(),
            listeners: Listeners::default(),
            debt: Debt::default(),
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn observe(&self, event: &SessionEvent) {
        self.line.observe(event);
        self.debt.observe(event);
        let mut state = self.state();
        match event.kind {
            Happening::Running | Happening::Idle => {
                (state.approvals, state.question) = (0, None);
                if !std::mem::replace(&mut state.live, true) {
                    self.mail.notify_one();
                    self.receipts.notify_one();
                }
            }
            Happening::ApprovalAsked => state.approvals += 1,
            Happening::ApprovalDecided => state.approvals = state.approvals.saturating_sub(1),
            Happening::ToolCall if event.text.as_deref() == Some("ask_user_question") => {
                state.question = event.id.clone()
            }
            Happening::ToolResult if state.question.is_some() && state.question == event.id => state.question = None,
            Happening::Disposed => state.live = false,
            Happening::Archived => state.archived = true,
            Happening::TurnStart => (state.last_activity, state.human_turn) = (now(), false),
            Happening::TurnEnd => state.last_activity = now(),
            Happening::Message if event.text.as_deref() == Some("user") => {
                (state.agent_turns, state.human_turn) = (Some(0), true);
                self.mail.notify_one();
            }
            Happening::Message | Happening::Discarded if event.id.as_deref().is_some_and(super::label::is_notice) => {
                return self.receipts.notify_one();
            }
            _ => return,
        }
        self.changed.notify_one();
    }

    pub fn presence(&self) -> Presence {
        match (self.line.is_busy(), self.state().live) {
            (true, _) => Presence::Running,
            (false, true) => Presence::Idle,
            (false, false) => Presence::Ready,
        }
    }

    pub fn awaits_person(&self) -> bool {
        let state = self.state();
        state.approvals > 0 || state.question.is_some()
    }

    pub fn announce(&self, sender: Sender) {
        self.address.send_replace(Some(Some(sender)));
    }

    pub fn retire(&self) {
        self.address.send_replace(Some(None));
    }

    /// Waits until it is decided whether the conversation takes part.
    pub async fn address(&self) -> Option<Sender> {
        self.address.subscribe().wait_for(Option::is_some).await.ok()?.clone()?
    }
}
