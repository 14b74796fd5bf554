//! Which device we are, and the token that proves it.

use std::sync::atomic::{AtomicBool, Ordering};

use reqwest::Method;
use serde::Deserialize;

use super::api::Server;
use super::http::ApiError;
use super::settings::Credentials;
use super::status::Detail;

pub struct Session {
    pub user_id: String,
    pub device_id: String,
    token: String,
    rejected: AtomicBool,
}

#[derive(Deserialize)]
struct Identity {
    user_id: String,
    #[serde(default)]
    device_id: String,
}

impl Session {
    pub async fn open(server: &Server, user_id: &str, credentials: &Credentials) -> Result<Self, ApiError> {
        let token = credentials.token.clone().filter(|token| token.chars().all(|c| c.is_ascii_graphic()));
        let token = token.ok_or(Detail::TokenRejected)?;
        let identity = server.v3(Method::GET, &["account", "whoami"]).json_as::<Identity>(Some(&token)).await;
        let identity =
            identity.map_err(|error| if error.is_refusal() { Detail::TokenRejected.into() } else { error })?;
        if !identity.user_id.eq_ignore_ascii_case(user_id) {
            return Err(Detail::WrongAccount.into());
        }
        Ok(Self { user_id: identity.user_id, device_id: identity.device_id, token, rejected: AtomicBool::new(false) })
    }

    pub async fn token(&self) -> Result<String, ApiError> {
        if self.rejected.load(Ordering::Relaxed) { Err(Detail::TokenRejected.into()) } else { Ok(self.token.clone()) }
    }

    pub async fn renew(&self, _: &Server, _stale: &str) -> Result<String, ApiError> {
        self.rejected.store(true, Ordering::Relaxed);
        self.token().await
    }
}
