//! Applies a save: the settings and credentials come into force, and devices that are no longer used are signed out.

use super::config::settings::Settings;
use super::credentials::RECOVERY_KEY;
use super::error::Result;
use super::rooms::server;
use super::sign_in;
use super::supervisor::Bridge;
use crate::matrix::auth::login::{Credentials, Login};
use crate::support::{lock, now};
use crate::tasks::Tasks;
use serde_json::Value;
use std::sync::Arc;

impl Bridge {
    /// Applies the saved settings together with the credentials. Invalid ones leave the last good ones in force.
    pub async fn configure(self: &Arc<Self>, raw: &Value) {
        let _configuring = self.configuring.lock().await;
        self.configured.send_replace(());
        let settings = match Settings::parse(raw) {
            Ok(settings) => settings,
            Err(error) => {
                if lock(&self.saved).invalid.replace(error.clone()).as_ref() != Some(&error) {
                    tracing::warn!("the setting {error}");
                }
                return;
            }
        };
        lock(&self.saved).invalid = None;
        if settings.account != self.context.settings().account {
            self.cancel_browser_sign_in();
        }
        self.apply(settings).await;
    }

    /// For a change to the stored devices, under the settings that are in force.
    pub async fn apply_credentials(self: &Arc<Self>) {
        let _configuring = self.configuring.lock().await;
        self.apply((*self.context.settings()).clone()).await;
    }

    pub fn cancel_browser_sign_in(&self) {
        lock(&self.browser).take().inspect(|(_, tasks)| tasks.stop());
    }

    async fn apply(self: &Arc<Self>, settings: Settings) {
        let credentials = sign_in::credentials(&self.context, &settings).await;
        let recovery_key = self.context.credential_store.pasted(RECOVERY_KEY).await.ok().flatten();
        self.sign_out_unused(&settings, credentials.as_ref().ok()).await;
        if settings.is_complete() && credentials.as_ref().is_ok_and(|credentials| !credentials.is_empty()) {
            // If the journal fails here it fails the start too, which names the cause.
            let _ = self.note_choices(&settings).await;
        }
        let key_before = {
            let mut saved = lock(&self.saved);
            saved.credentials = Some(credentials);
            std::mem::replace(&mut saved.recovery_key, recovery_key.clone())
        };
        self.context.settings.send_if_modified(|current| {
            let changed = **current != settings;
            if changed {
                *current = Arc::new(settings);
            }
            changed
        });
        self.connect(false);
        if let Some(rooms) = self.rooms().filter(|_| key_before != recovery_key) {
            rooms.account.client.recovery_key_changed();
        }
    }

    /// Without this, a cleared password would leave its device signed in, and any later one would seem to work.
    async fn sign_out_unused(self: &Arc<Self>, settings: &Settings, credentials: Option<&Credentials>) {
        let Some((journal, credentials)) = sign_in::existing_journal(&self.context).await.zip(credentials.cloned())
        else {
            return;
        };
        let settings = settings.clone();
        let retire = journal.write(move |tables| {
            let is_current = |user_id: &ruma::UserId| {
                settings
                    .account
                    .as_ref()
                    .is_some_and(|account| account.user_id.as_str().eq_ignore_ascii_case(user_id.as_str()))
            };
            // A browser's sign-in for another address must not be taken for the password's.
            let is_unused = |user_id: &ruma::UserId, login: &Login| match login.oauth {
                Some(_) => credentials.password.is_some() && is_current(user_id),
                None => credentials.password.is_none(),
            };
            sign_in::retire(tables, &settings, is_unused)
        });
        if retire.await.unwrap_or(false) {
            self.connection.borrow().as_ref().inspect(|connection| connection.tasks.stop());
            self.accounts.forget().await;
            self.connection.send_replace(None);
        }
        let (context, tasks) = (self.context.clone(), Tasks::here());
        lock(&self.signing_out).replace(tasks.clone()).inspect(|earlier| earlier.stop());
        tasks.spawn(async move {
            if let Some(journal) = context.open_journal() {
                sign_in::end_devices(journal).await;
            }
        });
    }

    /// Waits for a save that is being applied.
    pub async fn until_configured(&self) {
        drop(self.configuring.lock().await);
    }

    /// A room is read from the moment at which it was chosen, however long the sign-in takes.
    async fn note_choices(&self, settings: &Settings) -> Result<()> {
        let named: Vec<String> =
            settings.main_room.iter().cloned().chain(settings.listed().map(|id| id.to_string())).collect();
        let (owners, user_id) =
            (settings.owners.ids().to_vec(), settings.account.as_ref().map(|account| account.user_id.to_string()));
        let note = self.context.journal().await?.write(move |tables| {
            for room in &named {
                let stored = tables.room_id(room)?.map_or(Ok(None), |id| tables.find_room(&id))?;
                if stored.is_none_or(|stored| stored.user_id != user_id) {
                    tables.choose(room, now())?;
                }
            }
            server::note_owners(tables, owners)
        });
        Ok(note.await?)
    }
}
