//! What the status says of this device's keys, and of others' proof.

use napi_derive::napi;
use serde::{Deserialize, Serialize};

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeviceStatus {
    pub id: String,
    /// Its Ed25519 key. Absent until it serves an encrypted room.
    pub fingerprint: Option<String>,
    /// Whether the account's identity has cross-signed it.
    pub signed: bool,
    pub backup: bool,
    pub recovery: Option<Recovery>,
}

/// What keeps the device from being signed or the backup from being used. Messages flow all the same.
#[napi(string_enum = "kebab-case")]
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Recovery {
    #[error("the account's recovery key is not set, and signing this device and reading the backup need it")]
    KeyMissing,
    #[error("the recovery key is not this account's")]
    KeyWrong,
    #[error("DSH could not read or save the recovery key, so no identity was made")]
    KeyNotSaved,
    #[error("the account's identity has no keys in secret storage; set up recovery in the client that made it")]
    NoSecretStorage,
    #[error("the homeserver refused the identity or the device's signature")]
    Refused,
}

#[napi(object, object_from_js = false, js_name = "Doubted")]
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Unverified {
    pub user_id: String,
    pub doubt: Doubt,
}

#[napi(string_enum = "kebab-case")]
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    #[error("it came from a device that its owner has not cross-signed")]
    Unsigned,
    #[error("their identity has changed; accept it on the settings card if that was them")]
    IdentityChanged,
    #[error("it came from our own account, whose present recovery key this device does not have")]
    OwnIdentityLocked,
}

/// Why a message could not be read. Its name is a stored format.
#[napi(string_enum = "kebab-case")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unreadable {
    NoKey,
    /// The sender's client gives no key to a session that is not verified.
    Unverified,
    Withheld,
    Damaged,
    /// The key is another user's, whose session is not cross-signed.
    WrongSender,
    NotEncrypted,
}

impl Unreadable {
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }
}

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug)]
pub struct Verification {
    pub flow_id: String,
    pub user_id: String,
    pub device_id: String,
    pub stage: VerificationStage,
    /// Seven, while the stage is `compare`.
    pub emoji: Vec<Emoji>,
}

#[napi(string_enum = "lowercase")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VerificationStage {
    /// For the other client.
    Waiting,
    Compare,
    Done,
    Cancelled,
}

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug)]
pub struct Emoji {
    pub symbol: String,
    pub name: String,
}

/// Whether a user's sessions can give the proof that approvals and commands need in an encrypted room.
#[napi(object, object_from_js = false)]
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Proof {
    /// Set if none of them can.
    pub doubt: Option<Doubt>,
    /// The names of those that are not cross-signed.
    pub unsigned_sessions: Vec<String>,
}
