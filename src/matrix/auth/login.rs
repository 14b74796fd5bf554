//! The account's secrets, and where the client's owner keeps them. None is `Debug`, so none can reach a log.

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};

use crate::matrix::error::MatrixError;

#[derive(Clone, Default, PartialEq)]
pub struct Credentials {
    pub password: Option<String>,
    pub token: Option<String>,
    /// The device of a sign-in through the browser, which wins over both.
    pub browser_device: Option<String>,
}

impl Credentials {
    pub fn is_empty(&self) -> bool {
        self.password.is_none() && self.token.is_none() && self.browser_device.is_none()
    }
}

/// Our own device. Its JSON is a stored format.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Login {
    pub device_id: String,
    pub access_token: Option<String>,
    pub refresh_token: Option<String>,
    /// The address in the settings when it was last used. Version 1 did not store it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub homeserver: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub oauth: Option<Registration>,
}

/// What a sign-in through the browser needs to renew and end itself.
#[derive(Clone, Serialize, Deserialize)]
pub struct Registration {
    pub client_id: String,
    pub token_endpoint: String,
    pub revocation_endpoint: Option<String>,
}

pub fn new_device_id() -> String {
    format!("PARLEY{}", crate::support::random_hex(10).to_uppercase())
}

pub trait LoginStore: Send + Sync {
    fn load(&self) -> BoxFuture<'_, Result<Option<Login>, MatrixError>>;

    /// On disk when this returns. `None` forgets the device.
    fn save(&self, login: Option<Login>) -> BoxFuture<'_, Result<(), MatrixError>>;
}

#[derive(Debug)]
pub struct Unavailable;

/// One account's recovery key. A key that is stored is never replaced.
pub trait RecoveryKeyStore: Send + Sync {
    /// The keys that may be this account's, the likeliest first.
    fn candidates(&self) -> BoxFuture<'_, Result<Vec<String>, Unavailable>>;
    /// Keeps a key that has opened this account's storage.
    fn keep(&self, key: String) -> BoxFuture<'_, Result<(), Unavailable>>;
    /// The key for new storage, saved and read back: one that is this account's already, or else `new`.
    fn for_new_storage(&self, new: String) -> BoxFuture<'_, Result<String, Unavailable>>;
}
