//! The account's secret storage, and the recovery key that opens it.

use matrix_sdk_crypto::secret_storage::SecretStorageKey;
use ruma::events::EventContentFromType;
use ruma::events::secret::request::SecretName;
use ruma::events::secret_storage::key::SecretStorageKeyEventContent;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use super::status::Recovery;
use crate::matrix::api::Api;
use crate::matrix::auth::login::RecoveryKeyStore;
use crate::matrix::error::MatrixError;
use crate::support::random_hex;

const DEFAULT_KEY: &str = "m.secret_storage.default_key";
const ALGORITHM: &str = "m.secret_storage.v1.aes-hmac-sha2";

/// Why the identity could not be set up.
pub enum SetUpError {
    /// It needs a person.
    Stuck(Recovery),
    Api(MatrixError),
}

impl From<Recovery> for SetUpError {
    fn from(recovery: Recovery) -> Self {
        Self::Stuck(recovery)
    }
}

impl From<MatrixError> for SetUpError {
    fn from(error: MatrixError) -> Self {
        Self::Api(error)
    }
}

pub struct Secrets<'a> {
    api: &'a Api,
    key: SecretStorageKey,
}

impl<'a> Secrets<'a> {
    /// Opens the account's storage with the saved key; `None` if the account has none.
    pub async fn open(api: &'a Api, recovery_keys: &dyn RecoveryKeyStore) -> Result<Option<Self>, SetUpError> {
        let default = get(api, DEFAULT_KEY).await?;
        let Some(id) = default["key"].as_str() else { return Ok(None) };
        let candidates = recovery_keys.candidates().await.or(Err(Recovery::KeyNotSaved))?;
        let (fault, description) = (
            if candidates.is_empty() { Recovery::KeyMissing } else { Recovery::KeyWrong },
            get(api, &format!("m.secret_storage.key.{id}")).await?,
        );
        let (key, typed) =
            candidates.into_iter().find_map(|typed| Some((unlock(&typed, id, &description)?, typed))).ok_or(fault)?;
        // If this fails, the key is still where the person put it.
        let _ = recovery_keys.keep(typed).await;
        Ok(Some(Self { api, key }))
    }

    /// Makes the storage. The key is saved before the server hears of it, and a saved key is never replaced, so
    /// the account can never depend on a key that nobody has.
    pub async fn create(api: &'a Api, recovery_keys: &dyn RecoveryKeyStore) -> Result<Self, SetUpError> {
        let id = random_hex(32);
        let typed =
            recovery_keys.for_new_storage(SecretStorageKey::new().to_base58()).await.or(Err(Recovery::KeyNotSaved))?;
        let key = unlock(&typed, &id, &json!({"algorithm": ALGORITHM})).ok_or(Recovery::KeyWrong)?;
        // The specification's key check: 32 zero bytes, encrypted under an empty name.
        let check = json!(key.encrypt(vec![0; 32], &SecretName::from("")));
        let description = json!({"algorithm": ALGORITHM, "iv": check["iv"], "mac": check["mac"]});
        api.set_account_data(&format!("m.secret_storage.key.{id}"), &description).await?;
        api.set_account_data(DEFAULT_KEY, &json!({"key": id})).await?;
        Ok(Self { api, key })
    }

    pub async fn get(&self, name: SecretName) -> Result<Option<String>, SetUpError> {
        let ciphertext = get(self.api, name.as_str()).await?["encrypted"][self.key.key_id()].take();
        let Ok(ciphertext) = serde_json::from_value(ciphertext) else { return Ok(None) };
        Ok(String::from_utf8(self.key.decrypt(&ciphertext, &name).or(Err(Recovery::KeyWrong))?).ok())
    }

    pub async fn put(&self, name: SecretName, secret: &str) -> Result<(), MatrixError> {
        let ciphertext = self.key.encrypt(secret.into(), &name);
        self.api.set_account_data(name.as_str(), &json!({"encrypted": {self.key.key_id(): ciphertext}})).await
    }
}

fn unlock(typed: &str, id: &str, description: &Value) -> Option<SecretStorageKey> {
    let content = SecretStorageKeyEventContent::from_parts(
        &format!("m.secret_storage.key.{id}"),
        &to_raw_value(description).ok()?,
    );
    SecretStorageKey::from_account_data(typed, content.ok()?).ok()
}

async fn get(api: &Api, kind: &str) -> Result<Value, MatrixError> {
    Ok(api.account_data(kind).await?.unwrap_or_default())
}
