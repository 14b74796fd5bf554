//! Keeps the account that the settings name connected.

use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use super::account::{Accounts, SignIn};
use super::context::Context;
use super::error::Result;
use super::sign_in::SettingUp;
use super::status::codes::Detail;
use super::status::fault::Fault;
use super::status::report::RemoteStatus;
use crate::bridge::chat::runner;
use crate::bridge::conversation::taken;
use crate::bridge::desk;
use crate::bridge::policy::resolve::Role;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::Signal;
use crate::bridge::served::rooms::Rooms;
use crate::bridge::served::verified;
use crate::bridge::work::{record, stalls, usage};
use crate::config::ConfigError;
use crate::matrix::auth::login::Credentials;
use crate::matrix::http::server::Server;
use crate::support::{lock, survive};
use crate::tasks::Tasks;

const SUBJECT: &str = "the Matrix bridge";

/// What was saved, beside the settings themselves.
#[derive(Default)]
pub struct Saved {
    /// What made the last save invalid.
    pub invalid: Option<ConfigError>,
    /// Absent until they have been read, with good settings.
    pub credentials: Option<std::result::Result<Credentials, Detail>>,
    pub recovery_key: Option<String>,
}

/// One attempt to keep an account connected.
#[derive(Clone)]
pub struct Connection {
    sign_in: SignIn,
    pub tasks: Tasks,
    pub fault: Arc<Fault>,
    /// Set once it has signed in.
    pub rooms: Option<Arc<Rooms>>,
}

pub struct Bridge {
    pub context: Arc<Context>,
    pub accounts: Accounts,
    pub saved: Mutex<Saved>,
    pub connection: watch::Sender<Option<Connection>>,
    /// Set while remote crosstalk wants the account.
    pub remote: Mutex<Option<RemoteStatus>>,
    /// The main room's chat, before the account is connected.
    pub early_main: Mutex<Option<Arc<Chat>>>,
    pub setting_up: Mutex<SettingUp>,
    /// Settings have been given, valid or not.
    pub configured: watch::Sender<()>,
    pub(super) signing_out: Mutex<Option<Tasks>>,
    pub(super) configuring: tokio::sync::Mutex<()>,
}

impl Bridge {
    pub fn new(context: Context) -> Self {
        Self {
            context: Arc::new(context),
            accounts: Accounts::default(),
            saved: Mutex::default(),
            connection: watch::Sender::default(),
            remote: Mutex::default(),
            early_main: Mutex::default(),
            setting_up: Mutex::default(),
            configured: watch::Sender::default(),
            signing_out: Mutex::default(),
            configuring: Default::default(),
        }
    }

    pub fn rooms(&self) -> Option<Arc<Rooms>> {
        self.connection.borrow().as_ref()?.rooms.clone()
    }

    /// Starts, replaces or ends the connection to match what is saved. Without `anew`, one that matches is left alone.
    pub fn connect(self: &Arc<Self>, anew: bool) {
        let settings = self.context.settings();
        let credentials = lock(&self.saved)
            .credentials
            .clone()
            .and_then(|credentials| credentials.ok())
            .filter(|credentials| !credentials.is_empty());
        let wanted =
            settings.account.clone().zip(credentials).map(|(account, credentials)| SignIn { account, credentials });
        let wanted = wanted.filter(|_| settings.is_complete() || lock(&self.remote).is_some());
        if !anew
            && wanted.is_some()
            && self.connection.borrow().as_ref().map(|connection| &connection.sign_in) == wanted.as_ref()
        {
            return;
        }
        lock(&self.early_main).take();
        let next =
            wanted.map(|sign_in| Connection { sign_in, tasks: Tasks::here(), fault: Arc::default(), rooms: None });
        self.connection.send_replace(next.clone()).inspect(|ended| ended.tasks.stop());
        let Some(next) = next else { return self.context.forget_chats(|_| true) };
        let bridge = self.clone();
        next.tasks.clone().spawn(async move {
            if survive(bridge.serve(&next)).await.is_none() {
                next.fault.set(SUBJECT, &Detail::MatrixStartFailed.into());
            }
        });
    }

    async fn serve(&self, Connection { sign_in, tasks, fault, .. }: &Connection) {
        let context = &self.context;
        let open = || async {
            context.journal().await?;
            let account =
                self.accounts.open(context, &Server::discover(&sign_in.account.homeserver).await?, sign_in).await?;
            let (stored, verified) =
                account.journal.read(|tables| Ok((tables.rooms()?, verified::stored(tables)?))).await?;
            *lock(&account.client.verified) = verified;
            Ok(Arc::new(Rooms::new(context.clone(), account, tasks.clone(), stored)))
        };
        let (signed_in, done) = tokio::sync::oneshot::channel::<()>();
        let sign_in = async {
            let rooms = fault.retry(SUBJECT, open).await;
            let _ = signed_in.send(());
            rooms
        };
        let (Some(rooms), ()) = tokio::join!(sign_in, self.bind_main_early(done)) else { return };
        self.connection.send_modify(|connection| {
            connection.iter_mut().for_each(|connection| connection.rooms = Some(rooms.clone()))
        });
        tokio::join!(rooms.run(), desk::follow::follow(&rooms), stalls::watch(&rooms));
    }

    /// From the row's start to its end.
    pub async fn follow_work(&self) {
        tokio::join!(self.store_work(), usage::keep_storing(&self.context));
    }

    /// Stores what has changed of the conversations' work. Then the chats that asked for it look. One whose room is not
    /// served yet looks as that starts.
    async fn store_work(&self) {
        let (context, (news, changed)) = (&self.context, &self.context.work_news);
        loop {
            let sessions = std::mem::take(&mut *lock(news));
            Fault::default().retry("noting background work", || record::store_changes(context)).await;
            for session_id in sessions {
                for chat in record::askers_of(context, &session_id) {
                    if let Some((rooms, room)) =
                        self.rooms().and_then(|rooms| Some(rooms.clone()).zip(rooms.room_of(&chat)))
                    {
                        runner::signal(&rooms, &room, &chat, Signal::Work(session_id.clone()));
                    }
                }
            }
            changed.notified().await;
        }
    }

    /// The main room's conversation has its tools from the start, even while the homeserver is away.
    async fn bind_main_early(&self, mut signed_in: tokio::sync::oneshot::Receiver<()>) {
        let mut changes = self.context.settings.subscribe();
        loop {
            // A failure shows once the room is served, which then tries again.
            let _ = self.bind_main().await;
            tokio::select! {
                biased;
                _ = &mut signed_in => return,
                _ = changes.changed() => {}
                () = self.context.main.changed.notified() => {}
            }
        }
    }

    async fn bind_main(&self) -> Result<()> {
        let (context, settings) = (&self.context, self.context.settings());
        let Some(named) = settings.main_room.clone().filter(|_| settings.is_complete()) else { return Ok(()) };
        let find = context.journal().await?.write(move |tables| {
            let Some(mut room) = tables.room_id(&named)?.map(|id| tables.room(&id)).transpose()? else {
                return Ok(None);
            };
            while let Some(successor) =
                room.facts.successor.clone().filter(|successor| !room.facts.former.contains(successor))
            {
                room = tables.room(&successor)?;
            }
            Ok(Some((tables.open_chat(room.key, None)?, room)))
        });
        let Some((stored, room)) = find.await? else { return Ok(()) };
        let chat = context.chats.load(&room.id, stored).0;
        *lock(&self.early_main) = Some(chat.clone());
        let settings = settings.for_room(&[vec![room.id], room.facts.former].concat(), Role::MAIN);
        taken::keep_current(context, &chat, &Arc::new(settings))
            .await
            .inspect_err(|error| chat.fault.set("the main room", error))
    }
}
