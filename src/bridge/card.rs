//! What the settings card asks of the bridge.

use std::sync::Arc;

use napi_derive::napi;
use ruma::UserId;
use serde_json::Value;

use super::account::{Account, SignIn};
use super::check::{Check, Step};
use super::config::room;
use super::config::settings::Settings;
use super::error::Result;
use super::sign_in;
use super::status::codes::Detail;
use super::status::report::{Readiness, RoomStatus};
use super::supervisor::Bridge;
use crate::dsh::host::SessionFacts;
use crate::matrix::address;
use crate::matrix::client::Link;
use crate::matrix::crypto::machine;
use crate::matrix::error::MatrixError;
use crate::matrix::http::server::Server;
use crate::support::now;

#[napi(object, object_from_js = false)]
pub struct Overview {
    pub readiness: Readiness,
    pub rooms: Option<Vec<RoomStatus>>,
    /// Always false, since a save applies at once.
    pub restart_pending: bool,
    pub conversation: Option<ConversationView>,
    /// What `keepConversation` would bind at the next start.
    pub kept: Option<ConversationView>,
}

#[napi(object, object_from_js = false)]
#[derive(Clone)]
pub struct ConversationView {
    pub title: Option<String>,
    pub preset: Option<String>,
    pub approval_policy: Option<String>,
    pub takes_images: bool,
}

impl Bridge {
    pub async fn overview(&self) -> Overview {
        let (context, readiness) = (&self.context, self.readiness().await);
        let mut conversation = None;
        if let Some(session_id) = readiness.session_id.clone()
            && let Ok(Some(SessionFacts { title, preset, approval_policy, .. })) =
                context.sessions.inspect.call(session_id.clone()).await
        {
            let takes_images = context.host.takes_images.call(session_id).await.unwrap_or(false);
            conversation = Some(ConversationView { title, preset, approval_policy, takes_images });
        }
        let keeps = self.main_chat().is_some_and(|chat| {
            let memory = chat.memory();
            memory.stored.state.pinned || memory.settings.as_ref().is_some_and(|settings| settings.keep_conversation)
        });
        Overview {
            rooms: readiness.rooms.clone(),
            readiness,
            restart_pending: false,
            kept: conversation.clone().filter(|_| keeps),
            conversation,
        }
    }

    /// The main room chooses again.
    pub fn forget_conversation(&self) {
        self.context.main.hints().forget = true;
        self.context.main.changed.notify_one();
    }

    pub async fn recommend(self: &Arc<Self>, saved: &Value) -> Value {
        room::recommended(self.check(saved).await.member_count == Some(2))
    }

    pub async fn accept_identity(&self, user_id: &str) -> Result<()> {
        let (rooms, Ok(user_id)) = (self.rooms().ok_or(Detail::ServerUnreachable)?, UserId::parse(user_id)) else {
            return Ok(());
        };
        Ok(rooms.account.client.accept_identity(&user_id).await?)
    }

    /// The person has compared the emoji on the card with those in their client.
    pub async fn confirm_verification(&self, flow_id: &str, matches: bool) -> Result<()> {
        Ok(self.rooms().ok_or(Detail::ServerUnreachable)?.account.client.confirm_verification(flow_id, matches).await?)
    }

    /// Has this machine serve the owners' rooms instead of the one that does.
    pub async fn take_over(&self) -> Result<()> {
        self.rooms().ok_or(Detail::ServerUnreachable)?.take_over().await
    }

    pub async fn check(self: &Arc<Self>, saved: &Value) -> Check {
        let mut check = Check::default();
        if let Err(error) = self.run_check(saved, &mut check).await {
            check.detail = Some(error.detail());
            check.wait_seconds = Some(error.retry_after().as_secs_f64().ceil() as u32).filter(|wait| *wait > 0);
            // A device that was signed in before finds out only now that the server has dropped it.
            if error.is_rejection() {
                check.account = Step::Failed;
            }
        }
        check
    }

    async fn run_check(self: &Arc<Self>, saved: &Value, check: &mut Check) -> Result<()> {
        let (account, settings) = self.account(saved, check).await?;
        let (api, room_id) = (
            &account.client.api,
            match &settings.main_room {
                Some(room) => account.room_id(room, false).await.map(Some),
                None => Ok(None),
            },
        );
        check.look_around(api, room_id.as_ref().ok().and_then(|id| Some(id.as_ref()?.as_str()))).await?;
        room_id.inspect_err(|_| check.membership = Step::Failed)?;
        let borrowed = api.session.is_borrowed() && !machine::has_store(&self.context.directory, api);
        if check.encrypted == Some(true) && borrowed && machine::published_key(api).await?.is_some() {
            return Err(MatrixError::ForeignKeys.into());
        }
        Ok(())
    }

    /// What is written there from now on is heard, once the room is served.
    pub async fn join(self: &Arc<Self>, saved: &Value, room_id: &str) -> Result<()> {
        let (account, _) = self.account(saved, &mut Check::default()).await?;
        let (client, room_id) = (&account.client, address::room_id(room_id).ok_or(Detail::RoomNotJoined)?);
        let chosen = room_id.to_string();
        account.journal.write(move |tables| tables.choose(&chosen, now())).await?;
        client.api.join(&room_id, None).await?;
        let encryption = client.api.get(&["rooms", room_id.as_str(), "state", "m.room.encryption", ""]);
        if encryption.optional::<Value>().await?.is_some() {
            client.publish_keys().await?;
        }
        Ok(())
    }

    async fn account(self: &Arc<Self>, saved: &Value, check: &mut Check) -> Result<(Arc<Account>, Settings)> {
        let settings = Settings::parse(saved).or(Err(Detail::InvalidSettings))?;
        let sign_in = SignIn {
            account: settings.account.clone().ok_or(Detail::InvalidSettings)?,
            credentials: sign_in::credentials(&self.context, &settings).await?,
        };
        check.server = Step::Failed;
        let server = Server::discover(&sign_in.account.homeserver).await?;
        (check.server, check.account) = (Step::Ok, Step::Failed);
        let account = self.accounts.open(&self.context, &server, &sign_in).await?;
        check.account = Step::Ok;
        // The bridge may have given up on a sign-in that works now, or be waiting to try it again.
        let stuck = self.connection.borrow().as_ref().is_some_and(|connection| match &connection.rooms {
            Some(rooms) => matches!(rooms.account.client.link(), Link::Down(error) if error.is_rejection()),
            None => connection.fault.get().is_some(),
        });
        self.connect(stuck);
        Ok((account, settings))
    }
}
