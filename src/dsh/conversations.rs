//! DSH's conversations, as both rows share them: one turn tracker and one way in for each.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use super::handoff::{Entrance, Handoff};
use super::host::{Happening, SessionEvent, SessionHost};
use super::peers::Peers;
use super::tracker::Tracker;
use super::turn::Turn;
use super::work::Ledger;
use crate::ids::SessionId;
use crate::rights::{Asker, Rights};
use crate::support::{Millis, lock};
use crate::text;

const MAX_TITLE: usize = 80;

pub trait Observer: Send + Sync {
    /// Called on the JavaScript thread once the tracker has the event, so it may only take note. `woke` is set if DSH
    /// had no Agent for the conversation until now.
    fn observe(&self, event: &SessionEvent, woke: bool);

    /// A conversation's work has changed, or has opened a turn.
    fn work_changed(&self, _session_id: &str) {}

    /// The most that this asker may have done now, if the row knows them.
    fn rights_of(&self, _asker: &Asker) -> Option<Rights> {
        None
    }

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
    /// How many answers and calls it has made.
    pub signs: u64,
}

/// Gives a conversation's ledger as an earlier run has left it.
type StoredLedger = dyn Fn(&str) -> Ledger + Send + Sync;

#[derive(Clone, Default)]
pub struct Conversations {
    /// Differs from one process of DSH to the next, and not over a reload.
    pub run: Arc<str>,
    pub(super) stored: Option<Arc<StoredLedger>>,
    pub(super) ledgers: Arc<Mutex<HashMap<SessionId, Ledger>>>,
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
    pub fn new(run: &str, stored: impl Fn(&str) -> Ledger + Send + Sync + 'static) -> Self {
        Self { run: run.into(), stored: Some(Arc::new(stored)), ..Self::default() }
    }

    /// Changes the running turn. We may have been loaded in the middle of it.
    pub(super) fn change_turn<T>(&self, id: &str, change: impl FnOnce(&mut Turn) -> T) -> Option<T> {
        let (entrance, mut result) = (lock(&self.entrances).get(id).cloned()?, None);
        entrance.tracker.send_if_modified(|tracker| {
            if tracker.busy {
                tracker.turn.get_or_insert_default();
            }
            result = tracker.turn.as_mut().map(change);
            false
        });
        result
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
            let facts = host.summarize.call(id.into()).await.ok().flatten();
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
        self.note_sign(&event.session_id);
        let woke = self.track(event);
        if event.kind == Happening::Text {
            return;
        }
        let has_news = self.trace(event);
        for observer in self.observers() {
            observer.observe(event, woke);
            if has_news {
                observer.work_changed(&event.session_id);
            }
        }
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
