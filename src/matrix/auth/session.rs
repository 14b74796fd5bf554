//! Which device we are. After a sign-in by password or through the browser it is our own, and is stored. With a token
//! alone it is whichever device the token belongs to.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use reqwest::Method;
use ruma::{OwnedDeviceId, OwnedUserId, UserId};
use serde::Deserialize;

use super::login::{Credentials, Login, LoginStore, new_device_id};
use super::tokens::TokenKeeper;
use crate::matrix::error::{MatrixError, Rejection};
use crate::matrix::http::server::Server;

pub struct Session {
    pub server: Server,
    pub user_id: OwnedUserId,
    pub device_id: OwnedDeviceId,
    pub tokens: Arc<TokenKeeper>,
}

#[derive(Deserialize)]
struct Identity {
    user_id: OwnedUserId,
    #[serde(default)]
    device_id: String,
}

impl Session {
    /// It signs in only if `store` has no token.
    pub async fn open(
        server: &Server,
        user_id: &UserId,
        credentials: &Credentials,
        store: Arc<dyn LoginStore>,
    ) -> Result<Self, MatrixError> {
        match Self::sign_in(server, user_id, credentials, store).await {
            // A server answers for another server's account as it does for a wrong password.
            Err(MatrixError::Rejected(Rejection::Password | Rejection::Token))
                if server
                    .name()
                    .await
                    .is_some_and(|name| !name.eq_ignore_ascii_case(user_id.server_name().as_str())) =>
            {
                Err(Rejection::OtherServer.into())
            }
            opened => opened,
        }
    }

    async fn sign_in(
        server: &Server,
        user_id: &UserId,
        credentials: &Credentials,
        store: Arc<dyn LoginStore>,
    ) -> Result<Self, MatrixError> {
        let store = (credentials.password.is_some() || credentials.browser_device.is_some()).then_some(store);
        let login = match &store {
            Some(store) => {
                store.load().await?.unwrap_or_else(|| Login { device_id: new_device_id(), ..Login::default() })
            }
            None => {
                let is_header = |token: &String| token.chars().all(|c| c.is_ascii_graphic());
                Login { access_token: credentials.token.clone().filter(is_header), ..Login::default() }
            }
        };
        let tokens = TokenKeeper::new(server, user_id.to_owned(), login.clone(), credentials.password.clone(), store);
        if login.access_token.is_none() {
            // Saved before the first request, so that a crash or a lost answer makes no second device.
            tokens.save(Some(login)).await?;
            tokens.replace(None).await?;
        }
        Self::identify(server, user_id, tokens).await
    }

    /// Asks the server whose the tokens are.
    pub async fn identify(server: &Server, user_id: &UserId, tokens: Arc<TokenKeeper>) -> Result<Self, MatrixError> {
        let identity = server.v3(Method::GET, &["account", "whoami"]).signed(&tokens).json::<Identity>().await;
        let identity = identity
            .map_err(|error| error.clone().refused_as(error.about_account().unwrap_or(Rejection::Token).into()))?;
        if !identity.user_id.as_str().eq_ignore_ascii_case(user_id.as_str()) {
            return Err(Rejection::OtherAccount.into());
        }
        Ok(Self { server: server.clone(), user_id: identity.user_id, device_id: identity.device_id.into(), tokens })
    }

    /// The device may be another client's.
    pub fn is_borrowed(&self) -> bool {
        self.tokens.store.is_none()
    }

    pub fn sign_ins(&self) -> u32 {
        self.tokens.sign_ins.load(Ordering::Relaxed)
    }

    /// Waits for a renewal that is under way.
    pub async fn is_rejected(&self) -> bool {
        self.tokens.login.lock().await.is_err()
    }

    /// Makes the next [`Session::open`] sign in as a new device.
    pub async fn abandon_device(&self) -> Result<(), MatrixError> {
        self.tokens.save(None).await
    }
}
