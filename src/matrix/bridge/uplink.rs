//! The account's side of the row: credentials, journal and connection. Each is opened once, for whichever of the
//! bridge and remote crosstalk asks first, and not at all if neither does.

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use futures_util::FutureExt;
use tokio::sync::OnceCell;

use super::hindrance::Hindered;
use crate::matrix::api::{Api, Server};
use crate::matrix::connection::{Connection, Link};
use crate::matrix::crypto::{self, Vault};
use crate::matrix::http::ApiError;
use crate::matrix::journal::Journal;
use crate::matrix::settings::{self, Account, Credentials};
use crate::matrix::sign_in::Session;
use crate::matrix::status::Detail;

pub struct Uplink {
    pub directory: PathBuf,
    vault: Vault,
    /// As they were when they were first needed.
    pub credentials: OnceLock<Credentials>,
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
            credentials: OnceLock::new(),
            journal: OnceCell::new(),
            connection: OnceCell::new(),
            hindered: Hindered::default(),
        }
    }

    pub async fn saved_credentials(&self) -> Result<Credentials, Detail> {
        let read =
            |name: &str| self.vault.read.call(name.to_owned()).map(|read| read.or(Err(Detail::CredentialUnavailable)));
        Ok(Credentials::clean(read(settings::PASSWORD).await?, read(settings::ACCESS_TOKEN).await?))
    }

    pub async fn credentials(&self) -> Result<&Credentials, Detail> {
        let saved = self.saved_credentials().await?;
        Ok(self.credentials.get_or_init(|| saved))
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
                if AssertUnwindSafe(running.clone().run()).catch_unwind().await.is_err() {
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
