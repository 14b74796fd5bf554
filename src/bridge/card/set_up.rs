//! The first run, and a change of account. Nothing is saved until the values are known to work.

use std::sync::Arc;

use ruma::OwnedUserId;
use serde_json::{Value, json};

use crate::bridge::account::SignIn;
use crate::bridge::error::Result;
use crate::bridge::policy::settings::Settings;
use crate::bridge::policy::{edits, settings};
use crate::bridge::rooms::greeting;
use crate::bridge::status::codes::Detail;
use crate::bridge::supervisor::Bridge;
use crate::config::{self, ConfigError, Fields};
use crate::matrix::address;
use crate::matrix::auth::login::Credentials;
use crate::matrix::error::MatrixError;
use crate::matrix::http::server::Server;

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
    /// Finds the homeserver, signs in unless the browser is to, and gives the settings to save. The owner comes last
    /// among `owners`.
    pub async fn set_up(self: &Arc<Self>, form: &Value) -> Result<Value> {
        let (form, before) = (Fields(form), self.context.settings());
        let user_id = required_id(form, "userId")?;
        let password = match form.text("password")? {
            _ if form.flag("browser", false)? => None,
            Some(typed) => Some(typed),
            None => {
                // The saved password goes to no other account.
                let is_same = before.account.as_ref().is_none_or(|account| account.user_id == user_id);
                let saved = self.context.credential_store.credentials().await?.password.filter(|_| is_same);
                Some(saved.map_or_else(|| config::invalid("password", "is required"), Ok)?)
            }
        };
        let owner = required_id(form, "owner")?;
        if owner == user_id {
            config::invalid("owner", "must not be the agent's own account")?;
        }
        let workspace_id =
            form.text("workspaceId")?.map_or_else(|| config::invalid("workspaceId", "is required"), Ok)?;
        let (server, address) = self.find_homeserver(form, &user_id).await?;
        let others = before.owners.ids().iter().map(String::as_str).filter(|id| *id != owner && *id != user_id);
        let owners: Vec<&str> = others.chain([owner.as_str()]).collect();
        let mut changes = json!({"homeserverUrl": address, "userId": user_id, "workspaceId": workspace_id});
        edits::check(&changes)?;
        changes["owners"] = json!(owners);
        if let Some(account) = Settings::parse(&changes)?.account.filter(|_| password.is_some()) {
            let sign_in = SignIn { account, credentials: Credentials { password, ..Credentials::default() } };
            if self.accounts.open(&self.context, &server, &sign_in).await?.client.api.lacks_account(&owner).await {
                return Err(Detail::OwnerUnknown.into());
            }
        }
        Ok(changes)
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
