//! The row's life: settings, credentials, journal, conversation, sign-in, room. Each step that fails names itself
//! in the status.

mod card;
mod hindrance;
mod readiness;
mod uplink;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::Value;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::api::ApiError;
use super::bound::BoundRoom;
use super::bridge::hindrance::{Hindered, Hindrance};
use super::bridge::uplink::Uplink;
use super::connection::Connection;
use super::credentials::Vault;
use super::host::{Binding, BridgeHost};
use super::phone::Phone;
use super::settings::Settings;
use super::status::{Detail, RemoteStatus};
use super::tools::{self, Invocation, ToolError};
use super::{STATE_DIRECTORY, courier, prompt, selection};
use crate::config::ConfigError;
use crate::dsh::conversations::{Conversations, Observer};
use crate::dsh::handoff::Handoff;
use crate::dsh::host::{Happening, SessionEvent, SessionHost};
use crate::support::{now, survive};

/// The name of the bridge room's cursor in the journal.
const CURSOR: &str = "bridge";

pub struct Bridge {
    settings: Result<Settings, ConfigError>,
    host: BridgeHost,
    sessions: SessionHost,
    conversations: Conversations,
    uplink: Uplink,
    hindered: Hindered,
    line: OnceLock<Arc<Handoff>>,
    bound: OnceLock<Arc<BoundRoom>>,
    pub phone: Arc<Phone>,
    /// The bound conversation may have been archived or deleted.
    relisted: Notify,
    /// The card has asked for another conversation at the next start.
    forgotten: AtomicBool,
    /// Set while remote crosstalk borrows the connection.
    pub remote: Mutex<Option<RemoteStatus>>,
}

impl Bridge {
    pub fn new(
        dsh_home: PathBuf,
        settings: &Value,
        host: BridgeHost,
        sessions: SessionHost,
        conversations: Conversations,
    ) -> Self {
        let vault = Vault { read: host.read_credential.clone(), write: host.write_credential.clone() };
        Self {
            settings: Settings::parse(settings),
            host,
            sessions,
            conversations,
            uplink: Uplink::new(dsh_home.join(STATE_DIRECTORY), vault),
            hindered: Hindered::default(),
            line: OnceLock::new(),
            bound: OnceLock::new(),
            phone: Arc::default(),
            relisted: Notify::new(),
            forgotten: AtomicBool::new(false),
            remote: Mutex::default(),
        }
    }

    pub async fn run(self: Arc<Self>) {
        let end = survive(self.serve()).await;
        self.hindered.set(end.unwrap_or(Err(Detail::MatrixStartFailed.into())).err());
    }

    /// The row is stopping.
    pub async fn close(self: Arc<Self>) {
        if let Some(bound) = self.bound.get() {
            self.phone.hang_up(bound).await;
        }
    }

    /// The connection has a task of its own, so the room is still read into the journal after this has ended.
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
        if self.uplink.credentials().await?.is_empty() {
            return Err(Hindrance::MissingCredential);
        }
        let journal = self.uplink.journal().await?;
        self.note_choice(settings).ok();
        self.hindered
            .persist(|| async { Ok(courier::recover(journal, &self.conversations, &self.sessions).await?) })
            .await?;
        if let Some(session_id) =
            selection::select(&self.host, &self.sessions, journal, workspace_id, settings.keep_conversation).await?
        {
            self.bind(session_id, settings).await?;
        }
        let connection = self.uplink.connection(account).await?;
        let bound = self.hindered.persist(|| self.enter(settings, &connection, room)).await?;
        let Some(line) = self.line.get() else { return Ok(()) };
        let notices = courier::report_unknown_sends(line, bound.outbox.given_up.subscribe());
        tokio::select! {
            biased;
            cause = self.conversation_lost(workspace_id, line) => Err(cause.into()),
            cause = courier::run(&bound, line) => Err(cause.into()),
            () = self.phone.run(&bound, &self.host, line) => Ok(()),
            () = notices => Ok(()),
        }
    }

    /// Settings were saved. They apply at the next start, which reads their room from this moment on.
    pub fn configure(&self, saved: &Value) {
        if let Ok(settings) = Settings::parse(saved) {
            self.note_choice(&settings).ok();
        }
    }

    /// If this fails, so does the start, which names the cause.
    fn note_choice(&self, settings: &Settings) -> Result<(), Detail> {
        let running = self.bound.get().and_then(|bound| bound.settings.room.as_ref());
        let Some(room) = settings.room.as_ref().filter(|room| Some(*room) != running) else { return Ok(()) };
        Ok(self.uplink.try_journal()?.write(|tables| tables.choose(room, now()))?)
    }

    async fn conversation_lost(&self, workspace_id: &str, line: &Handoff) -> Detail {
        loop {
            self.relisted.notified().await;
            if let Some(cause) =
                selection::loss(&self.host, &self.sessions, workspace_id, line.session_id().as_str()).await
            {
                return cause;
            }
        }
    }

    async fn bind(&self, session_id: String, settings: &Settings) -> Result<(), Detail> {
        // The line must exist first, because binding reports whether the conversation is busy.
        self.line.get_or_init(|| Arc::new(self.conversations.handoff(&session_id.as_str().into(), &self.sessions)));
        let (tools, section) = (tools::specs(settings), prompt::section(settings));
        let binding = Binding { session_id, tools, section, requests: !settings.approvers.is_empty() };
        self.host.bind.call(binding).await.map_err(|error| {
            tracing::warn!("cannot bind the conversation: {error}");
            Detail::ToolRegistrationFailed
        })
    }

    async fn enter(
        &self,
        settings: &Settings,
        connection: &Arc<Connection>,
        room: &str,
    ) -> Result<Arc<BoundRoom>, ApiError> {
        let room_id = connection.pin_room(room).await?;
        connection.journal.write(|tables| {
            if let Some(former_room) = tables.aim(CURSOR, connection.user_id(), &room_id)? {
                tables.abandon_buffer()?;
                tables.abandon_sends(&former_room)?;
            }
            let chosen = tables.chosen_at(room)?.into_iter().chain(tables.chosen_at(&room_id)?).min();
            tables.forget_choice(room)?;
            tables.forget_choice(&room_id)?;
            if let Some(chosen) = chosen.filter(|_| settings.catch_up > 0)
                && tables.cursor(CURSOR)?.is_none()
            {
                tables.choose(&room_id, chosen)?;
            }
            match settings.stale_before(now()) {
                Some(time) => tables.demote_before(time),
                None => tables.move_cursor(CURSOR, connection.user_id(), &room_id, None),
            }
        })?;
        let (line, phone) = (self.line.get().cloned(), self.phone.clone());
        let bound = Arc::new(BoundRoom::new(settings.clone(), connection.clone(), &room_id, line, phone)?);
        bound.outbox.resume().await?;
        let reader = Arc::downgrade(&bound);
        connection.subscribe(CURSOR, bound.room.clone(), reader)?;
        Ok(self.bound.get_or_init(|| bound).clone())
    }

    /// The connection and the ID of `room`, for remote crosstalk. It needs no bridge room and no workspace.
    pub async fn lend_connection(&self, room: &str) -> Result<(Arc<Connection>, String), ApiError> {
        let settings = self.settings.as_ref().or(Err(Detail::InvalidSettings))?;
        let has_credential = !self.uplink.credentials().await?.is_empty();
        let connection = self
            .uplink
            .connection(settings.account.as_ref().filter(|_| has_credential).ok_or(Detail::NoAccount)?)
            .await?;
        let room_id = connection.pin_room(room).await?;
        if let Some(own) = &settings.room
            && connection.pin_room(own).await.is_ok_and(|own| own == room_id)
        {
            return Err(Detail::SameRoom.into());
        }
        Ok((connection, room_id))
    }

    pub async fn call_tool(
        &self,
        name: &str,
        arguments: Value,
        call_id: &str,
        cwd: Option<&str>,
        cancel: &CancellationToken,
    ) -> Result<Value, ToolError> {
        let not_ready = || ToolError::NotReady(self.readiness().detail.unwrap_or(Detail::ServerUnreachable));
        let bound = self.bound.get().ok_or_else(not_ready)?;
        Invocation { bound, host: &self.host, call_id, cwd, cancel }.run(name, arguments).await
    }
}
impl Observer for Bridge {
    fn observe(&self, event: &SessionEvent, _: bool) {
        if self.line.get().filter(|line| line.session_id().as_str() == event.session_id).is_some() {
            self.phone.observe(event);
            if matches!(event.kind, Happening::Archived | Happening::Relisted | Happening::Disposed) {
                self.relisted.notify_one();
            }
        }
    }
}
