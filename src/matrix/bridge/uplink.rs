//! The account's side of the row: credentials, journal and connection. Each is opened once, for whichever of the
//! bridge and remote crosstalk asks first, and not at all if neither does.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use tokio::sync::{Mutex, OnceCell};

use super::hindrance::Hindered;
use crate::matrix::api::{Api, ApiError, Server, Session};
use crate::matrix::connection::{Connection, Link};
use crate::matrix::credentials::{Credentials, Vault};
use crate::matrix::crypto;
use crate::matrix::journal::Journal;
use crate::matrix::settings::Account;
use crate::matrix::status::Detail;
use crate::support::survive;

pub struct Uplink {
    pub directory: PathBuf,
    pub vault: Vault,
    /// As they were when they were first needed.
    pub credentials: OnceCell<Credentials>,
    journal: OnceLock<Arc<Journal>>,
    /// The last sign-in, which the card and the bridge share. A homeserver allows only a few.
    signed_in: Mutex<Option<(Account, Credentials, Arc<Connection>)>>,
    /// A rejected sign-in is kept too, so that it is not tried again.
    connection: OnceCell<Result<Arc<Connection>, Detail>>,
    pub hindered: Hindered,
}

impl Uplink {
    pub fn new(directory: PathBuf, vault: Vault) -> Self {
        Self {
            directory,
            vault,
            credentials: OnceCell::new(),
            journal: OnceLock::new(),
            signed_in: Mutex::default(),
            connection: OnceCell::new(),
            hindered: Hindered::default(),
        }
    }

    pub async fn credentials(&self) -> Result<&Credentials, Detail> {
        self.credentials.get_or_try_init(|| self.vault.credentials()).await
    }

    pub fn open_journal(&self) -> Option<&Journal> {
        self.journal.get().map(|journal| &**journal)
    }

    pub fn try_journal(&self) -> Result<&Arc<Journal>, Detail> {
        if let Some(journal) = self.journal.get() {
            return Ok(journal);
        }
        let opened = Arc::new(Journal::open(&self.directory)?);
        Ok(self.journal.get_or_init(|| opened))
    }

    pub async fn journal(&self) -> Result<&Arc<Journal>, Detail> {
        self.hindered.persist(|| async { Ok(self.try_journal()?) }).await
    }

    pub fn open_connection(&self) -> Option<&Arc<Connection>> {
        self.connection.get()?.as_ref().ok()
    }

    pub async fn connection(&self, account: &Account) -> Result<Arc<Connection>, Detail> {
        let connect = || async {
            let credentials = self.credentials().await?;
            let sign_in =
                || async { self.device(Server::discover(&account.homeserver).await?, account, credentials).await };
            let connection = self.hindered.persist(sign_in).await?;
            let running = connection.clone();
            tokio::spawn(async move {
                if survive(running.clone().run()).await.is_none() {
                    running.report(Link::Down(Detail::MatrixStartFailed));
                }
            });
            Ok(connection)
        };
        self.connection.get_or_init(connect).await.clone()
    }

    /// The running device or the stored one. It signs in only if there is neither, or the server has rejected it.
    pub async fn device(
        &self,
        server: Server,
        account: &Account,
        credentials: &Credentials,
    ) -> Result<Arc<Connection>, ApiError> {
        let mut signed_in = self.signed_in.lock().await;
        if let Some((_, _, connection)) = signed_in.as_ref().filter(|last| (&last.0, &last.1) == (account, credentials))
            && connection.api.session.token().await.is_ok()
        {
            return Ok(connection.clone());
        }
        let journal = self.try_journal()?;
        let api = self.sign_in(server, account, credentials, journal).await?;
        let connection = Arc::new(Connection::new(api, journal.clone(), self.directory.clone(), self.vault.clone()));
        *signed_in = Some((account.clone(), credentials.clone(), connection.clone()));
        Ok(connection)
    }

    async fn sign_in(
        &self,
        server: Server,
        account: &Account,
        credentials: &Credentials,
        journal: &Arc<Journal>,
    ) -> Result<Api, ApiError> {
        let open = || Session::open(&server, &account.user_id, credentials, Some(journal));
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
    }
}
