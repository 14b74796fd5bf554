//! The card's sign-in through the browser.

use std::sync::Arc;

use serde_json::{Value, json};

use super::result::CardResult;
use crate::bridge::error::{BridgeError, Result};
use crate::bridge::policy::settings::{AccountSettings, Settings};
use crate::bridge::sign_in::Tried;
use crate::bridge::status::codes::Detail;
use crate::bridge::status::report::BrowserSignIn;
use crate::bridge::supervisor::Bridge;
use crate::matrix::auth::login::Credentials;
use crate::matrix::auth::oauth::{Grant, GrantError};
use crate::matrix::auth::session::Session;
use crate::matrix::auth::tokens::TokenKeeper;
use crate::matrix::http::server::Server;
use crate::support::lock;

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
    /// For the account that is saved.
    pub async fn sign_in_with_browser(self: &Arc<Self>, saved: &Value) -> CardResult {
        self.step(async {
            let account = Settings::parse(saved).ok().and_then(|it| it.account).ok_or(Detail::InvalidSettings)?;
            self.begin_in_browser(Server::discover(&account.homeserver).await?, account, json!({})).await
        })
        .await
    }

    /// Its address and code stay in the status until the person has used them.
    pub(super) async fn begin_in_browser(
        &self,
        server: Server,
        account: AccountSettings,
        changes: Value,
    ) -> Result<CardResult> {
        let grant = Grant::begin(&server).await?;
        let shown =
            BrowserSignIn { address: Some(grant.address.clone()), code: Some(grant.code.clone()), detail: None };
        let mut setting_up = lock(&self.setting_up);
        (setting_up.shown, setting_up.waiting) = (Some(shown), Some((grant, server, account, changes)));
        Ok(CardResult { waits: Some(true), ..CardResult::default() })
    }

    /// Waits for the person, and gives the settings to save.
    pub async fn finish_in_browser(&self) -> CardResult {
        let (waiting, cancel) = {
            let mut setting_up = lock(&self.setting_up);
            (setting_up.waiting.take(), setting_up.cancel.clone())
        };
        let finish = async {
            let (grant, server, account, changes) = waiting?;
            Some(self.finish(grant, &server, account).await.map(|()| changes))
        };
        let Some(finished) = cancel.run_until_cancelled(finish).await.flatten() else { return CardResult::cancelled() };
        let detail = finished.as_ref().err().map(BridgeError::detail);
        lock(&self.setting_up).shown = detail.map(|_| BrowserSignIn { detail, ..BrowserSignIn::default() });
        finished.into()
    }

    async fn finish(&self, grant: Grant, server: &Server, account: AccountSettings) -> Result<()> {
        let tokens = TokenKeeper::new(server, account.user_id.clone(), grant.finish(server).await?, None, None);
        // The browser may be signed in as the person, and the agent must never act as them.
        if let Err(error) = Session::identify(server, &account.user_id, tokens.clone()).await {
            let _ = tokens.sign_out().await;
            return Err(error.into());
        }
        self.keep_tried(Tried { account, credentials: Credentials::default(), device: Some(tokens) });
        Ok(())
    }
}
