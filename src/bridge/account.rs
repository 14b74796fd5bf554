//! The signed-in account. The bridge, the card and remote crosstalk share one device, since a homeserver allows only a
//! few sign-ins.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use ruma::{OwnedRoomId, OwnedUserId};
use tokio::sync::Mutex;

use super::context::Context;
use super::error::Result;
use super::recovery_keys::RecoveryKeys;
use super::sign_in::note_account;
use crate::bridge::policy::settings::AccountSettings;
use crate::journal::database::Flush;
use crate::journal::error::JournalError;
use crate::journal::store::Journal;
use crate::journal::tables::Tables;
use crate::matrix::api::Api;
use crate::matrix::auth::login::{Credentials, Login, LoginStore};
use crate::matrix::auth::session::Session;
use crate::matrix::client::Client;
use crate::matrix::crypto::machine;
use crate::matrix::error::MatrixError;
use crate::matrix::http::server::Server;

pub struct Account {
    pub client: Client,
    pub journal: Arc<Journal>,
    pub recovery_keys: RecoveryKeys,
}

impl Account {
    /// The ID of a room given by ID or alias. With `pin`, an alias keeps the meaning that it has now.
    pub async fn room_id(&self, room: &str, pin: bool) -> Result<OwnedRoomId> {
        let alias = room.to_owned();
        if let Some(known) = self.journal.read(move |tables| tables.room_id(&alias)).await? {
            return Ok(known);
        }
        let (alias, id) = (room.to_owned(), self.client.api.resolve_alias(room).await?);
        if !pin {
            return Ok(id);
        }
        Ok(self.journal.write(move |tables| tables.pin_alias(&alias, &id).map(|()| id)).await?)
    }
}

/// A change to either means another connection.
#[derive(Clone, PartialEq)]
pub struct SignIn {
    pub account: AccountSettings,
    pub credentials: Credentials,
}

#[derive(Default)]
pub struct Accounts(Mutex<Option<(SignIn, Arc<Account>)>>);

impl Accounts {
    /// Its tokens are about to end.
    pub async fn forget(&self) {
        self.0.lock().await.take();
    }

    /// The running device or the stored one. It signs in only if there is neither, or the server has rejected it.
    pub async fn open(&self, context: &Context, server: &Server, sign_in: &SignIn) -> Result<Arc<Account>> {
        let mut last = self.0.lock().await;
        if let Some((_, account)) = last.as_ref().filter(|(last, _)| last == sign_in)
            && !account.client.api.session.is_rejected().await
        {
            return Ok(account.clone());
        }
        let (SignIn { account: settings @ AccountSettings { user_id, .. }, credentials }, journal) =
            (sign_in, context.journal().await?.clone());
        let store = Arc::new(StoredLogin {
            journal: journal.clone(),
            user_id: user_id.clone(),
            homeserver: settings.address(),
        });
        let open = || Session::open(server, user_id, credentials, store.clone());
        let mut api = Api { session: open().await? };
        // Our own device, whose store is lost. Others hold its old keys, so it starts again as a new one.
        if credentials.password.is_some()
            && !machine::has_store(&context.directory, &api)
            && machine::published_key(&api).await?.is_some()
        {
            api.session.abandon_device().await?;
            api = Api { session: open().await? };
        }
        let signed_in = user_id.clone();
        journal.commit(Flush::Later, move |tables| note_account(tables, &signed_in)).await?;
        let recovery_keys = RecoveryKeys {
            credential_store: context.credential_store.clone(),
            journal: journal.clone(),
            user_id: user_id.clone(),
        };
        let client = Client::new(api, context.directory.clone(), Arc::new(recovery_keys.clone()));
        let account = Arc::new(Account { client, journal, recovery_keys });
        *last = Some((sign_in.clone(), account.clone()));
        Ok(account)
    }
}

pub struct StoredLogin {
    pub journal: Arc<Journal>,
    pub user_id: OwnedUserId,
    pub homeserver: String,
}

fn not_saved<T>(result: std::result::Result<T, JournalError>) -> std::result::Result<T, MatrixError> {
    result.map_err(|error| MatrixError::LoginNotSaved(Arc::new(error)))
}

impl LoginStore for StoredLogin {
    fn load(&self) -> BoxFuture<'_, std::result::Result<Option<Login>, MatrixError>> {
        let user_id = self.user_id.clone();
        self.journal.read(move |tables| tables.login(&user_id)).map(not_saved).boxed()
    }

    fn save(&self, login: Option<Login>) -> BoxFuture<'_, std::result::Result<(), MatrixError>> {
        let (user_id, homeserver) = (self.user_id.clone(), Some(self.homeserver.clone()));
        let save = move |tables: Tables<'_>| {
            // A renewal that ends after a sign-out must not bring the device back.
            let is_stored = |login: &Login| {
                Ok::<_, JournalError>(
                    tables.login::<Login>(&user_id)?.is_some_and(|stored| stored.device_id == login.device_id),
                )
            };
            match login {
                Some(login) if login.access_token.is_some() && !is_stored(&login)? => Ok(()),
                login => tables.set_login(&user_id, login.map(|login| Login { homeserver, ..login })),
            }
        };
        self.journal.write(save).map(not_saved).boxed()
    }
}
