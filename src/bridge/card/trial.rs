//! Tries a sign-in beside the account that runs. Nothing is stored until the settings that go with it are saved.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use ruma::UserId;
use serde_json::Value;

use crate::bridge::credentials::{self, ACCESS_TOKEN, PASSWORD};
use crate::bridge::error::Result;
use crate::bridge::policy::settings::AccountSettings;
use crate::bridge::sign_in::{self, Tried};
use crate::bridge::status::codes::Detail;
use crate::bridge::supervisor::Bridge;
use crate::config::Fields;
use crate::matrix::api::Api;
use crate::matrix::auth::login::{Credentials, Login, LoginStore};
use crate::matrix::auth::session::Session;
use crate::matrix::error::MatrixError;
use crate::matrix::http::server::Server;
use crate::support::lock;

struct Unstored;

impl LoginStore for Unstored {
    fn load(&self) -> BoxFuture<'_, std::result::Result<Option<Login>, MatrixError>> {
        Box::pin(async { Ok(None) })
    }

    fn save(&self, _: Option<Login>) -> BoxFuture<'_, std::result::Result<(), MatrixError>> {
        Box::pin(async { Ok(()) })
    }
}

impl Bridge {
    /// The card offers the recovery key of the present account alone, so that account is not left with its key unsaved.
    pub(super) async fn may_change_to(&self, user_id: &UserId) -> Result<()> {
        match self.rooms().filter(|rooms| rooms.account.client.user_id() != user_id) {
            Some(rooms) if rooms.account.recovery_keys.is_unsaved().await => Err(Detail::RecoveryKeyUnsaved.into()),
            _ => Ok(()),
        }
    }

    /// For a save of the account's fields. Clearing a credential is a sign-out, which needs no trial.
    pub(super) async fn try_credentials(
        self: &Arc<Self>,
        account: Option<AccountSettings>,
        has_moved: bool,
        typed: &Value,
    ) -> Result<()> {
        let (store, has_typed) = (&self.context.credential_store, |name| Fields(typed).get(name).is_some());
        let Some(account) = account.filter(|_| has_moved || has_typed(PASSWORD) || has_typed(ACCESS_TOKEN)) else {
            return Ok(());
        };
        let next = async |name| match typed.get(name) {
            Some(Value::Null) => Result::Ok(None),
            _ if has_typed(name) => Ok(Fields(typed).text(name)?),
            _ => Ok(store.pasted(name).await?),
        };
        let credentials = credentials::from(next(PASSWORD).await?, next(ACCESS_TOKEN).await?);
        if credentials.is_empty() {
            let is_cleared = [PASSWORD, ACCESS_TOKEN].iter().any(|name| typed.get(name).is_some());
            return if is_cleared || self.rooms().is_none() { Ok(()) } else { Err(Detail::NoCredential.into()) };
        }
        self.may_change_to(&account.user_id).await?;
        self.try_sign_in(&Server::discover(&account.homeserver).await?, account, credentials, None).await
    }

    /// A new device is kept for the save that follows. A cancellation still ends it, so this goes on if its caller is dropped.
    pub(super) async fn try_sign_in(
        self: &Arc<Self>,
        server: &Server,
        account: AccountSettings,
        credentials: Credentials,
        owner: Option<&UserId>,
    ) -> Result<()> {
        let (bridge, server, owner) = (self.clone(), server.clone(), owner.map(ToOwned::to_owned));
        let cancel = lock(&self.setting_up).cancel.clone();
        let trial = tokio::spawn(async move {
            let is_running = bridge.rooms().filter(|rooms| rooms.account.client.link().is_up()).filter(|_| {
                bridge.context.settings().account.as_ref() == Some(&account)
                    && lock(&bridge.saved).credentials.as_ref().is_some_and(|saved| saved.as_ref() == Ok(&credentials))
            });
            // A homeserver allows only a few sign-ins.
            let own;
            let api = match &is_running {
                Some(rooms) => &rooms.account.client.api,
                None => {
                    let session = Session::open(&server, &account.user_id, &credentials, Arc::new(Unstored)).await?;
                    own = Api { session };
                    &own
                }
            };
            let lacks_owner = async { Some(api.lacks_account(owner.as_ref()?).await) }.await == Some(true);
            if is_running.is_none() && credentials.password.is_some() {
                let tokens = api.session.tokens.clone();
                // The device that is stored has the account's keys, so it stays.
                if lacks_owner || cancel.is_cancelled() || sign_in::has_device(&bridge.context, &account).await {
                    let _ = tokens.sign_out().await;
                } else {
                    bridge.keep_tried(Tried { account, credentials, device: Some(tokens) });
                }
            } else if !lacks_owner && !cancel.is_cancelled() && bridge.is_by_browser() {
                // Left in place, that sign-in would go on winning over the token.
                bridge.keep_tried(Tried { account, credentials, device: None });
            }
            if lacks_owner { Err(Detail::OwnerUnknown.into()) } else { Ok(()) }
        });
        trial.await.unwrap_or(Err(Detail::MatrixStartFailed.into()))
    }

    fn is_by_browser(&self) -> bool {
        matches!(lock(&self.saved).credentials, Some(Ok(Credentials { browser_device: Some(_), .. })))
    }

    pub(super) fn keep_tried(&self, tried: Tried) {
        let earlier = lock(&self.setting_up).tried.replace(tried);
        earlier.into_iter().for_each(Tried::sign_out);
    }
}
