//! Which device we are, and the token that proves it. With a password the device is our own and is stored; with a
//! token alone it is whichever device the token belongs to.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use reqwest::Method;
use ruma::{OwnedDeviceId, OwnedUserId, UserId};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::login::{Credentials, Login, LoginStore};
use crate::matrix::error::{MatrixError, Rejection};
use crate::matrix::http::request::Tokens;
use crate::matrix::http::server::Server;
use crate::support::random_hex;

const DEVICE_NAME: &str = "dsh-parley";

pub struct Session {
    pub server: Server,
    pub user_id: OwnedUserId,
    pub device_id: OwnedDeviceId,
    /// Once a sign-in is rejected, no further request is made.
    login: Mutex<Result<Login, Rejection>>,
    password: Option<String>,
    /// A borrowed token has none.
    store: Option<Arc<dyn LoginStore>>,
    sign_ins: AtomicU32,
}

#[derive(Deserialize)]
struct Identity {
    user_id: OwnedUserId,
    #[serde(default)]
    device_id: String,
}

impl Session {
    /// A password wins over a token. It signs in only if `store` has no token.
    pub async fn open(
        server: &Server,
        user_id: &UserId,
        credentials: &Credentials,
        store: Arc<dyn LoginStore>,
    ) -> Result<Self, MatrixError> {
        let store = credentials.password.is_some().then_some(store);
        let login = match &store {
            Some(store) => store.load().await?.unwrap_or_else(|| Login {
                device_id: format!("PARLEY{}", random_hex(10).to_uppercase()),
                ..Login::default()
            }),
            None => {
                let is_header = |token: &String| token.chars().all(|c| c.is_ascii_graphic());
                Login { access_token: credentials.token.clone().filter(is_header), ..Login::default() }
            }
        };
        let mut session = Self {
            server: server.clone(),
            user_id: user_id.to_owned(),
            device_id: login.device_id.as_str().into(),
            login: Mutex::new(Ok(login.clone())),
            password: credentials.password.clone(),
            store,
            sign_ins: AtomicU32::new(0),
        };
        if login.access_token.is_none() {
            // Saved before the first request, so that a crash or a lost answer makes no second device.
            session.save(Some(login)).await?;
            session.replace_token(None).await?;
        }
        let identity = server.v3(Method::GET, &["account", "whoami"]).signed(&session).json::<Identity>().await;
        let identity = identity.map_err(|error| error.refused_as(Rejection::Token.into()))?;
        if !identity.user_id.as_str().eq_ignore_ascii_case(user_id.as_str()) {
            return Err(Rejection::OtherAccount.into());
        }
        (session.user_id, session.device_id) = (identity.user_id, identity.device_id.into());
        Ok(session)
    }

    pub fn password(&self) -> Option<&str> {
        self.password.as_deref()
    }

    /// Counts password sign-ins. After one, the server may have forgotten this device's keys.
    pub fn sign_ins(&self) -> u32 {
        self.sign_ins.load(Ordering::Relaxed)
    }

    pub async fn is_rejected(&self) -> bool {
        self.login.lock().await.is_err()
    }

    /// Replaces the token `stale`, on the same device. Of several callers only the first asks the server.
    async fn replace_token(&self, stale: Option<&str>) -> Result<(), MatrixError> {
        let mut current = self.login.lock().await;
        let login = current.clone()?;
        if login.access_token.as_deref() != stale {
            return Ok(());
        }
        let answer = self.fresh_tokens(&login).await.inspect_err(|error| {
            if let MatrixError::Rejected(rejection) = error {
                *current = Err(*rejection);
            }
        })?;
        let text = |key: &str| answer[key].as_str().map(str::to_owned);
        let access_token = Some(text("access_token").ok_or(MatrixError::Malformed)?);
        let login = Login { access_token, refresh_token: text("refresh_token").or(login.refresh_token), ..login };
        // Using the new token voids the old refresh token, so it must be on disk first.
        self.save(Some(login.clone())).await?;
        *current = Ok(login);
        Ok(())
    }

    async fn fresh_tokens(&self, login: &Login) -> Result<Value, MatrixError> {
        if let Some(token) = &login.refresh_token {
            match self.server.v3(Method::POST, &["refresh"]).with(&json!({"refresh_token": token})).json().await {
                Err(error) if error.is_refusal() => {}
                answer => return answer,
            }
        }
        let mut request = self.password_proof().ok_or(Rejection::Token)?;
        request["device_id"] = login.device_id.clone().into();
        request["initial_device_display_name"] = DEVICE_NAME.into();
        request["refresh_token"] = true.into();
        self.sign_ins.fetch_add(1, Ordering::Relaxed);
        self.server.v3(Method::POST, &["login"]).with(&request).json().await.map_err(|error| match error {
            MatrixError::Refused { status: 401 | 403, .. } => Rejection::Password.into(),
            MatrixError::Refused { .. } => Rejection::NoPasswords.into(),
            error => error,
        })
    }

    pub fn password_proof(&self) -> Option<Value> {
        let identifier = json!({"type": "m.id.user", "user": self.user_id});
        Some(json!({"type": "m.login.password", "identifier": identifier, "password": self.password()?}))
    }

    async fn save(&self, login: Option<Login>) -> Result<(), MatrixError> {
        match &self.store {
            Some(store) => store.save(login).await,
            None => Ok(()),
        }
    }

    /// Makes the next [`Session::open`] sign in as a new device.
    pub async fn abandon_device(&self) -> Result<(), MatrixError> {
        self.save(None).await
    }
}

impl Tokens for Session {
    fn token(&self) -> BoxFuture<'_, Result<String, MatrixError>> {
        async { Ok(self.login.lock().await.clone()?.access_token.unwrap_or_default()) }.boxed()
    }

    fn renew<'a>(&'a self, stale: &'a str) -> BoxFuture<'a, Result<(), MatrixError>> {
        self.replace_token(Some(stale)).boxed()
    }
}
