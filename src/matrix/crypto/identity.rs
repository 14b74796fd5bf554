//! The account's cross-signing identity: made if there is none, used if there is one, and reset only at a person's word.
//!
//! Each step looks at the server before it acts, so a run that was cut short anywhere is finished by the next. The
//! identity is published last, when its private keys are in secret storage under a recovery key that DSH has saved.

use std::sync::atomic::Ordering;
use std::time::Duration;

use matrix_sdk_crypto::CrossSigningKeyExport;
use ruma::TransactionId;
use ruma::events::secret::request::SecretName;
use serde_json::json;
use tokio::sync::watch;

use super::machine::Crypto;
use super::secrets::{Secrets, SetUpError};
use super::status::Recovery;
use super::store::failed;
use crate::backoff::Backoff;
use crate::matrix::api::Api;
use crate::matrix::auth::login::RecoveryKeyStore;
use crate::matrix::error::MatrixError;
use crate::support::lock;

const OWN_KEYS_TIMEOUT: Duration = Duration::from_secs(60);

impl Crypto {
    /// Keeps the device signed and its room keys backed up. `unlocked` fires when the backup becomes readable.
    pub async fn maintain(&self, api: &Api, recovery_keys: &dyn RecoveryKeyStore, unlocked: &watch::Sender<()>) {
        let mut backoff = Backoff::up_to(300);
        let mut set_up_at = None;
        loop {
            let sign_ins = *lock(&self.published);
            if self.new_recovery_key.swap(false, Ordering::Relaxed) {
                set_up_at = None;
            }
            let round = async {
                if set_up_at != Some(sign_ins) {
                    let recovery = match self.set_up(api, recovery_keys).await {
                        Ok(()) => None,
                        Err(SetUpError::Stuck(recovery)) => Some(recovery),
                        Err(SetUpError::Api(error)) if error.is_refusal() => Some(Recovery::Refused),
                        Err(SetUpError::Api(error)) => return Err(error),
                    };
                    let before = std::mem::replace(&mut lock(&self.status).recovery, recovery);
                    recovery
                        .filter(|_| before != recovery)
                        .inspect(|recovery| tracing::warn!("encryption works, but {recovery}"));
                    unlocked.send_replace(());
                }
                self.back_up(api).await
            };
            match round.await {
                Ok(()) => {
                    set_up_at = Some(sign_ins);
                    backoff.reset();
                    self.chores.notified().await;
                }
                Err(error) if error.is_rejection() => return,
                Err(error) => {
                    // A refusal here means that the backup was replaced.
                    set_up_at = set_up_at.filter(|_| !error.is_refusal());
                    backoff.pause_at_least(error.retry_after()).await;
                }
            }
        }
    }

    /// Has the identity set up again. Also called when anything else that it depends on has changed.
    pub fn recovery_key_changed(&self) {
        self.new_recovery_key.store(true, Ordering::Relaxed);
        self.chores.notify_one();
    }

    /// Only for an identity whose private keys are on no server, and so can never sign this device.
    pub fn reset_identity(&self) {
        self.is_to_reset.store(self.status().recovery == Some(Recovery::NoSecretStorage), Ordering::Relaxed);
        self.recovery_key_changed();
    }

    async fn set_up(&self, api: &Api, recovery_keys: &dyn RecoveryKeyStore) -> Result<(), SetUpError> {
        let has_identity = self.refresh_identity(api).await?;
        if !has_identity || self.is_to_reset.swap(false, Ordering::Relaxed) {
            self.create_identity(api, recovery_keys, has_identity).await?;
            self.refresh_identity(api).await?;
        }
        // The device may be signed already, by us or from another client, and then only the backup needs the key.
        let secrets =
            Secrets::open(api, recovery_keys).await.and_then(|secrets| Ok(secrets.ok_or(Recovery::NoSecretStorage)?));
        let signed = self.sign_device(api, secrets.as_ref().ok()).await;
        self.enable_backup(api, secrets.as_ref().ok()).await?;
        // Another session that has verified this one has handed over the same keys.
        if signed.is_ok() && self.machine.cross_signing_status().await.is_complete() && self.status().signed {
            return Ok(());
        }
        secrets.and(signed)
    }

    /// Asks the server about our own keys, and tells whether the account has an identity.
    async fn refresh_identity(&self, api: &Api) -> Result<bool, MatrixError> {
        let user_id = self.machine.user_id();
        let has_identity =
            self.query_now(api, &[user_id.to_owned()], OWN_KEYS_TIMEOUT).await?.master_keys.contains_key(user_id);
        let device = self.machine.get_device(user_id, self.machine.device_id(), None).await.map_err(failed)?;
        lock(&self.status).signed = has_identity && device.is_some_and(|device| device.is_cross_signed_by_owner());
        Ok(has_identity)
    }

    async fn create_identity(
        &self,
        api: &Api,
        recovery_keys: &dyn RecoveryKeyStore,
        resets: bool,
    ) -> Result<(), SetUpError> {
        let secrets = match Secrets::open(api, recovery_keys).await? {
            Some(secrets) => secrets,
            None => Secrets::create(api, recovery_keys).await?,
        };
        let public = self.machine.bootstrap_cross_signing(resets).await.map_err(failed)?.upload_signing_keys_req;
        let private = self.machine.export_cross_signing_keys().await.map_err(failed)?.ok_or(Recovery::Refused)?;
        for (name, key) in [
            (SecretName::CrossSigningMasterKey, &private.master_key),
            (SecretName::CrossSigningSelfSigningKey, &private.self_signing_key),
            (SecretName::CrossSigningUserSigningKey, &private.user_signing_key),
        ] {
            secrets.put(name, key.as_deref().ok_or(Recovery::Refused)?).await?;
        }
        self.create_backup(api, &secrets).await?;

        let mut keys = json!({
            "master_key": public.master_key, "self_signing_key": public.self_signing_key, "user_signing_key": public.user_signing_key,
        });
        let path = ["keys", "device_signing", "upload"];
        match (api.post(&path, &keys).send().await, api.session.tokens.password_proof()) {
            // A server also asks for the password before it replaces an identity, so look once more that there is none.
            (Err(MatrixError::Refused { session: Some(session), .. }), Some(mut proof)) => {
                if resets || !self.refresh_identity(api).await? {
                    proof["session"] = session.into();
                    keys["auth"] = proof;
                    api.post(&path, &keys).send().await?;
                }
            }
            (uploaded, _) => uploaded?,
        }
        Ok(())
    }

    async fn sign_device(&self, api: &Api, secrets: Option<&Secrets<'_>>) -> Result<(), SetUpError> {
        if let Some(secrets) = secrets
            && !self.machine.cross_signing_status().await.is_complete()
        {
            let export = CrossSigningKeyExport {
                master_key: secrets.get(SecretName::CrossSigningMasterKey).await?,
                self_signing_key: secrets.get(SecretName::CrossSigningSelfSigningKey).await?,
                user_signing_key: secrets.get(SecretName::CrossSigningUserSigningKey).await?,
            };
            self.machine.import_cross_signing_keys(export).await.or(Err(Recovery::NoSecretStorage))?;
        }
        if self.status().signed {
            return Ok(());
        }
        let device =
            self.machine.get_device(self.machine.user_id(), self.machine.device_id(), None).await.map_err(failed)?;
        let signature = device.ok_or(Recovery::Refused)?.verify().await.or(Err(Recovery::NoSecretStorage))?;
        self.upload_signatures(api, &TransactionId::new(), &signature).await?;
        self.refresh_identity(api).await?;
        if self.status().signed { Ok(()) } else { Err(Recovery::Refused.into()) }
    }
}
