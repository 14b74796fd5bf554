//! What the settings card asks of the bridge. It works on the saved values, which may be newer than the running ones.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use napi_derive::napi;
use serde_json::Value;

use super::Bridge;
use crate::dsh::host::SessionFacts;
use crate::matrix::api::{Api, ApiError, Server};
use crate::matrix::check::{self, Check, Step};
use crate::matrix::connection::Connection;
use crate::matrix::settings::{self, Settings};
use crate::matrix::status::{Detail, Readiness};
use crate::matrix::{address, crypto, selection};
use crate::support::now;

#[napi(object, object_from_js = false)]
pub struct Overview {
    pub readiness: Readiness,
    /// Saved values differ from the ones that the bridge started with.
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
    pub async fn overview(&self, saved: &Value) -> Overview {
        let readiness = self.readiness();
        let facts = match readiness.session_id.clone() {
            Some(session_id) => self.sessions.inspect.call(session_id).await.ok().flatten(),
            None => None,
        };
        let takes_images = facts.is_some() && self.host.takes_images.call(()).await.unwrap_or(false);
        let conversation = facts.map(|SessionFacts { title, preset, approval_policy, .. }| ConversationView {
            title,
            preset,
            approval_policy,
            takes_images,
        });
        let (saved, forgotten) = (Settings::parse(saved), self.forgotten.load(Ordering::Relaxed));
        let keeps = saved.as_ref().is_ok_and(|saved| saved.keep_conversation) && !forgotten;
        let credentials = self.uplink.vault.credentials().await.ok();
        let credentials_changed =
            self.uplink.credentials.get().is_some_and(|running| Some(running) != credentials.as_ref());
        Overview {
            readiness,
            restart_pending: saved != self.settings || credentials_changed || forgotten,
            kept: conversation.clone().filter(|_| keeps),
            conversation,
        }
    }

    pub fn forget_conversation(&self) -> Result<(), Detail> {
        selection::forget(self.uplink.open_journal().ok_or(Detail::JournalUnavailable)?)?;
        self.forgotten.store(true, Ordering::Relaxed);
        Ok(())
    }

    pub async fn recommend(&self, saved: &Value) -> Value {
        settings::recommended(self.check(saved).await.member_count)
    }

    pub async fn accept_identity(&self, user_id: &str) -> Result<(), ApiError> {
        self.uplink.open_connection().ok_or(Detail::ServerUnreachable)?.accept_identity(user_id).await
    }

    pub async fn check(&self, saved: &Value) -> Check {
        let mut check = Check::default();
        let look = async |api: &Api, settings: &Settings, check: &mut Check| {
            let room_id = match &settings.room {
                Some(room) => api.room_id(room, self.uplink.open_journal()).await.map(Some),
                None => Ok(None),
            };
            check.look_around(api, room_id.as_ref().ok().and_then(Option::as_deref)).await?;
            room_id.inspect_err(|_| check.membership = Step::Failed)?;
            let borrowed = api.session.password().is_none() && !crypto::has_store(&self.uplink.directory, api);
            if check.encrypted == Some(true) && borrowed && crypto::published_key(api).await?.is_some() {
                return Err(Detail::EncryptionNeedsPassword.into());
            }
            Ok(())
        };
        let checked: Result<(), ApiError> = match self.device(saved, &mut check).await {
            Ok((connection, settings)) => look(&connection.api, &settings, &mut check).await,
            Err(error) => Err(error),
        };
        if let Err(error) = checked {
            check.detail = Some(error.detail());
            check.wait_seconds = Some(error.retry_after().as_secs_f64().ceil() as u32).filter(|wait| *wait > 0);
            // A device that was signed in before finds out only now that the server has dropped it.
            if error.detail().is_final() {
                check.account = Step::Failed;
            }
        }
        check
    }

    /// Gives the cause if it fails.
    pub async fn join(&self, saved: &Value, room_id: &str) -> Option<Detail> {
        let joined = async {
            let (connection, _) = self.device(saved, &mut Check::default()).await?;
            let room_id = address::room_id(room_id).ok_or(Detail::RoomNotJoined)?;
            connection.journal.write(|tables| tables.choose(&room_id, now()))?;
            check::join(&connection.api, &room_id).await?;
            let encryption = connection.api.get(&["rooms", &room_id, "state", "m.room.encryption", ""]);
            if encryption.optional::<Value>().await?.is_some() {
                connection.publish_keys().await?;
            }
            Ok::<_, ApiError>(())
        };
        joined.await.err().map(|error| error.detail())
    }

    async fn device(&self, saved: &Value, check: &mut Check) -> Result<(Arc<Connection>, Settings), ApiError> {
        let settings = Settings::parse(saved).or(Err(Detail::InvalidSettings))?;
        let account = settings.account.as_ref().ok_or(Detail::InvalidSettings)?;
        check.server = Step::Failed;
        let server = Server::discover(&account.homeserver).await?;
        (check.server, check.account) = (Step::Ok, Step::Failed);
        let connection = self.uplink.device(server, account, &self.uplink.vault.credentials().await?).await?;
        check.account = Step::Ok;
        Ok((connection, settings))
    }
}
