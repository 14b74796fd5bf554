//! What the row knows in memory of one conversation, kept current by DSH's events.

use std::sync::{Arc, Mutex, MutexGuard};

use tokio::sync::{Notify, watch};

use super::ask::listeners::Listeners;
use super::peers::registry::Presence;
use super::receive::label;
use super::store::identity::Ref;
use super::store::message::Sender;
use crate::dsh::handoff::Handoff;
use crate::dsh::host::{Happening, SessionEvent};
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
    pub last_activity: Millis,
    /// `None` until the stored count is read, unless a human has reset it meanwhile.
    pub agent_turns: Option<u32>,
    /// As the last heartbeat was told.
    awaited_person: bool,
    /// Its preset drops our prompt section.
    pub bare_prompt: bool,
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
            Happening::TurnStart | Happening::TurnEnd => state.last_activity = now(),
            Happening::Message if event.text.as_deref() == Some("user") => {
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
        self.handoff.note(|tracker| tracker.name = Some(sender.name.clone()));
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
