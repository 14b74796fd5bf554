//! The server-side backup of room keys. Keys are fetched one by one as events need them, so a backup of any size
//! costs nothing to restore.

use matrix_sdk_crypto::olm::ExportedRoomKey;
use matrix_sdk_crypto::store::types::BackupDecryptionKey;
use matrix_sdk_crypto::types::RoomKeyBackupInfo;
use ruma::RoomId;
use ruma::api::client::backup::{KeyBackupData, add_backup_keys};
use ruma::events::secret::request::SecretName;
use serde_json::{Value, json};

use super::machine::Crypto;
use super::secrets::{Secrets, SetUpError};
use super::store::failed;
use crate::matrix::api::Api;
use crate::matrix::error::MatrixError;
use crate::support::lock;

const MAX_REMEMBERED_MISSES: usize = 2000;

/// The current backup's version and description.
async fn current(api: &Api) -> Result<Option<(String, RoomKeyBackupInfo)>, MatrixError> {
    let Some(backup) = api.get(&["room_keys", "version"]).optional::<Value>().await? else { return Ok(None) };
    let version = backup["version"].as_str().ok_or(MatrixError::Malformed)?.to_owned();
    Ok(Some((version, serde_json::from_value(backup).or(Err(MatrixError::Malformed))?)))
}

impl Crypto {
    /// Makes a backup unless the account has one. Its key goes to secret storage first.
    pub(super) async fn create_backup(&self, api: &Api, secrets: &Secrets<'_>) -> Result<(), MatrixError> {
        if current(api).await?.is_some() {
            return Ok(());
        }
        let key = BackupDecryptionKey::new();
        secrets.put(SecretName::RecoveryKey, &key.to_base64()).await?;
        let mut description = key.to_backup_info();
        self.machine.backup_machine().sign_backup(&mut description).await.map_err(failed)?;
        api.post(&["room_keys", "version"], &json!(description)).send().await
    }

    /// Uses the backup only if we hold its private key, so that a server cannot make us upload keys to one of its own.
    pub(super) async fn enable_backup(&self, api: &Api, secrets: Option<&Secrets<'_>>) -> Result<(), SetUpError> {
        let backups = self.machine.backup_machine();
        let known = backups.get_backup_keys().await.map_err(failed)?;
        let stored = match secrets {
            Some(secrets) => secrets.get(SecretName::RecoveryKey).await?,
            None => None,
        };
        let handed_over =
            self.machine.store().get_secrets_from_inbox(&SecretName::RecoveryKey).await.map_err(failed)?;
        let texts = stored.into_iter().chain(handed_over.iter().map(|secret| secret.to_string()));
        let keys: Vec<_> = known
            .decryption_key
            .into_iter()
            .chain(texts.filter_map(|key| BackupDecryptionKey::from_base64(&key).ok()))
            .collect();
        let mut keys = keys.into_iter();
        let usable = current(api)
            .await?
            .and_then(|(version, info)| Some((version, keys.find(|key| key.backup_key_matches(&info))?)));
        if known.backup_version.is_some()
            && known.backup_version.as_ref() != usable.as_ref().map(|(version, _)| version)
        {
            backups.disable_backup().await.map_err(failed)?;
        }
        lock(&self.status).backup = false;
        let Some((version, key)) = usable else { return Ok(()) };
        let public = key.megolm_v1_public_key();
        public.set_version(version.clone());
        backups.save_decryption_key(Some(key), Some(version)).await.map_err(failed)?;
        backups.enable_backup_v1(public).await.map_err(failed)?;
        lock(&self.not_in_backup).clear();
        lock(&self.status).backup = true;
        Ok(())
    }

    pub(super) async fn back_up(&self, api: &Api) -> Result<(), MatrixError> {
        while self.status().backup
            && let Some((id, batch)) = self.machine.backup_machine().backup().await.map_err(failed)?
        {
            let request =
                api.put(&["room_keys", "keys"], &json!({"rooms": batch.rooms})).query("version", &*batch.version);
            self.carry::<add_backup_keys::v3::Response>(&id, request).await?;
        }
        Ok(())
    }

    /// Fetches one session's key from the backup, and tells whether that worked.
    pub(super) async fn restore(&self, api: &Api, room_id: &RoomId, session_id: &str) -> bool {
        if !self.status().backup || lock(&self.not_in_backup).contains(session_id) {
            return false;
        }
        let fetch = async {
            let keys = self.machine.backup_machine().get_backup_keys().await.ok()?;
            let (key, version) = keys.decryption_key.zip(keys.backup_version)?;
            let request = api.get(&["room_keys", "keys", room_id.as_str(), session_id]).query("version", &*version);
            let found = request.optional::<KeyBackupData>().await.ok()?;
            // The backup has answered, and would give the same answer for this session's other events.
            let mut asked = lock(&self.not_in_backup);
            if asked.len() >= MAX_REMEMBERED_MISSES {
                asked.clear();
            }
            asked.insert(session_id.to_owned());
            let room_key = key.decrypt_session_data(found?.session_data).ok()?;
            Some((
                ExportedRoomKey::from_backed_up_room_key(room_id.to_owned(), session_id.to_owned(), room_key),
                version,
            ))
        };
        let Some((room_key, version)) = fetch.await else { return false };
        self.machine.store().import_room_keys(vec![room_key], Some(&version), |_, _| ()).await.is_ok()
    }
}
