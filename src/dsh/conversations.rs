//! DSH's conversations, as both rows share them: one turn tracker and one way in for each.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use super::handoff::{Entrance, Handoff};
use super::host::{Happening, SessionEvent, SessionHost};
use super::peers::Peers;
use super::turn::Tracker;
use crate::ids::SessionId;
use crate::rights::Asker;
use crate::support::{Millis, lock};

pub trait Observer: Send + Sync {
    /// Called on the JavaScript thread once the tracker has the event, so it may only take note. `woke` is set if DSH
    /// had no Agent for the conversation until now.
    fn observe(&self, event: &SessionEvent, woke: bool);

    /// A peer in another process or on another machine waits for a person.
    fn peer_waits(&self, _asker: &Asker, _name: &str, _cwd: &str) {}
}

/// One that works for a room.
#[derive(Clone)]
pub(super) struct Subagent {
    pub root: SessionId,
    pub name: String,
    pub asker: Asker,
}

#[derive(Clone, Default)]
pub struct Conversations {
    entrances: Arc<Mutex<HashMap<SessionId, Arc<Entrance>>>>,
    observers: Arc<Mutex<Vec<Weak<dyn Observer>>>>,
    peers: Arc<Mutex<Option<Weak<dyn Peers>>>>,
    pub(super) subagents: Arc<Mutex<HashMap<SessionId, Subagent>>>,
    /// When an owner last stopped all that a conversation's room had asked for.
    pub(super) revoked: Arc<Mutex<HashMap<SessionId, Millis>>>,
}

impl Conversations {
    pub fn subscribe(&self, observer: Weak<dyn Observer>) {
        let mut observers = lock(&self.observers);
        observers.retain(|observer| observer.strong_count() > 0);
        observers.push(observer);
    }

    /// `host` is the calling row's, so that its calls end when that row does.
    pub fn handoff(&self, id: &SessionId, host: &SessionHost) -> Handoff {
        Handoff::new(id.clone(), host.clone(), lock(&self.entrances).entry(id.clone()).or_default().clone())
    }

    pub fn is_live(&self, id: &SessionId) -> bool {
        self.tracker(id.as_str(), |tracker| tracker.live).unwrap_or(false)
    }

    pub fn ids(&self) -> Vec<SessionId> {
        lock(&self.entrances).keys().cloned().collect()
    }

    pub fn tracker<T>(&self, id: &str, read: impl FnOnce(&Tracker) -> T) -> Option<T> {
        let entrance = lock(&self.entrances).get(id).cloned()?;
        Some(read(&entrance.tracker.borrow()))
    }

    pub fn offer_peers(&self, peers: Weak<dyn Peers>) {
        *lock(&self.peers) = Some(peers);
    }

    /// `None` while crosstalk is off.
    pub fn peers(&self) -> Option<Arc<dyn Peers>> {
        lock(&self.peers).as_ref()?.upgrade()
    }

    pub fn observers(&self) -> Vec<Arc<dyn Observer>> {
        lock(&self.observers).iter().filter_map(Weak::upgrade).collect()
    }

    pub fn observe(&self, event: &SessionEvent) {
        let woke = self.track(event);
        if event.kind == Happening::Text {
            return;
        }
        self.observers().iter().for_each(|observer| observer.observe(event, woke));
    }

    fn track(&self, event: &SessionEvent) -> bool {
        let (mut entrances, id) = (lock(&self.entrances), event.session_id.as_str());
        if matches!(event.kind, Happening::Running | Happening::Idle) && !entrances.contains_key(id) {
            entrances.insert(id.into(), Arc::default());
        }
        let Some(entrance) = entrances.get(id) else { return false };
        let was_live = entrance.tracker.borrow().live;
        entrance.tracker.send_if_modified(|tracker| tracker.observe(event));
        let live = entrance.tracker.borrow().live;
        if !live && Arc::strong_count(entrance) == 1 {
            entrances.remove(id);
        }
        live && !was_live
    }
}
