//! Which device we are, and the token that proves it. With a password the device is our own and is kept in the
//! journal; with a token alone it is whichever device the token belongs to.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::{ApiError, Server};
use crate::matrix::credentials::Credentials;
use crate::matrix::journal::Journal;
use crate::matrix::status::Detail;
use crate::support::random_hex;

const DEVICE_NAME: &str = "dsh-parley";

/// Our own device. Its JSON is a stored format.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Login {
    device_id: String,
    access_token: Option<String>,
    refresh_token: Option<String>,
}

pub struct Session {
    pub user_id: String,
    pub device_id: String,
    /// Once a sign-in is rejected, no further request is made.
    login: Mutex<Result<Login, Detail>>,
    password: Option<String>,
    /// Where a renewed login is saved, and under which key. A borrowed token has none.
    home: Option<(Arc<Journal>, String)>,
    sign_ins: AtomicU32,
}

#[derive(Deserialize)]
struct Identity {
    user_id: String,
    #[serde(default)]
    device_id: String,
}

impl Session {
    /// A password wins over a token.
    pub async fn open(
        server: &Server,
        user_id: &str,
        credentials: &Credentials,
        journal: Option<&Arc<Journal>>,
    ) -> Result<Self, ApiError> {
        let home =
            journal.filter(|_| credentials.password.is_some()).map(|journal| (journal.clone(), login_key(user_id)));
        let stored = home.as_ref().map_or(Ok(None), |(journal, key)| journal.read(|tables| tables.get(key)))?;
        let login = match (stored, &credentials.password) {
            (Some(login), _) => login,
            (None, Some(_)) => {
                Login { device_id: format!("PARLEY{}", random_hex(10).to_uppercase()), ..Login::default() }
            }
            (None, None) => {
                let is_header = |token: &String| token.chars().all(|c| c.is_ascii_graphic());
                Login { access_token: credentials.token.clone().filter(is_header), ..Login::default() }
            }
        };
        let mut session = Self {
            user_id: user_id.to_owned(),
            device_id: login.device_id.clone(),
            login: Mutex::new(Ok(login.clone())),
            password: credentials.password.clone(),
            home,
            sign_ins: AtomicU32::new(0),
        };
        if login.access_token.is_none() {
            // Saved before the first request, so that a crash or a lost answer makes no second device.
            session.save(&login)?;
            session.renew(server, None).await?;
        }
        let identity = server.v3(Method::GET, &["account", "whoami"]).signed(&session).json::<Identity>().await;
        let identity = identity.map_err(|error| error.refused_as(Detail::TokenRejected))?;
        if !identity.user_id.eq_ignore_ascii_case(user_id) {
            return Err(Detail::WrongAccount.into());
        }
        (session.user_id, session.device_id) = (identity.user_id, identity.device_id);
        Ok(session)
    }

    pub fn password(&self) -> Option<&str> {
        self.password.as_deref()
    }

    /// Counts password sign-ins. After one, the server may have forgotten this device's keys.
    pub fn sign_ins(&self) -> u32 {
        self.sign_ins.load(Ordering::Relaxed)
    }

    pub async fn token(&self) -> Result<String, ApiError> {
        let login = self.login.lock().await;
        Ok(login.as_ref().map_err(|detail| *detail)?.access_token.clone().unwrap_or_default())
    }

    /// Replaces the token `stale`, on the same device. Of several callers only the first asks the server.
    pub async fn renew(&self, server: &Server, stale: Option<&str>) -> Result<(), ApiError> {
        let mut current = self.login.lock().await;
        let login = current.clone()?;
        if login.access_token.as_deref() != stale {
            return Ok(());
        }
        match self.fresh_tokens(server, &login).await {
            Ok(answer) => {
                let text = |key: &str| answer[key].as_str().map(str::to_owned);
                let access_token = Some(text("access_token").ok_or(ApiError::Malformed)?);
                let login =
                    Login { access_token, refresh_token: text("refresh_token").or(login.refresh_token), ..login };
                // Using the new token voids the old refresh token, so it must be on disk first.
                self.save(&login)?;
                *current = Ok(login);
                Ok(())
            }
            Err(error) => {
                if error.detail().is_final() {
                    *current = Err(error.detail());
                }
                Err(error)
            }
        }
    }

    async fn fresh_tokens(&self, server: &Server, login: &Login) -> Result<Value, ApiError> {
        if let Some(token) = &login.refresh_token {
            match server.v3(Method::POST, &["refresh"]).with(&json!({"refresh_token": token})).unsigned_json().await {
                Err(error) if error.is_refusal() => {}
                answer => return answer,
            }
        }
        let mut request = self.password_proof().ok_or(Detail::TokenRejected)?;
        request["device_id"] = login.device_id.clone().into();
        request["initial_device_display_name"] = DEVICE_NAME.into();
        request["refresh_token"] = true.into();
        self.sign_ins.fetch_add(1, Ordering::Relaxed);
        server.v3(Method::POST, &["login"]).with(&request).unsigned_json().await.map_err(|error| match error {
            ApiError::Refused { status: 401 | 403, .. } => Detail::WrongPassword.into(),
            ApiError::Refused { .. } => Detail::PasswordUnsupported.into(),
            error => error,
        })
    }

    pub fn password_proof(&self) -> Option<Value> {
        let identifier = json!({"type": "m.id.user", "user": self.user_id});
        Some(json!({"type": "m.login.password", "identifier": identifier, "password": self.password()?}))
    }

    fn save(&self, login: &Login) -> Result<(), ApiError> {
        Ok(self.home.as_ref().map_or(Ok(()), |(journal, key)| journal.write(|tables| tables.set(key, login)))?)
    }

    /// Makes the next [`Session::open`] sign in as a new device.
    pub fn abandon_device(&self) -> Result<(), ApiError> {
        Ok(self.home.as_ref().map_or(Ok(()), |(journal, key)| journal.write(|tables| tables.unset(key)))?)
    }
}

fn login_key(user_id: &str) -> String {
    format!("login:{}", user_id.to_ascii_lowercase())
}

#[cfg(test)]
#[test]
fn a_login_of_version_1_opens() {
    let (journal, _home) = crate::formats::journal_fixture();
    let stored = journal.read(|tables| tables.get(&login_key("@Wren:hs.test"))).unwrap().unwrap();
    crate::formats::assert_opens_whole::<Login>(&stored);
}
