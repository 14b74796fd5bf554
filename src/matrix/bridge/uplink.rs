//! The account's side of the row: credentials, journal and connection. Each is opened once, for whichever of the
//! bridge and remote crosstalk asks first, and not at all if neither does.

use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::OnceCell;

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
    journal: OnceCell<Arc<Journal>>,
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
            journal: OnceCell::new(),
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

    pub async fn journal(&self) -> Result<&Arc<Journal>, Detail> {
        self.journal
            .get_or_try_init(|| self.hindered.persist(|| async { Ok(Arc::new(Journal::open(&self.directory)?)) }))
            .await
    }

    pub fn open_connection(&self) -> Option<&Arc<Connection>> {
        self.connection.get()?.as_ref().ok()
    }

    pub async fn connection(&self, account: &Account) -> Result<Arc<Connection>, Detail> {
        let connect = || async {
            let (credentials, journal) = (self.credentials().await?, self.journal().await?);
            let api = self.hindered.persist(|| self.sign_in(account, credentials, journal)).await?;
            let connection =
                Arc::new(Connection::new(api, journal.clone(), self.directory.clone(), self.vault.clone()));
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

    async fn sign_in(
        &self,
        account: &Account,
        credentials: &Credentials,
        journal: &Arc<Journal>,
    ) -> Result<Api, ApiError> {
        let server = Server::discover(&account.homeserver).await?;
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
