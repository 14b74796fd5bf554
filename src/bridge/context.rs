//! What the whole row shares, whichever account is connected.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tokio::sync::{OnceCell, watch};

use super::chat::main_hints::MainHints;
use super::chat::open_requests::OpenRequests;
use super::chat::registry::Registry;
use super::config::settings::Settings;
use super::credentials::CredentialStore;
use super::error::Result;
use super::host::BridgeHost;
use super::status::codes::Detail;
use super::status::ignored::IgnoredLately;
use crate::dsh::control::ConversationControl;
use crate::dsh::conversations::Conversations;
use crate::dsh::handoff::Handoff;
use crate::dsh::host::SessionHost;
use crate::ids::SessionId;
use crate::journal::store::Journal;
use crate::support::{Millis, now, off_thread};

/// Under the DSH home.
pub const STATE_DIRECTORY: &str = "dsh-matrix";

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
    pub ignored: IgnoredLately,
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
            ignored: IgnoredLately::default(),
            remote_is_off: AtomicBool::new(false),
            journal: OnceCell::new(),
        }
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

    pub fn handoff(&self, session_id: &SessionId) -> Handoff {
        self.conversations.handoff(session_id, &self.sessions)
    }

    pub fn control(&self) -> Result<&ConversationControl> {
        Ok(self.host.control.as_ref().ok_or(Detail::HostUnsupported)?)
    }
}
