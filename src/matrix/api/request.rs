//! One request, with its token, its time limit and the reading of its answer.

use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, RequestBuilder};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use url::Url;

use super::{ApiError, Server, Session, http};

const TIMEOUT: Duration = Duration::from_secs(15);
/// A page of 200 events of the largest legal size fits, and so does the state of a room of 50,000.
const MAX_RESPONSE_BYTES: usize = 32 << 20;

pub struct Request<'a> {
    server: &'a Server,
    session: Option<&'a Session>,
    method: Method,
    url: Url,
    body: Option<(String, Vec<u8>)>,
    timeout: Duration,
}

impl<'a> Request<'a> {
    pub(super) fn new(server: &'a Server, method: Method, url: Url) -> Self {
        Self { server, session: None, method, url, body: None, timeout: TIMEOUT }
    }

    /// Sends the session's token, and renews it if the server no longer knows it.
    pub fn signed(self, session: &'a Session) -> Self {
        Self { session: Some(session), ..self }
    }

    pub fn with(self, body: &Value) -> Self {
        self.with_bytes("application/json", body.to_string().into_bytes())
    }

    pub fn with_bytes(self, media_type: &str, data: Vec<u8>) -> Self {
        Self { body: Some((media_type.to_owned(), data)), ..self }
    }

    pub fn query<'v>(mut self, key: &str, value: impl Into<Option<&'v str>>) -> Self {
        if let Some(value) = value.into() {
            self.url.query_pairs_mut().append_pair(key, value);
        }
        self
    }

    pub fn within(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    pub async fn json<T: DeserializeOwned>(self) -> Result<T, ApiError> {
        serde_json::from_slice(&self.body().await?).or(Err(ApiError::Malformed))
    }

    /// For a request whose answer says nothing but that it worked.
    pub async fn send(self) -> Result<(), ApiError> {
        self.json::<IgnoredAny>().await.map(drop)
    }

    /// One text field of the answer.
    pub async fn text(self, key: &str) -> Result<String, ApiError> {
        self.json::<Value>().await?[key].as_str().map(str::to_owned).ok_or(ApiError::Malformed)
    }

    /// For the requests that renew a session, and so must not wait for one.
    pub async fn unsigned_json(self) -> Result<Value, ApiError> {
        serde_json::from_slice(&http::fetch(self.build(None), MAX_RESPONSE_BYTES).await?).or(Err(ApiError::Malformed))
    }

    /// `None` where the server says that there is no such thing.
    pub async fn optional<T: DeserializeOwned>(self) -> Result<Option<T>, ApiError> {
        match self.json().await {
            Err(error) if error.has_code("M_NOT_FOUND") => Ok(None),
            answer => answer.map(Some),
        }
    }

    pub async fn body(self) -> Result<Vec<u8>, ApiError> {
        self.bytes(MAX_RESPONSE_BYTES).await
    }

    pub async fn bytes(self, limit: usize) -> Result<Vec<u8>, ApiError> {
        let Some(session) = self.session else { return http::fetch(self.build(None), limit).await };
        let token = session.token().await?;
        match http::fetch(self.build(Some(&token)), limit).await {
            Err(error) if error.has_code("M_UNKNOWN_TOKEN") => {
                session.renew(self.server, Some(&token)).await?;
                http::fetch(self.build(Some(&session.token().await?)), limit).await
            }
            answer => answer,
        }
    }

    fn build(&self, token: Option<&str>) -> RequestBuilder {
        let mut request = self.server.client.request(self.method.clone(), self.url.clone()).timeout(self.timeout);
        if let Some(token) = token {
            request = request.bearer_auth(token);
        }
        match &self.body {
            Some((media_type, body)) => request.header(CONTENT_TYPE, media_type).body(body.clone()),
            None => request,
        }
    }
}
