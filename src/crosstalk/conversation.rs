//! What the row knows in memory of one conversation, kept current by DSH's events.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use tokio::sync::{Notify, watch};

use super::ask::listeners::Listeners;
use super::peers::registry::Presence;
use super::receive::label;
use super::store::identity::Ref;
use super::store::message::Sender;
use crate::dsh::handoff::Handoff;
use crate::dsh::host::{Happening, SessionEvent, SessionFacts};
use crate::support::{Millis, lock, now};

pub struct Conversation {
    pub reference: Ref,
    pub handoff: Handoff,
    state: Mutex<State>,
    /// How it signs its mail, once it has a name. The outer `None` means "not decided yet".
    address: watch::Sender<Option<Option<Sender>>>,
    /// Its heartbeat is due.
    pub changed: Notify,
    /// Its mailbox or its loop guard may have something new.
    pub mail: Arc<Notify>,
    pub receipts: Arc<Notify>,
    pub listeners: Listeners,
}

#[derive(Default)]
pub struct State {
    pub archived: bool,
    /// It takes part although it has had no turn.
    pub is_admitted: bool,
    /// Enough others are more recent, so it rests once it has nothing to do.
    pub may_rest: bool,
    pub last_activity: Millis,
    /// `None` until the stored count is read, unless a human has reset it meanwhile.
    pub agent_turns: Option<u32>,
    /// When scripts opened their latest turns, oldest first.
    pub script_turns: VecDeque<Millis>,
    /// As the last heartbeat was told.
    awaited_person: bool,
    /// Its preset drops our prompt section. Unknown until it has been awake.
    pub bare_prompt: Option<bool>,
}

impl State {
    pub fn note_preset(&mut self, facts: &SessionFacts) {
        self.bare_prompt = Some(facts.preset.as_deref() == Some("minimal"));
    }
}

impl Conversation {
    pub fn new(handoff: Handoff) -> Self {
        Self {
            reference: Ref::of(handoff.session_id().as_str()),
            handoff,
            state: Mutex::default(),
            address: watch::Sender::default(),
            changed: Notify::new(),
            mail: Arc::default(),
            receipts: Arc::default(),
            listeners: Listeners::default(),
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn observe(&self, event: &SessionEvent, woke: bool) {
        if woke {
            self.mail.notify_one();
            self.receipts.notify_one();
        }
        let mut state = self.state();
        match event.kind {
            Happening::Archived => state.archived = true,
            Happening::TurnStart | Happening::TurnEnd => (state.last_activity, state.may_rest) = (now(), false),
            Happening::Titled => {}
            Happening::Message
                if self
                    .handoff
                    .turn(|turn| turn.is_from_person(event))
                    .unwrap_or(event.text.as_deref() == Some("user")) =>
            {
                state.agent_turns = Some(0);
                self.mail.notify_one();
            }
            Happening::Message | Happening::Discarded if event.id.as_deref().is_some_and(label::is_notice) => {
                return self.receipts.notify_one();
            }
            Happening::Running | Happening::Idle | Happening::Disposed => state.awaited_person = false,
            _ => {
                let awaits_person = self.awaits_person();
                if std::mem::replace(&mut state.awaited_person, awaits_person) == awaits_person {
                    return;
                }
            }
        }
        self.changed.notify_one();
    }

    pub fn presence(&self) -> Presence {
        match (self.handoff.is_busy(), self.handoff.is_live()) {
            (true, _) => Presence::Running,
            (false, true) => Presence::Idle,
            (false, false) => Presence::Ready,
        }
    }

    pub fn awaits_person(&self) -> bool {
        self.handoff.turn(|turn| turn.awaits_person()).unwrap_or(false)
    }

    pub fn announce(&self, sender: Sender) {
        self.handoff.note(|tracker| tracker.name = Some(sender.shown().to_owned()));
        self.address.send_replace(Some(Some(sender)));
    }

    /// How it signs its mail now, if it takes part.
    pub fn sender(&self) -> Option<Sender> {
        self.address.borrow().clone().flatten()
    }

    pub fn retire(&self) {
        self.address.send_replace(Some(None));
    }

    /// Waits until it is decided whether the conversation takes part.
    pub async fn address(&self) -> Option<Sender> {
        self.address.subscribe().wait_for(Option::is_some).await.ok()?.clone()?
    }
}
