//! The first run, and a change of account. Nothing is saved until the values are known to work.

use std::sync::Arc;

use reqwest::Method;
use ruma::OwnedUserId;
use serde_json::{Value, json};

use super::result::CardResult;
use crate::bridge::credentials;
use crate::bridge::error::Result;
use crate::bridge::policy::settings::Settings;
use crate::bridge::policy::{edits, settings};
use crate::bridge::rooms::greeting;
use crate::bridge::status::codes::Detail;
use crate::bridge::supervisor::Bridge;
use crate::config::{self, ConfigError, Fields};
use crate::matrix::address;
use crate::matrix::error::MatrixError;
use crate::matrix::http::server::Server;
use crate::support::lock;

fn required_id(form: Fields<'_>, key: &str) -> std::result::Result<OwnedUserId, ConfigError> {
    match settings::user_id(form, key)? {
        Some(id) if address::is_usual_user_id(id.as_str()) && id.localpart() != "*" => Ok(id),
        typed => config::probably(
            key,
            "must be a full ID",
            typed.and_then(|id| address::likely_user_id(id.as_str())).filter(|id| !id.starts_with("@*")),
        ),
    }
}

impl Bridge {
    /// Ends the set-up that was under way, and runs this one until it is cancelled in turn.
    pub(super) async fn step(&self, work: impl Future<Output = Result<CardResult>>) -> CardResult {
        self.cancel_set_up();
        let cancel = lock(&self.setting_up).cancel.clone();
        let ended = cancel.run_until_cancelled(work).await;
        ended.map_or_else(CardResult::cancelled, |ended| ended.unwrap_or_else(|error| Err(error).into()))
    }

    /// Finds the homeserver and signs in, or begins that in the browser. Gives the settings to save.
    pub async fn set_up(self: &Arc<Self>, form: &Value) -> CardResult {
        self.step(self.try_set_up(Fields(form))).await
    }

    async fn try_set_up(self: &Arc<Self>, form: Fields<'_>) -> Result<CardResult> {
        let (before, by_browser) = (self.context.settings(), form.flag("browser", false)?);
        let user_id = required_id(form, "userId")?;
        let mut credentials = credentials::from(form.text("password")?, form.text("token")?);
        // The saved password goes to no other account.
        if credentials.is_empty() && before.account.as_ref().is_none_or(|account| account.user_id == user_id) {
            credentials.password = self.context.credential_store.credentials().await?.password;
        }
        if credentials.is_empty() && !by_browser {
            config::invalid("password", "is required")?;
        }
        let owner = required_id(form, "owner")?;
        // The form shows the first owner, so that is the one that it replaces.
        let others = before.owners.ids().iter().skip(1).map(String::as_str).filter(|id| *id != owner);
        let owners: Vec<&str> = [owner.as_str()].into_iter().chain(others).collect();
        if owners.contains(&user_id.as_str()) {
            return Err(Detail::OwnAccount.into());
        }
        let workspace_id =
            form.text("workspaceId")?.map_or_else(|| config::invalid("workspaceId", "is required"), Ok)?;
        self.may_change_to(&user_id).await?;
        let (server, address) = self.find_homeserver(form, &user_id).await?;
        let mut changes = json!({"homeserverUrl": address, "userId": user_id, "workspaceId": workspace_id});
        edits::check(&changes)?;
        changes["owners"] = json!(owners);
        let account = Settings::parse(&changes)?.account.ok_or(Detail::InvalidSettings)?;
        // Most servers say this to anyone, which spares one of the few sign-ins that they allow.
        if owner.server_name() == user_id.server_name()
            && server.name().await.is_some_and(|name| name == owner.server_name().as_str())
            && let Err(MatrixError::Refused { status: 404, .. }) =
                server.v3(Method::GET, &["profile", owner.as_str()]).send().await
        {
            return Err(Detail::OwnerUnknown.into());
        }
        if by_browser {
            return self.begin_in_browser(server, account, changes).await;
        }
        self.try_sign_in(&server, account, credentials, Some(&owner)).await?;
        Ok(Ok(changes).into())
    }

    /// The one that was typed, the one that is saved for this server name, or the one that the name leads to.
    async fn find_homeserver(&self, form: Fields<'_>, user_id: &OwnedUserId) -> Result<(Server, String)> {
        if let Some(urls) = form.parsed("homeserverUrl", address::homeserver, "an address like https://example.org")? {
            return Ok((Server::discover(&urls).await?, form.text("homeserverUrl")?.unwrap_or_default()));
        }
        let saved = self
            .context
            .settings()
            .account
            .clone()
            .filter(|account| account.user_id.server_name() == user_id.server_name());
        if let Some(account) = saved
            && let Ok(server) = Server::discover(&account.homeserver).await
        {
            return Ok((server, account.address()));
        }
        match Server::of_name(user_id.server_name()).await {
            Ok(server) => Ok((server.clone(), server.address().to_owned())),
            Err(error @ MatrixError::Certificate) => Err(error.into()),
            Err(_) => Err(Detail::HomeserverNotFound.into()),
        }
    }

    /// Opens a direct chat with an owner, now or once the account is connected. A second call makes no second chat.
    pub async fn greet(self: &Arc<Self>, owner: String) -> Result<()> {
        if !self.context.settings().owners.contains(&owner) {
            return Err(Detail::OwnerUnknown.into());
        }
        self.context.journal().await?.write(move |tables| greeting::set_due(tables, owner, true)).await?;
        self.connect_if_stuck();
        if let Some(rooms) = self.rooms() {
            rooms.greet_owners().await;
        }
        Ok(())
    }
}
