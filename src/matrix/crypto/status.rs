//! What the status says of this device's keys, and of others' proof.

use napi_derive::napi;

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug, Default)]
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
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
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
#[derive(Clone, Debug)]
pub struct Unverified {
    pub user_id: String,
    pub doubt: Doubt,
}

#[napi(string_enum = "kebab-case")]
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Doubt {
    #[error("it came from a device that its owner has not cross-signed")]
    Unsigned,
    #[error("their identity has changed; accept it on the settings card if that was them")]
    IdentityChanged,
    #[error("it came from our own account, whose present recovery key this device does not have")]
    OwnIdentityLocked,
}
