//! What the whole row shares, whichever account is connected.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use tokio::sync::{Notify, OnceCell, watch};

use super::credentials::CredentialStore;
use super::error::Result;
use super::host::BridgeHost;
use super::status::ignored::IgnoredLately;
use crate::bridge::policy::settings::Settings;
use crate::bridge::served::away::AwayState;
use crate::bridge::served::chats::Registry;
use crate::bridge::served::hints::MainHints;
use crate::bridge::served::open_requests::OpenRequests;
use crate::dsh::conversations::Conversations;
use crate::dsh::handoff::Handoff;
use crate::dsh::host::SessionHost;
use crate::dsh::work::Ledger;
use crate::ids::SessionId;
use crate::journal::store::Journal;
use crate::journal::usage::Used;
use crate::journal::work::{self, Asked};
use crate::rights::{Asker, Rights};
use crate::support::{Millis, lock, now, off_thread};

/// Under the DSH home.
pub const STATE_DIRECTORY: &str = "dsh-matrix";

/// A conversation's ledger, as the journal in `directory` has it.
pub fn stored_ledger(directory: &Path, session_id: &str) -> Ledger {
    // A journal that cannot be read may know of a guest.
    let unreadable = |_| Asked { guest: Some(Asker::unknown(Rights::Ask)), ..Asked::default() };
    let Asked { pieces, guest, requests } = work::peek(directory, session_id).unwrap_or_else(unreadable);
    Ledger { pieces, guest, requests: requests.into_iter().collect(), changed: false }
}

pub struct Context {
    pub directory: PathBuf,
    pub started: Millis,
    pub host: BridgeHost,
    pub sessions: SessionHost,
    pub conversations: Conversations,
    pub credential_store: CredentialStore,
    /// The last good ones.
    pub settings: watch::Sender<Arc<Settings>>,
    pub chats: Registry,
    pub requests: OpenRequests,
    pub main: MainHints,
    pub away: AwayState,
    /// The tokens that are not in the journal yet, and what tells of more.
    pub used: (Mutex<Vec<Used>>, Notify),
    pub ignored: IgnoredLately,
    /// The conversations whose work has news, and what tells of that.
    pub work_news: (Mutex<HashSet<SessionId>>, Notify),
    /// Crosstalk has started without `remote`, so the room that it once used is an ordinary one.
    pub remote_is_off: AtomicBool,
    journal: OnceCell<Arc<Journal>>,
}

impl Context {
    pub fn new(dsh_home: PathBuf, host: BridgeHost, sessions: SessionHost, conversations: Conversations) -> Self {
        Self {
            directory: dsh_home.join(STATE_DIRECTORY),
            started: now(),
            credential_store: CredentialStore {
                read: host.read_credential.clone(),
                write: host.write_credential.clone(),
            },
            host,
            sessions,
            conversations,
            settings: watch::Sender::default(),
            chats: Registry::default(),
            requests: OpenRequests::default(),
            main: MainHints::default(),
            away: AwayState::default(),
            used: Default::default(),
            ignored: IgnoredLately::default(),
            work_news: Default::default(),
            remote_is_off: AtomicBool::new(false),
            journal: OnceCell::new(),
        }
    }

    #[cfg(test)]
    pub fn with_journal(self, journal: Journal) -> Self {
        Self { journal: Arc::new(journal).into(), ..self }
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.settings.borrow().clone()
    }

    /// Opened when it is first needed, so that a row with nothing set writes nothing.
    pub async fn journal(&self) -> Result<&Arc<Journal>> {
        let open = || async {
            let directory = self.directory.clone();
            Ok(Arc::new(off_thread(move || Journal::open(&directory)).await?))
        };
        self.journal.get_or_try_init(open).await
    }

    pub fn open_journal(&self) -> Option<&Arc<Journal>> {
        self.journal.get()
    }

    pub fn note_work(&self, session_id: &str) {
        let (news, changed) = &self.work_news;
        lock(news).insert(session_id.into());
        changed.notify_one();
    }

    pub fn handoff(&self, session_id: &SessionId) -> Handoff {
        self.conversations.handoff(session_id, &self.sessions)
    }
}
