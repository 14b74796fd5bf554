//! DSH's conversations, as both rows share them: one turn tracker and one way in for each.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use super::handoff::{Entrance, Handoff};
use super::host::{Happening, SessionEvent, SessionHost};
use super::peers::Peers;
use super::tracker::Tracker;
use crate::ids::SessionId;
use crate::rights::Asker;
use crate::support::{Millis, lock};
use crate::text;

const MAX_TITLE: usize = 80;

pub trait Observer: Send + Sync {
    /// Called on the JavaScript thread once the tracker has the event, so it may only take note. `woke` is set if DSH
    /// had no Agent for the conversation until now.
    fn observe(&self, event: &SessionEvent, woke: bool);

    /// A peer in another process or on another machine waits for a person.
    fn peer_waits(&self, _asker: &Asker, _name: &str, _cwd: &str) {}

    /// The loop guard of the peer `name` holds mail that goes back to this asker.
    fn mail_held(&self, _asker: &Asker, _name: &str) {}

    /// The name of the room that a conversation serves.
    fn room_of(&self, _session_id: &str) -> Option<String> {
        None
    }
}

/// One that works for a room.
#[derive(Clone)]
pub(super) struct Subagent {
    pub root: SessionId,
    pub name: String,
    pub asker: Asker,
}

/// Gives the guest with the lowest rights that a conversation has served, in this run or an earlier one.
type LowestServed = dyn Fn(&str) -> Option<Asker> + Send + Sync;

#[derive(Clone, Default)]
pub struct Conversations {
    lowest_served: Option<Arc<LowestServed>>,
    entrances: Arc<Mutex<HashMap<SessionId, Arc<Entrance>>>>,
    observers: Arc<Mutex<Vec<Weak<dyn Observer>>>>,
    peers: Arc<Mutex<Option<Weak<dyn Peers>>>>,
    /// Absent until DSH has been asked.
    titles: Arc<Mutex<HashMap<SessionId, Option<String>>>>,
    pub(super) subagents: Arc<Mutex<HashMap<SessionId, Subagent>>>,
    /// When an owner last stopped all that a conversation's room had asked for.
    pub(super) revoked: Arc<Mutex<HashMap<SessionId, Millis>>>,
}

impl Conversations {
    pub fn new(lowest_served: impl Fn(&str) -> Option<Asker> + Send + Sync + 'static) -> Self {
        Self { lowest_served: Some(Arc::new(lowest_served)), ..Self::default() }
    }

    /// Gives a running turn whose origin is unknown the lowest rights that its conversation has served.
    pub(super) fn limit_unknown_turn(&self, id: &str) {
        let entrance = lock(&self.entrances).get(id).cloned();
        let Some(entrance) = entrance.filter(|entrance| entrance.tracker.borrow().needs_limit()) else { return };
        let lowest = self.lowest_served.as_ref().and_then(|find| find(id));
        entrance.tracker.send_if_modified(|tracker| {
            tracker.turn.get_or_insert_default().limit(lowest);
            false
        });
    }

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

    pub fn note_title(&self, id: &str, title: Option<&str>) {
        lock(&self.titles).insert(id.into(), title.map(|title| text::line(title, MAX_TITLE)));
    }

    pub fn title(&self, id: &str) -> Option<String> {
        lock(&self.titles).get(id)?.clone()
    }

    /// Asks DSH the first time. After that its events keep the title current.
    pub async fn read_title(&self, id: &str, host: &SessionHost) -> Option<String> {
        if !lock(&self.titles).contains_key(id) {
            let facts = host.summary(id).await.ok().flatten();
            self.note_title(id, facts.and_then(|facts| facts.title).as_deref());
        }
        self.title(id)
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
        if event.kind == Happening::Titled {
            self.note_title(&event.session_id, event.text.as_deref());
        }
        let woke = self.track(event);
        if event.kind == Happening::Step {
            self.limit_unknown_turn(&event.session_id);
        }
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
