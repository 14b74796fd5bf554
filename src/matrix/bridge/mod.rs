//! The row's life: settings, credentials, conversation, journal, sign-in, room. Each step that fails names itself
//! in the status.

mod card;

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};

use futures_util::FutureExt;
use serde_json::Value;
use tokio::sync::Notify;
use tokio::time::sleep;

use super::api::{Api, Server};
use super::bound::BoundRoom;
use super::connection::{Connection, Link};
use super::crypto::{self, Vault};
use super::host::{Binding, BridgeHost};
use super::http::ApiError;
use super::journal::Journal;
use super::phone::Phone;
use super::room::Membership;
use super::settings::{self, Account, Credentials, Settings};
use super::sign_in::Session;
use super::status::{Detail, Readiness, State};
use super::{courier, prompt, selection, tools};
use crate::config::ConfigError;
use crate::handoff::Line;
use crate::host::{Happening, SessionEvent, SessionHost};
use crate::support::{Backoff, lock, now};

/// The name of the bridge room's cursor in the journal.
const CURSOR: &str = "bridge";

pub struct Bridge {
    directory: PathBuf,
    settings: Result<Settings, ConfigError>,
    pub(super) host: BridgeHost,
    sessions: SessionHost,
    /// Why the start has stopped, or what it is retrying.
    hindrance: Mutex<Option<Hindrance>>,
    /// As they were at the start.
    credentials: OnceLock<Credentials>,
    journal: OnceLock<Arc<Journal>>,
    /// The card has asked for another conversation at the next start.
    forgotten: AtomicBool,
    line: OnceLock<Arc<Line>>,
    /// The bound conversation may have been archived or deleted.
    doubted: Notify,
    pub phone: Arc<Phone>,
    pub(super) bound: OnceLock<Arc<BoundRoom>>,
}

#[derive(Clone, Debug, PartialEq)]
enum Hindrance {
    MissingSettings,
    MissingCredential,
    Invalid { key: String },
    Fault(Detail),
}

impl From<Detail> for Hindrance {
    fn from(detail: Detail) -> Self {
        Self::Fault(detail)
    }
}

impl Bridge {
    pub fn new(dsh_home: PathBuf, settings: &Value, host: BridgeHost, sessions: SessionHost) -> Self {
        Self {
            directory: dsh_home.join("dsh-matrix"),
            settings: Settings::parse(settings),
            host,
            sessions,
            hindrance: Mutex::default(),
            credentials: OnceLock::new(),
            journal: OnceLock::new(),
            forgotten: AtomicBool::new(false),
            line: OnceLock::new(),
            doubted: Notify::new(),
            phone: Arc::default(),
            bound: OnceLock::new(),
        }
    }

    pub async fn run(self: Arc<Self>) {
        let end = AssertUnwindSafe(self.serve()).catch_unwind().await;
        self.hinder(end.unwrap_or(Err(Detail::MatrixStartFailed.into())).err());
    }

    /// The row is stopping.
    pub async fn close(self: Arc<Self>) {
        if let Some(bound) = self.bound.get() {
            self.phone.hang_up(bound).await;
        }
    }

    async fn serve(&self) -> Result<(), Hindrance> {
        let settings = self.settings.as_ref().map_err(|error| {
            tracing::warn!("the setting {error}");
            Hindrance::Invalid { key: error.key.clone() }
        })?;
        let (Some(account), Some(room), Some(workspace_id)) =
            (&settings.account, &settings.room, &settings.workspace_id)
        else {
            return Err(Hindrance::MissingSettings);
        };
        let credentials = self.read_credentials().await?;
        let credentials = self.credentials.get_or_init(|| credentials);
        if credentials.is_empty() {
            return Err(Hindrance::MissingCredential);
        }
        let journal = Arc::new(self.persist(|| async { Ok(Journal::open(&self.directory)?) }).await?);
        self.journal.get_or_init(|| journal.clone());
        self.persist(|| async { Ok(courier::recover(&journal, &self.sessions).await?) }).await?;
        if let Some(session_id) =
            selection::select(&self.host, &self.sessions, &journal, workspace_id, settings.keep_conversation).await?
        {
            self.bind(session_id, settings).await?;
        }
        let connection = self.connect(account, credentials, journal).await?;
        let bound = self.persist(|| self.enter(settings, &connection, room)).await?;
        let carry = async {
            if let Some(line) = self.line.get() {
                let cause = tokio::select! {
                cause = self.conversation_lost(workspace_id, line) => cause,
                cause = courier::run(&bound, line) => cause,
                () = self.phone.run(&bound, &self.host, line) => return,
                () = courier::report_unknown_sends(line, bound.outbox.given_up.subscribe()) => return,
                };
                self.hinder(Some(cause.into()));
            }
        };
        tokio::join!(connection.run(), carry);
        Ok(())
    }

    async fn conversation_lost(&self, workspace_id: &str, line: &Line) -> Detail {
        loop {
            self.doubted.notified().await;
            if let Some(cause) = selection::loss(&self.host, &self.sessions, workspace_id, line.session_id()).await {
                return cause;
            }
        }
    }

    async fn read_credentials(&self) -> Result<Credentials, Detail> {
        let read = |name: &str| {
            self.host.read_credential.call(name.to_owned()).map(|read| read.or(Err(Detail::CredentialUnavailable)))
        };
        Ok(Credentials::clean(read(settings::PASSWORD).await?, read(settings::ACCESS_TOKEN).await?))
    }

    async fn bind(&self, session_id: String, settings: &Settings) -> Result<(), Detail> {
        // The line must exist first, because binding reports whether the conversation is busy.
        self.line.get_or_init(|| Arc::new(Line::new(&session_id, &self.sessions)));
        let binding = Binding {
            session_id,
            tools: tools::specs(settings),
            section: prompt::section(settings),
            requests: !settings.approvers.is_empty(),
        };
        self.host.bind.call(binding).await.map_err(|error| {
            tracing::warn!("cannot bind the conversation: {error}");
            Detail::ToolRegistrationFailed
        })
    }

    async fn connect(
        &self,
        account: &Account,
        credentials: &Credentials,
        journal: Arc<Journal>,
    ) -> Result<Arc<Connection>, Detail> {
        let api = self.persist(|| async {
            let server = Server::discover(&account.homeserver).await?;
            let open = || Session::open(&server, &account.user_id, credentials, Some(&journal));
            let api = Api { session: open().await?, server: server.clone() };
            // Our own device, whose store is lost. Others hold its old keys, so it starts again as a new one.
            if credentials.password.is_some()
                && !crypto::has_store(&self.directory, &api)
                && crypto::published_key(&api).await?.is_some()
            {
                api.session.abandon_device()?;
                return Ok(Api { session: open().await?, ..api });
            }
            Ok(api)
        });
        let vault = Vault { read: self.host.read_credential.clone(), write: self.host.write_credential.clone() };
        Ok(Arc::new(Connection::new(api.await?, journal.clone(), self.directory.clone(), vault)))
    }

    async fn enter(
        &self,
        settings: &Settings,
        connection: &Arc<Connection>,
        room: &str,
    ) -> Result<Arc<BoundRoom>, ApiError> {
        let room_id = connection.api.room_id(room, Some(&connection.journal)).await?;
        if room_id != room {
            connection.journal.write(|tables| tables.pin_alias(room, &room_id))?;
        }
        connection.journal.write(|tables| {
            if let Some(former_room) = tables.aim(CURSOR, connection.user_id(), &room_id)? {
                tables.abandon_buffer()?;
                tables.abandon_sends(&former_room)?;
            }
            match settings.stale_before(now()) {
                Some(time) => tables.demote_before(time),
                None => tables.move_cursor(CURSOR, connection.user_id(), &room_id, None),
            }
        })?;
        let bound = Arc::new(BoundRoom::new(
            settings.clone(),
            connection.clone(),
            &room_id,
            self.line.get().cloned(),
            self.phone.clone(),
        ));
        bound.outbox.resume().await?;
        let reader = Arc::downgrade(&bound);
        connection.subscribe(CURSOR, bound.room.clone(), reader)?;
        Ok(self.bound.get_or_init(|| bound).clone())
    }

    /// Repeats a step of the start until it works or can never work, and shows its failure meanwhile.
    async fn persist<T, Step>(&self, step: impl Fn() -> Step) -> Result<T, Detail>
    where
        Step: Future<Output = Result<T, ApiError>>,
    {
        let mut backoff = Backoff::up_to(15);
        loop {
            match step().await {
                Ok(value) => {
                    self.hinder(None);
                    return Ok(value);
                }
                Err(error) if error.detail().is_final() => return Err(error.detail()),
                Err(error) => {
                    self.hinder(Some(error.detail().into()));
                    sleep(backoff.step().max(error.retry_after())).await;
                }
            }
        }
    }

    fn hinder(&self, hindrance: Option<Hindrance>) {
        let before = std::mem::replace(&mut *lock(&self.hindrance), hindrance.clone());
        if let Some(Hindrance::Fault(detail)) = hindrance.filter(|now| Some(now) != before.as_ref()) {
            tracing::warn!("the Matrix bridge is not working: {detail}");
        }
    }

    /// Called on the JavaScript thread, so it only notes the event.
    pub fn observe(&self, event: &SessionEvent) {
        if let Some(line) = self.line.get().filter(|line| line.session_id() == event.session_id) {
            line.observe(event);
            self.phone.observe(event);
            if matches!(event.kind, Happening::Archived | Happening::Relisted | Happening::Disposed) {
                self.doubted.notify_one();
            }
        }
    }

    pub fn readiness(&self) -> Readiness {
        let mut readiness = Readiness {
            workspace_id: self.settings.as_ref().ok().and_then(|settings| settings.workspace_id.clone()),
            session_id: self.line.get().map(|line| line.session_id().to_owned()),
            ..Readiness::default()
        };
        let mut ready = false;
        if let Some(bound) = self.bound.get() {
            let BoundRoom { connection, room, .. } = &**bound;
            readiness.room_id = Some(room.id.clone());
            readiness.replacement_room_id = room.state().replacement.clone().flatten();
            readiness.counters = connection.journal.read(|tables| tables.counters()).unwrap_or_default();
            let synced = room.state().membership != Membership::Unknown;
            readiness.encrypted = synced.then(|| room.is_encrypted());
            readiness.doubted = connection.doubted();
            readiness.device = Some(connection.device());
            ready = synced && connection.link() == Link::Up;
            if ready || matches!(connection.link(), Link::Down(_)) {
                readiness.detail = connection
                    .obstacle(room)
                    .or(connection.journal.fault())
                    .or_else(|| room.state().backlogged.then_some(Detail::BacklogFull));
            }
        }
        match lock(&self.hindrance).clone() {
            Some(Hindrance::MissingSettings) => readiness.state = State::MissingSettings,
            Some(Hindrance::MissingCredential) => readiness.state = State::MissingCredential,
            Some(Hindrance::Invalid { key }) => {
                (readiness.detail, readiness.field) = (Some(Detail::InvalidSettings), Some(key))
            }
            Some(Hindrance::Fault(detail)) => readiness.detail = Some(detail),
            None if ready => {
                readiness.state = if readiness.session_id.is_some() { State::Bound } else { State::Unbound }
            }
            None => {}
        }
        readiness.state = readiness.detail.and_then(Detail::state).unwrap_or(readiness.state);
        readiness
    }
}
