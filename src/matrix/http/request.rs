//! One request, with its token, its time limit and the reading of its answer.

use std::time::Duration;

use futures_util::future::BoxFuture;
use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE};
use reqwest::{Client, Method, RequestBuilder};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use url::Url;

use super::client;
use crate::matrix::error::MatrixError;

const TIMEOUT: Duration = Duration::from_secs(15);
/// A page of 200 events of the largest legal size fits, and so does the state of a room of 50,000.
const MAX_RESPONSE_BYTES: usize = 32 << 20;

/// The source of a request's access token.
pub trait Tokens: Sync {
    fn token(&self) -> BoxFuture<'_, Result<String, MatrixError>>;

    /// Replaces a token that the server no longer knows.
    fn renew<'a>(&'a self, stale: &'a str) -> BoxFuture<'a, Result<(), MatrixError>>;
}

#[derive(Clone)]
pub struct Request<'a> {
    client: &'a Client,
    session: Option<&'a dyn Tokens>,
    method: Method,
    url: Url,
    body: Option<(String, Vec<u8>)>,
    timeout: Duration,
}

impl<'a> Request<'a> {
    pub(super) fn new(client: &'a Client, method: Method, url: Url) -> Self {
        Self { client, session: None, method, url, body: None, timeout: TIMEOUT }
    }

    /// Sends the session's token, and renews it if the server no longer knows it.
    pub fn signed(self, session: &'a dyn Tokens) -> Self {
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

    pub async fn json<T: DeserializeOwned>(self) -> Result<T, MatrixError> {
        serde_json::from_slice(&self.body().await?).or(Err(MatrixError::Malformed))
    }

    /// For a request whose answer says nothing but that it worked.
    pub async fn send(self) -> Result<(), MatrixError> {
        self.json::<IgnoredAny>().await.map(drop)
    }

    /// One text field of the answer.
    pub async fn text(self, key: &str) -> Result<String, MatrixError> {
        self.json::<Value>().await?[key].as_str().map(str::to_owned).ok_or(MatrixError::Malformed)
    }

    /// `None` where the server says that there is no such thing.
    pub async fn optional<T: DeserializeOwned>(self) -> Result<Option<T>, MatrixError> {
        match self.json().await {
            Err(error) if error.has_code("M_NOT_FOUND") => Ok(None),
            answer => answer.map(Some),
        }
    }

    pub async fn body(self) -> Result<Vec<u8>, MatrixError> {
        self.bytes(MAX_RESPONSE_BYTES).await
    }

    pub async fn bytes(self, limit: usize) -> Result<Vec<u8>, MatrixError> {
        let Some(session) = self.session else { return client::fetch(self.build(None), limit).await };
        let token = session.token().await?;
        match client::fetch(self.build(Some(&token)), limit).await {
            Err(error) if error.has_code("M_UNKNOWN_TOKEN") => {
                session.renew(&token).await?;
                client::fetch(self.build(Some(&session.token().await?)), limit).await
            }
            answer => answer,
        }
    }

    /// Also gives the address that answered, which is another after a redirect.
    pub async fn located(self) -> Result<(Url, Value), MatrixError> {
        let response = self.build(None).send().await?;
        let url = response.url().clone();
        Ok((
            url,
            serde_json::from_slice(&client::successful(response, MAX_RESPONSE_BYTES).await?)
                .or(Err(MatrixError::Malformed))?,
        ))
    }

    fn build(&self, token: Option<&str>) -> RequestBuilder {
        let mut request = self.client.request(self.method.clone(), self.url.clone()).timeout(self.timeout);
        if let Some(token) = token {
            request = request.bearer_auth(token);
        }
        match &self.body {
            // An empty body gets no length by itself, and Synapse takes no upload without one.
            Some((media_type, body)) => {
                request.header(CONTENT_TYPE, media_type).header(CONTENT_LENGTH, body.len()).body(body.clone())
            }
            None => request,
        }
    }
}
