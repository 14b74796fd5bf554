//! A device's tokens, and their renewal.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use reqwest::Method;
use ruma::OwnedUserId;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::login::{Login, LoginStore};
use super::oauth;
use crate::matrix::error::{MatrixError, Rejection};
use crate::matrix::http::request::Tokens;
use crate::matrix::http::server::Server;

const DEVICE_NAME: &str = "dsh-parley";

pub struct TokenKeeper {
    server: Server,
    user_id: OwnedUserId,
    /// Once a sign-in is rejected, no further request is made.
    pub login: Mutex<Result<Login, Rejection>>,
    password: Option<String>,
    /// A borrowed token has none.
    pub store: Option<Arc<dyn LoginStore>>,
    /// Counts password sign-ins. After one, the server may have forgotten this device's keys.
    pub sign_ins: AtomicU32,
}

impl TokenKeeper {
    pub fn new(
        server: &Server,
        user_id: OwnedUserId,
        login: Login,
        password: Option<String>,
        store: Option<Arc<dyn LoginStore>>,
    ) -> Arc<Self> {
        Arc::new(Self {
            server: server.clone(),
            user_id,
            login: Mutex::new(Ok(login)),
            password,
            store,
            sign_ins: AtomicU32::new(0),
        })
    }

    /// Replaces the token `stale`, on the same device. A refresh token works once, so this goes on if its caller is dropped.
    pub async fn replace(self: &Arc<Self>, stale: Option<String>) -> Result<(), MatrixError> {
        let keeper = self.clone();
        tokio::spawn(async move { keeper.replace_once(stale).await }).await.unwrap_or(Err(MatrixError::Interrupted))
    }

    /// Of several callers only the first asks the server.
    async fn replace_once(&self, stale: Option<String>) -> Result<(), MatrixError> {
        let mut current = self.login.lock().await;
        let login = current.clone()?;
        if login.access_token != stale {
            return Ok(());
        }
        let renewed = match &login.oauth {
            Some(registration) => oauth::refresh(&self.server, &login, registration).await,
            None => self.renewed(&login).await,
        };
        let login = renewed.inspect_err(|error| {
            if let MatrixError::Rejected(rejection) = error {
                *current = Err(*rejection);
            }
        })?;
        // Using the new token voids the old refresh token, so it must be on disk first.
        self.save(Some(login.clone())).await?;
        *current = Ok(login);
        Ok(())
    }

    async fn renewed(&self, login: &Login) -> Result<Login, MatrixError> {
        let answer = self.fresh_tokens(login).await?;
        let text = |key: &str| answer[key].as_str().map(str::to_owned);
        let access_token = Some(text("access_token").ok_or(MatrixError::Malformed)?);
        Ok(Login {
            access_token,
            refresh_token: text("refresh_token").or(login.refresh_token.clone()),
            ..login.clone()
        })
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
        self.server.v3(Method::POST, &["login"]).with(&request).json().await.map_err(|error: MatrixError| match error {
            MatrixError::Refused { status: 401 | 403, .. } => {
                error.about_account().unwrap_or(Rejection::Password).into()
            }
            MatrixError::Refused { .. } => error.about_account().unwrap_or(Rejection::NoPasswords).into(),
            error => error,
        })
    }

    pub fn password_proof(&self) -> Option<Value> {
        let identifier = json!({"type": "m.id.user", "user": self.user_id});
        Some(json!({"type": "m.login.password", "identifier": identifier, "password": self.password.as_ref()?}))
    }

    pub async fn save(&self, login: Option<Login>) -> Result<(), MatrixError> {
        match &self.store {
            Some(store) => store.save(login).await,
            None => Ok(()),
        }
    }

    /// Ends the device on the server. One that the server no longer knows has ended already.
    pub async fn sign_out(self: &Arc<Self>) -> Result<(), MatrixError> {
        let login = self.login.lock().await.clone()?;
        let ended = match login
            .oauth
            .as_ref()
            .and_then(|oauth| Some((&oauth.client_id, oauth.revocation_endpoint.as_ref()?)))
        {
            Some((client_id, endpoint)) => oauth::revoke(&self.server, &login, client_id, endpoint).await,
            None => self.server.v3(Method::POST, &["logout"]).with(&json!({})).signed(self).send().await,
        };
        ended.or_else(|error| if error.is_temporary() { Err(error) } else { Ok(()) })
    }
}

impl Tokens for Arc<TokenKeeper> {
    fn token(&self) -> BoxFuture<'_, Result<String, MatrixError>> {
        async { Ok(self.login.lock().await.as_ref().map_err(Clone::clone)?.access_token.clone().unwrap_or_default()) }
            .boxed()
    }

    fn renew<'a>(&'a self, stale: &'a str) -> BoxFuture<'a, Result<(), MatrixError>> {
        self.replace(Some(stale.to_owned())).boxed()
    }
}
