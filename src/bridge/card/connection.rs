//! "Check connection" and "Recommended", which sign in with the saved values whether or not the bridge runs.

use std::sync::Arc;

use napi_derive::napi;
use serde_json::{Value, json};

use super::check::{Check, Step};
use crate::bridge::account::{Account, SignIn};
use crate::bridge::error::Result;
use crate::bridge::policy::room;
use crate::bridge::policy::room::Policy;
use crate::bridge::policy::settings::{Settings, merged};
use crate::bridge::sign_in;
use crate::bridge::status::codes::Detail;
use crate::bridge::supervisor::Bridge;
use crate::config::Fields;
use crate::matrix::client::Link;
use crate::matrix::crypto::machine;
use crate::matrix::error::MatrixError;
use crate::matrix::http::server::Server;
use crate::matrix::users::Users;

#[napi(object, object_from_js = false)]
pub struct Recommendation {
    /// The settings that it would change, and no others.
    #[napi(ts_type = "Record<string, unknown>")]
    pub changes: Value,
    /// Why the main room could not be looked at. Then nothing is recommended.
    pub detail: Option<Detail>,
}

impl Bridge {
    pub async fn recommendation(self: &Arc<Self>, saved: &Value) -> Recommendation {
        let check = self.check(saved).await;
        let Some(members) = check.member_count else {
            return Recommendation { changes: json!({}), detail: check.detail.or(Some(Detail::NotARoomAddress)) };
        };
        let mut changes =
            merged([&json!({"respondToAll": false, "fallbackReply": false}), &room::recommended(members == 2)]);
        let read = |key: &str, value: &Value| Policy::parse(Fields(&json!({key: value})), &Users::default());
        changes
            .as_object_mut()
            .into_iter()
            .for_each(|all| all.retain(|key, value| read(key, value) != read(key, &saved[key])));
        Recommendation { changes, detail: None }
    }

    pub async fn check(self: &Arc<Self>, saved: &Value) -> Check {
        let mut check = Check::default();
        if let Err(error) = self.run_check(saved, &mut check).await {
            (check.detail, check.wait_seconds) = (Some(error.detail()), error.wait_seconds());
            // A device that was signed in before finds out only now that the server has dropped it.
            if error.is_rejection() {
                check.account = Step::Failed;
            }
        }
        check
    }

    async fn run_check(self: &Arc<Self>, saved: &Value, check: &mut Check) -> Result<()> {
        let (account, settings) = self.checked_account(saved, check).await?;
        let api = &account.client.api;
        let room_id = match &settings.main_room {
            Some(room) => account.room_id(room, false).await.map(Some),
            None => Ok(None),
        };
        check.look_around(api, room_id.as_ref().ok().and_then(|id| Some(id.as_ref()?.as_str()))).await?;
        room_id.inspect_err(|_| check.membership = Step::Failed)?;
        let borrowed = api.session.is_borrowed() && !machine::has_store(&self.context.directory, api);
        if check.encrypted == Some(true) && borrowed && machine::published_key(api).await?.is_some() {
            return Err(MatrixError::ForeignKeys.into());
        }
        Ok(())
    }

    pub async fn saved_account(self: &Arc<Self>, saved: &Value) -> Result<(Arc<Account>, Settings)> {
        self.checked_account(saved, &mut Check::default()).await
    }

    async fn checked_account(self: &Arc<Self>, saved: &Value, check: &mut Check) -> Result<(Arc<Account>, Settings)> {
        let settings = Settings::parse(saved).or(Err(Detail::InvalidSettings))?;
        let sign_in = SignIn {
            account: settings.account.clone().ok_or(Detail::InvalidSettings)?,
            credentials: sign_in::credentials(&self.context, &settings).await?,
        };
        check.server = Step::Failed;
        let server = Server::discover(&sign_in.account.homeserver).await?;
        (check.server, check.account) = (Step::Ok, Step::Failed);
        if sign_in.credentials.is_empty() {
            return Err(Detail::NoCredential.into());
        }
        let account = self.accounts.open(&self.context, &server, &sign_in).await?;
        check.account = Step::Ok;
        self.connect_if_stuck();
        Ok((account, settings))
    }

    /// The bridge may have given up on a sign-in that works now, or be waiting to try it again.
    pub(super) fn connect_if_stuck(self: &Arc<Self>) {
        let stuck = self.connection.borrow().as_ref().is_some_and(|connection| match &connection.rooms {
            Some(rooms) => matches!(rooms.account.client.link(), Link::Down(error) if error.is_rejection()),
            None => connection.fault.get().is_some(),
        });
        self.connect(stuck);
    }
}
