//! Requests to one homeserver as one signed-in device.

use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Method, RequestBuilder};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::address;
use super::http::{self, ApiError};
use super::journal::Journal;
use super::sign_in::Session;
use super::status::Detail;

const TIMEOUT: Duration = Duration::from_secs(15);
const MEDIA_TIMEOUT: Duration = Duration::from_secs(120);
/// A page of 200 events of the largest legal size fits, and so does the state of a room of 50,000.
pub const MAX_RESPONSE_BYTES: usize = 32 << 20;

#[derive(Clone)]
pub struct Server {
    client: Client,
    base: Url,
}

impl Server {
    /// The first of `candidates` that is a homeserver, or names one in its well-known file.
    pub async fn discover(candidates: &[Url]) -> Result<Self, ApiError> {
        let client = http::client()?;
        let mut failure = ApiError::Unreachable;
        for base in candidates {
            match (Self { client: client.clone(), base: base.clone() }).or_delegate().await {
                Ok(server) => return Ok(server),
                Err(ApiError::Certificate) => return Err(ApiError::Certificate),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    /// An address that is a homeserver itself is used as typed, so a user can name an inner address on purpose.
    async fn or_delegate(self) -> Result<Self, ApiError> {
        let failure = match self.probe().await {
            Ok(()) => return Ok(self),
            Err(error @ (ApiError::Unreachable | ApiError::Certificate)) => return Err(error),
            Err(error) => error,
        };
        let file = self.request(Method::GET, &[".well-known", "matrix", "client"]).json::<Value>().await;
        let named = file.ok().and_then(|file| address::homeserver(file["m.homeserver"]["base_url"].as_str()?));
        let base = named.and_then(|urls| urls.into_iter().next());
        let keeps_tls =
            |base: &Url| base.scheme() == "https" || self.base.scheme() == "http" || address::is_loopback(&self.base);
        let delegate = Self { base: base.filter(keeps_tls).ok_or(failure)?, client: self.client };
        delegate.probe().await.map(|()| delegate)
    }

    async fn probe(&self) -> Result<(), ApiError> {
        match self.request(Method::GET, &["_matrix", "client", "versions"]).json::<Value>().await {
            Ok(answer) if answer["versions"].is_array() => Ok(()),
            Ok(_) | Err(ApiError::Refused { .. }) => Err(ApiError::Malformed),
            Err(error) => Err(error),
        }
    }

    /// Each part of `path` is one segment, whatever characters it has.
    pub fn request<'a>(&'a self, method: Method, path: &[&str]) -> Request<'a> {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        Request { server: self, session: None, method, url, body: None, timeout: TIMEOUT }
    }

    pub fn v3<'a>(&'a self, method: Method, path: &[&str]) -> Request<'a> {
        self.request(method, &[&["_matrix", "client", "v3"], path].concat())
    }
}

pub struct Api {
    pub server: Server,
    pub session: Session,
}

impl Api {
    pub fn get(&self, path: &[&str]) -> Request<'_> {
        self.server.v3(Method::GET, path).signed(&self.session)
    }

    pub fn post(&self, path: &[&str], body: &Value) -> Request<'_> {
        self.server.v3(Method::POST, path).with(body).signed(&self.session)
    }

    pub fn put(&self, path: &[&str], body: &Value) -> Request<'_> {
        self.server.v3(Method::PUT, path).with(body).signed(&self.session)
    }

    /// The ID of a room given by ID or alias. An alias that `journal` has pinned is not asked for again.
    pub async fn room_id(&self, room: &str, journal: Option<&Journal>) -> Result<String, ApiError> {
        if room.starts_with('!') {
            return Ok(room.to_owned());
        }
        if let Some(pinned) = journal.map_or(Ok(None), |journal| journal.read(|tables| tables.pinned_alias(room)))? {
            return Ok(pinned);
        }
        let id = self.get(&["directory", "room", room]).text("room_id").await;
        let id = id.map_err(|error| if error.is_refusal() { Detail::RoomAliasUnknown.into() } else { error })?;
        address::room(&id).filter(|id| id.starts_with('!')).ok_or(ApiError::Malformed)
    }

    /// Fetches through our own homeserver, whichever server the `mxc://` URL names.
    pub async fn download(&self, url: &str, limit: usize) -> Result<Vec<u8>, ApiError> {
        let (server, id) = <&ruma::MxcUri>::from(url).parts().or(Err(ApiError::Malformed))?;
        let request =
            self.server.request(Method::GET, &["_matrix", "client", "v1", "media", "download", server.as_str(), id]);
        request.signed(&self.session).within(MEDIA_TIMEOUT).bytes(limit).await
    }

    /// Gives the `mxc://` URL of the upload.
    pub async fn upload(&self, media_type: &str, data: Vec<u8>) -> Result<String, ApiError> {
        let mut request =
            self.server.request(Method::POST, &["_matrix", "media", "v3", "upload"]).signed(&self.session);
        request.body = Some((media_type.to_owned(), data));
        request.within(MEDIA_TIMEOUT).text("content_uri").await
    }
}

pub struct Request<'a> {
    server: &'a Server,
    session: Option<&'a Session>,
    method: Method,
    url: Url,
    body: Option<(String, Vec<u8>)>,
    timeout: Duration,
}

impl<'a> Request<'a> {
    /// Sends the session's token, and renews it if the server no longer knows it.
    pub fn signed(self, session: &'a Session) -> Self {
        Self { session: Some(session), ..self }
    }

    pub fn with(self, body: &Value) -> Self {
        Self { body: Some(("application/json".to_owned(), body.to_string().into_bytes())), ..self }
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
        serde_json::from_slice(&self.bytes(MAX_RESPONSE_BYTES).await?).or(Err(ApiError::Malformed))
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
