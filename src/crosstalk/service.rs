//! What the row's tasks and tools share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;

use super::config::Config;
use super::conversation::Conversation;
use super::host::CrosstalkHost;
use super::peers::address;
use super::peers::registry::Peer;
use super::store::identity::MessageIds;
use super::store::root::Root;
use super::store::watcher::Watcher;
use crate::dsh::conversations::{Conversations, Observer};
use crate::dsh::host::{Happening, SessionEvent, SessionHost};
use crate::support::{Millis, lock, now};

pub struct Crosstalk {
    pub(crate) config: Config,
    pub(super) root: Root,
    pub(super) host: CrosstalkHost,
    pub(super) sessions: SessionHost,
    pub(crate) watcher: Arc<Watcher>,
    pub(super) ids: MessageIds,
    pub(super) started_at: Millis,
    dsh: Conversations,
    pub(super) conversations: Mutex<HashMap<String, Arc<Conversation>>>,
    /// Conversations that the JavaScript thread has named and that have no task yet.
    pub(super) arrivals: Mutex<Vec<Arc<Conversation>>>,
    pub(super) arrived: Notify,
}

impl Crosstalk {
    pub fn new(config: Config, host: CrosstalkHost, sessions: SessionHost, dsh: Conversations) -> Self {
        Self::with_watcher(config, host, sessions, dsh, Watcher::start())
    }

    pub(super) fn with_watcher(
        config: Config,
        host: CrosstalkHost,
        sessions: SessionHost,
        dsh: Conversations,
        watcher: Watcher,
    ) -> Self {
        Self {
            root: Root::at(&config.root),
            config,
            host,
            sessions,
            dsh,
            watcher: Arc::new(watcher),
            ids: MessageIds::default(),
            started_at: now(),
            conversations: Mutex::default(),
            arrivals: Mutex::default(),
            arrived: Notify::new(),
        }
    }

    pub(super) fn conversation(&self, session_id: &str) -> Arc<Conversation> {
        let mut conversations = lock(&self.conversations);
        let entry = conversations.entry(session_id.to_owned()).or_insert_with(|| {
            let conversation = Arc::new(Conversation::new(self.dsh.handoff(&session_id.into(), &self.sessions)));
            lock(&self.arrivals).push(conversation.clone());
            self.arrived.notify_one();
            conversation
        });
        entry.clone()
    }

    pub fn peers(&self) -> Vec<Peer> {
        address::peers(&self.root, self.config.stale_after)
    }
}

impl Observer for Crosstalk {
    fn observe(&self, event: &SessionEvent, woke: bool) {
        let known = lock(&self.conversations).get(&event.session_id).cloned();
        let has_agent = matches!(event.kind, Happening::Running | Happening::Idle);
        if let Some(conversation) = known.or_else(|| has_agent.then(|| self.conversation(&event.session_id))) {
            conversation.observe(event, woke);
        }
    }
}
