//! Applies a save: the settings and credentials come into force, and devices that are no longer used are signed out.

use std::sync::Arc;

use ruma::OwnedUserId;
use serde_json::Value;

use super::credentials::RECOVERY_KEY;
use super::erase;
use super::error::Result;
use super::rooms::server;
use super::sign_in::{self, SettingUp, SignOut, Tried};
use super::supervisor::Bridge;
use crate::bridge::policy::settings::Settings;
use crate::journal::store::Journal;
use crate::matrix::auth::login::{Credentials, Login};
use crate::matrix::error::MatrixError;
use crate::support::{lock, now};
use crate::tasks::Tasks;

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
        // If the journal fails here it fails the start too, which names the cause.
        let _ = self.adopt_tried(&settings).await;
        self.apply(settings).await;
    }

    /// Ends the account's stored device, however it signed in. Clear the password first, or it signs in again.
    pub async fn sign_out(self: &Arc<Self>) -> Result<()> {
        self.cancel_set_up();
        let _configuring = self.configuring.lock().await;
        let settings = self.context.settings();
        if settings.account.is_none() {
            return Ok(());
        }
        let journal = self.context.journal().await?;
        let sign_out = journal.read(|tables| SignOut::of_all(tables, true)).await?;
        lock(&self.signing_out).take().inspect(|earlier| earlier.stop());
        let ended = self.end_sign_in(journal, sign_out, &settings, None).await;
        self.apply((*settings).clone()).await;
        ended
    }

    pub fn cancel_set_up(&self) {
        let SettingUp { cancel, tried, .. } = std::mem::take(&mut *lock(&self.setting_up));
        cancel.cancel();
        tried.into_iter().for_each(Tried::sign_out);
    }

    /// Puts a sign-in that was tried for these settings in the place of the stored one.
    async fn adopt_tried(&self, settings: &Settings) -> Result<()> {
        if lock(&self.setting_up).tried.is_none() {
            return Ok(());
        }
        let saved = self.context.credential_store.credentials().await?;
        let is_for_these = |Tried { account, credentials, .. }: &mut Tried| {
            settings.account.as_ref() == Some(account) && (credentials.is_empty() || *credentials == saved)
        };
        let Some(Tried { account, device, .. }) = lock(&self.setting_up).tried.take_if(is_for_these) else {
            return Ok(());
        };
        let mut next = None;
        if let Some(device) = device {
            let login = device.login.lock().await.clone().map_err(MatrixError::from)?;
            next = Some((account.user_id.clone(), Login { homeserver: Some(account.address()), ..login }));
        }
        let (journal, user_id) = (self.context.journal().await?, account.user_id.clone());
        let sign_out = journal.read(move |tables| SignOut::before(tables, &user_id)).await?;
        lock(&self.signing_out).take().inspect(|earlier| earlier.stop());
        self.end_sign_in(journal, sign_out, settings, next).await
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
        let Some(journal) = sign_in::existing_journal(&self.context).await else { return };
        // It may be erasing, and would then take what is planned below for done.
        lock(&self.signing_out).take().inspect(|earlier| earlier.stop());
        if let Some((saved, credentials)) = credentials.map(|credentials| (settings.clone(), credentials.clone()))
            && let Ok(Some(sign_out)) = journal.read(move |tables| SignOut::implied(tables, &saved, &credentials)).await
        {
            // If the journal fails here it fails the start too, and the next save tries again.
            let _ = self.end_sign_in(journal, sign_out, settings, None).await;
        }
        // Not left to the task, which may wait long for a server first.
        let _ = erase::finish(journal, &self.context.directory).await;
        let (context, tasks) = (self.context.clone(), Tasks::here());
        *lock(&self.signing_out) = Some(tasks.clone());
        tasks.spawn(async move {
            if let Some(journal) = context.open_journal() {
                sign_in::finish(journal, &context.directory).await;
            }
        });
    }

    /// The connection ends first, so that it stores nothing more.
    async fn end_sign_in(
        &self,
        journal: &Journal,
        sign_out: SignOut,
        settings: &Settings,
        next: Option<(OwnedUserId, Login)>,
    ) -> Result<()> {
        lock(&self.saved).credentials = None;
        self.connection.send_replace(None).inspect(|ended| ended.tasks.stop());
        self.accounts.forget().await;
        let (settings, directory) = (settings.clone(), self.context.directory.clone());
        if sign_out.leaves_account
            && let Err(error) = erase::scripts(&directory)
        {
            tracing::warn!("the command line's files could not be removed: {error}");
        }
        let commit = journal.write(move |tables| {
            sign_out.commit(tables, &settings, &directory)?;
            next.map_or(Ok(()), |(user_id, login)| tables.set_login(&user_id, Some(login)))
        });
        Ok(commit.await?)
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
