//! What the row's tasks and tools share.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::Notify;

use super::config::Config;
use super::conversation::Conversation;
use super::host::CrosstalkHost;
use super::peers::address::{self, Location};
use super::peers::known::{self, Known};
use super::peers::registry::{Peer, Presence};
use super::peers::resting::Resting;
use super::send::receipts;
use super::store::identity::{self, MessageIds, Ref};
use super::store::mailbox::Mailbox;
use super::store::message::Sender;
use super::store::receipt::News;
use super::store::root::Root;
use crate::dsh::conversations::{Conversations, Observer};
use crate::dsh::host::{Happening, SessionEvent, SessionHost};
use crate::dsh::peers::{PeerFacts, Peers, RenameError, StopRequest};
use crate::files;
use crate::ids::SessionId;
use crate::support::{Millis, lock, now};
use crate::watcher::Watcher;

/// Another process may be serving the conversation, and it then never takes part here.
const ADMISSION: Duration = Duration::from_secs(5);

pub struct Crosstalk {
    pub(crate) config: Config,
    pub(super) root: Root,
    pub(super) resting: Resting,
    pub(super) host: CrosstalkHost,
    pub(super) sessions: SessionHost,
    pub(crate) watcher: Arc<Watcher>,
    pub(super) ids: MessageIds,
    pub(super) started_at: Millis,
    /// Its conversations end with the process. A short run may end before the host has said otherwise.
    pub(super) transient: AtomicBool,
    pub(super) dsh: Conversations,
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
            resting: Resting::of(&Root::at(&config.root), &config.host),
            transient: AtomicBool::new(true),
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

    /// A resting conversation must be one that this DSH can wake later.
    pub(super) fn lets_rest(&self) -> bool {
        self.config.recall > 0 && !self.transient.load(Ordering::Relaxed)
    }

    /// Serves a conversation again, if it rests.
    pub(super) fn end_rest(&self, reference: &Ref) {
        self.resting.get(reference).inspect(|entry| drop(self.conversation(&entry.session_id)));
    }

    /// Whether mail or a receipt waits for it.
    pub(super) fn has_post(&self, reference: &Ref) -> bool {
        !Mailbox::of(&self.root, reference).unread().is_empty()
            || files::json_names(&self.root.receipts(reference)).next().is_some()
    }

    pub fn peers(&self) -> Vec<Peer> {
        address::peers(&self.root, self.config.stale_after)
    }

    pub fn own_refs(&self) -> Vec<String> {
        lock(&self.conversations)
            .values()
            .filter_map(|conversation| Some(conversation.sender()?.reference.to_string()))
            .chain(self.resting.refs().map(|reference| reference.to_string()))
            .collect()
    }

    /// Gives the name that it has afterwards. With a blank one, that is its first.
    pub fn set_name(&self, reference: &Ref, typed: &str) -> Result<String, RenameError> {
        let alias = match crate::config::trim(typed) {
            "" => None,
            typed => {
                Some(identity::name_from(typed).filter(|name| !identity::is_ref(name)).ok_or(RenameError::Invalid)?)
            }
        };
        let known = Known { root: &self.root, reference };
        let alias = known.set_alias(alias, self.config.stale_after)?;
        let served =
            lock(&self.conversations).values().find(|conversation| conversation.reference == *reference).cloned();
        if let Some((conversation, sender)) = served.as_ref().and_then(|served| Some((served, served.sender()?))) {
            conversation.announce(Sender { alias: alias.clone(), ..sender });
            conversation.changed.notify_one();
        }
        self.end_rest(reference);
        alias.or_else(|| Some(known.identity()?.name)).ok_or(RenameError::Unknown)
    }
}

impl Peers for Crosstalk {
    fn list(&self) -> Vec<PeerFacts> {
        let facts = |Peer { name, reference, cwd, status, awaiting_approval, title, room, .. }| PeerFacts {
            title,
            room,
            name,
            reference,
            cwd,
            running: status == Presence::Running,
            awaits_person: awaiting_approval == Some(true),
        };
        self.peers().into_iter().map(facts).collect()
    }

    fn reference_of(&self, session_id: &SessionId) -> String {
        Ref::of(session_id.as_str()).as_str().to_owned()
    }

    fn admit(&self, session_id: &SessionId) -> BoxFuture<'static, ()> {
        let conversation = self.conversation(session_id.as_str());
        {
            let mut state = conversation.state();
            (state.is_admitted, state.may_rest, state.last_activity) = (true, false, now());
        }
        conversation.changed.notify_one();
        Box::pin(async move { drop(tokio::time::timeout(ADMISSION, conversation.address()).await) })
    }

    fn take_name(&self, session_id: &SessionId, name: &str) {
        let reference = Ref::of(session_id.as_str());
        if known::holder(&self.root, name).as_ref() == Some(&reference) {
            let _ = self.set_name(&reference, "");
        }
    }

    fn rename(&self, session_id: &SessionId, typed: &str) -> Result<String, RenameError> {
        self.set_name(&Ref::of(session_id.as_str()), typed)
    }

    fn ask_to_stop(&self, name: &str, request: StopRequest) -> bool {
        let own = Ref::of(request.session_id.as_str());
        let Ok(peer) = address::resolve(&self.root, self.config.stale_after, name, &own) else { return false };
        let route = if let Location::Remote { route, .. } = &peer.location { Some(route) } else { None };
        receipts::send(&self.root, &peer.reference, route, receipts::news(&self.ids.next(), name, News::Stop(request)))
    }
}

impl Drop for Crosstalk {
    fn drop(&mut self) {
        if self.lets_rest() {
            self.resting.stop();
        }
    }
}

impl Observer for Crosstalk {
    fn observe(&self, event: &SessionEvent, woke: bool) {
        let known = lock(&self.conversations).get(&event.session_id).cloned();
        let has_agent = matches!(event.kind, Happening::Running | Happening::Idle);
        if known.is_none() && matches!(event.kind, Happening::Archived | Happening::Titled) {
            self.end_rest(&Ref::of(&event.session_id));
        }
        if let Some(conversation) = known.or_else(|| has_agent.then(|| self.conversation(&event.session_id))) {
            conversation.observe(event, woke);
        }
    }
}
