//! The card's sign-in through the browser, and its sign-out.

use std::sync::Arc;

use serde_json::Value;

use crate::bridge::error::{BridgeError, Result};
use crate::bridge::policy::settings::{AccountSettings, Settings};
use crate::bridge::status::codes::Detail;
use crate::bridge::status::report::BrowserSignIn;
use crate::bridge::supervisor::Bridge;
use crate::matrix::auth::login::Login;
use crate::matrix::auth::oauth::{Grant, GrantError};
use crate::matrix::auth::session::Session;
use crate::matrix::auth::tokens::TokenKeeper;
use crate::matrix::http::server::Server;
use crate::support::lock;
use crate::tasks::Tasks;

impl From<GrantError> for BridgeError {
    fn from(error: GrantError) -> Self {
        match error {
            GrantError::Unsupported => Detail::BrowserUnsupported.into(),
            GrantError::Denied => Detail::BrowserDenied.into(),
            GrantError::Expired => Detail::BrowserExpired.into(),
            GrantError::Matrix(error) => error.into(),
        }
    }
}

impl Bridge {
    /// Gives the address and the code, which stay in the status until the person has used them.
    pub async fn sign_in_with_browser(self: &Arc<Self>, saved: &Value) -> BrowserSignIn {
        self.cancel_browser_sign_in();
        let failed = |error: BridgeError| BrowserSignIn { detail: Some(error.detail()), ..BrowserSignIn::default() };
        let begin = async {
            let account =
                Settings::parse(saved).ok().and_then(|settings| settings.account).ok_or(Detail::InvalidSettings)?;
            let server = Server::discover(&account.homeserver).await?;
            Ok((Grant::begin(&server).await?, server, account))
        };
        let (grant, server, account) = match begin.await {
            Ok(begun) => begun,
            Err(error) => return failed(error),
        };
        let (shown, tasks) = (
            BrowserSignIn { address: Some(grant.address.clone()), code: Some(grant.code.clone()), detail: None },
            Tasks::here(),
        );
        lock(&self.browser).replace((shown.clone(), tasks.clone())).inspect(|(_, earlier)| earlier.stop());
        let (bridge, own) = (self.clone(), tasks.clone());
        tasks.spawn(async move {
            let result = bridge.finish(grant, &server, account).await;
            *lock(&bridge.browser) = result.err().map(|error| (failed(error), own));
        });
        shown
    }

    async fn finish(self: &Arc<Self>, grant: Grant, server: &Server, account: AccountSettings) -> Result<()> {
        let login = Login { homeserver: Some(account.address()), ..grant.finish(server).await? };
        let tokens = TokenKeeper::new(server, account.user_id.clone(), login.clone(), None, None);
        // The browser may be signed in as the person, and the agent must never act as them.
        if let Err(error) = Session::identify(server, &account.user_id, tokens.clone()).await {
            let _ = tokens.sign_out().await;
            return Err(error.into());
        }
        let login = tokens.login.lock().await.clone().unwrap_or(login);
        self.replace_login(Some((account.user_id, login))).await
    }

    /// Ends the account's stored device, however it signed in. Clear the password first, or it signs in again.
    pub async fn sign_out(self: &Arc<Self>) -> Result<()> {
        self.cancel_browser_sign_in();
        if self.context.settings().account.is_some() { self.replace_login(None).await } else { Ok(()) }
    }
}
