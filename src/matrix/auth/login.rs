//! The account's secrets, and where the client's owner keeps them. None is `Debug`, so none can reach a log.

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};

use crate::matrix::error::MatrixError;

#[derive(Clone, Default, PartialEq)]
pub struct Credentials {
    pub password: Option<String>,
    pub token: Option<String>,
}

impl Credentials {
    pub fn is_empty(&self) -> bool {
        self.password.is_none() && self.token.is_none()
    }
}

/// Our own device. Its JSON is a stored format.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Login {
    pub device_id: String,
    pub access_token: Option<String>,
    pub refresh_token: Option<String>,
}

pub trait LoginStore: Send + Sync {
    fn load(&self) -> BoxFuture<'_, Result<Option<Login>, MatrixError>>;

    /// On disk when this returns. `None` forgets the device.
    fn save(&self, login: Option<Login>) -> BoxFuture<'_, Result<(), MatrixError>>;
}

#[derive(Debug)]
pub struct Unavailable;

pub trait RecoveryKeyStore: Send + Sync {
    fn recovery_key(&self) -> BoxFuture<'_, Result<Option<String>, Unavailable>>;

    fn save_recovery_key(&self, key: String) -> BoxFuture<'_, Result<(), Unavailable>>;
}
