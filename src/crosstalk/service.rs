//! The row's life: which conversations it serves, and the two timers that they share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{MissedTickBehavior, interval};

use super::config::Config;
use super::conversation::Conversation;
use super::files::FORMAT;
use super::host::CrosstalkHost;
use super::identity::{MessageIds, Ref};
use super::known::{Activity, Known};
use super::registry::Peer;
use super::root::Root;
use super::watcher::Watcher;
use super::{address, delivery, sweep};
use crate::backoff::Backoff;
use crate::host::{Happening, SessionEvent, SessionHost};
use crate::support::{Millis, lock, now, survive};

const LEFTOVER_SWEEP: Duration = Duration::from_secs(3600);

pub struct Crosstalk {
    pub(crate) config: Config,
    pub(super) root: Root,
    pub(super) host: CrosstalkHost,
    pub(super) sessions: SessionHost,
    pub(crate) watcher: Arc<Watcher>,
    pub(super) ids: MessageIds,
    pub(super) started_at: Millis,
    conversations: Mutex<HashMap<String, Arc<Conversation>>>,
    /// Conversations that the JavaScript thread has named and that have no task yet.
    arrivals: Mutex<Vec<Arc<Conversation>>>,
    arrived: Notify,
}

impl Crosstalk {
    pub fn new(config: Config, host: CrosstalkHost, sessions: SessionHost) -> Self {
        Self::with_watcher(config, host, sessions, Watcher::start())
    }

    pub(super) fn with_watcher(config: Config, host: CrosstalkHost, sessions: SessionHost, watcher: Watcher) -> Self {
        Self {
            root: Root::at(&config.root),
            config,
            host,
            sessions,
            watcher: Arc::new(watcher),
            ids: MessageIds::default(),
            started_at: now(),
            conversations: Mutex::default(),
            arrivals: Mutex::default(),
            arrived: Notify::new(),
        }
    }

    pub async fn run(self: Arc<Self>) {
        let mut backoff = Backoff::up_to(300);
        while let Err(error) = self.root.create() {
            tracing::warn!("crosstalk cannot use its homeDir {}: {error}", self.config.root.display());
            backoff.pause().await;
        }
        let beat = || {
            let conversations: Vec<_> = lock(&self.conversations).values().cloned().collect();
            conversations.iter().for_each(|conversation| conversation.changed.notify_one());
        };
        tokio::join!(
            self.recall(),
            self.receive_arrivals(),
            every(self.config.poll, || self.watcher.poll()),
            every(self.config.heartbeat, beat),
            every(self.config.heartbeat, || sweep::stale(&self.root, &self.config)),
            every(LEFTOVER_SWEEP, || sweep::leftovers(&self.root)),
        );
    }

    /// Called on the JavaScript thread, so it only notes the event.
    pub fn observe(&self, event: &SessionEvent) {
        let known = lock(&self.conversations).get(&event.session_id).cloned();
        let has_agent = matches!(event.kind, Happening::Running | Happening::Idle);
        if let Some(conversation) = known.or_else(|| has_agent.then(|| self.conversation(&event.session_id))) {
            conversation.observe(event);
        }
    }

    pub(super) fn conversation(&self, session_id: &str) -> Arc<Conversation> {
        let mut conversations = lock(&self.conversations);
        let entry = conversations.entry(session_id.to_owned()).or_insert_with(|| {
            let conversation = Arc::new(Conversation::new(session_id, &self.sessions));
            lock(&self.arrivals).push(conversation.clone());
            self.arrived.notify_one();
            conversation
        });
        entry.clone()
    }

    async fn receive_arrivals(self: &Arc<Self>) {
        loop {
            for conversation in std::mem::take(&mut *lock(&self.arrivals)) {
                let crosstalk = self.clone();
                tokio::spawn(async move {
                    let session_id = conversation.line.session_id();
                    if survive(delivery::serve(&crosstalk, &conversation)).await.is_none() {
                        tracing::warn!("crosstalk stopped serving {session_id} on an internal error");
                    }
                    lock(&crosstalk.conversations).remove(session_id);
                    conversation.retire();
                });
            }
            self.arrived.notified().await;
        }
    }

    /// Lists the workspaces' recent conversations as `ready`, newest first so that it gets a configured name.
    async fn recall(&self) {
        if self.config.recall == 0 {
            return;
        }
        let ids = self.host.list_sessions.call(()).await;
        let mut recent = Vec::new();
        for id in
            ids.inspect_err(|error| tracing::warn!("crosstalk cannot list conversations: {error}")).unwrap_or_default()
        {
            recent.extend(
                self.last_activity(&id).await.filter(|time| now() - time <= self.config.recall).map(|time| (time, id)),
            );
        }
        recent.sort_unstable();
        for (_, id) in recent.iter().rev() {
            let conversation = self.conversation(id);
            let _ = tokio::time::timeout(Duration::from_secs(1), conversation.address()).await;
        }
    }

    /// Reading a log is slow, so its answer is kept: an old conversation costs one small read at each start.
    async fn last_activity(&self, session_id: &str) -> Option<Millis> {
        let known = Known { root: &self.root, reference: &Ref::of(session_id) };
        if let Some(activity) = known.activity() {
            return Some(activity.last_activity);
        }
        let facts = self.sessions.inspect.call(session_id.to_owned()).await.ok()??;
        let last_activity = facts.last_event_at.filter(|_| facts.is_eligible())? as Millis;
        if known.activity().is_none() {
            let _ =
                known.record(&Activity { parley: FORMAT, last_activity, agent_turns: 0, hold_ms: self.config.hold });
        }
        Some(last_activity)
    }

    pub fn peers(&self) -> Vec<Peer> {
        address::peers(&self.root, self.config.stale_after)
    }
}

async fn every(period: Duration, job: impl Fn()) {
    let mut ticks = interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        job();
    }
}
