//! Finds a homeserver from the address that a person typed.

use reqwest::{Client, Method};
use serde_json::Value;
use url::Url;

use super::client;
use super::request::Request;
use crate::matrix::address;
use crate::matrix::error::MatrixError;

#[derive(Clone)]
pub struct Server {
    pub client: Client,
    base: Url,
}

impl Server {
    /// The first of `candidates` that is a homeserver, or names one in its well-known file.
    pub async fn discover(candidates: &[Url]) -> Result<Self, MatrixError> {
        let client = client::client()?;
        let mut failure = MatrixError::Unreachable;
        for base in candidates {
            match (Self { client: client.clone(), base: base.clone() }).or_delegate().await {
                Ok(server) => return Ok(server),
                Err(MatrixError::Certificate) => return Err(MatrixError::Certificate),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    /// An address that is a homeserver itself is used as typed, so a user can name an inner address on purpose. One that
    /// redirects is none, since a token does not follow a redirect. Its well-known file comes before its target.
    async fn or_delegate(self) -> Result<Self, MatrixError> {
        let redirected = match self.probe().await {
            Ok(base) if base == self.base => return Ok(self),
            Err(error @ (MatrixError::Unreachable | MatrixError::Certificate)) => return Err(error),
            other => other,
        };
        let delegate = Self { base: self.delegate().await.map_or(redirected, Ok)?, client: self.client };
        Ok(Self { base: delegate.probe().await?, ..delegate })
    }

    /// The homeserver of the server name in a user ID. There the well-known file comes first.
    pub async fn of_name(name: &ruma::ServerName) -> Result<Self, MatrixError> {
        let (client, candidates) = (client::client()?, address::homeserver(name.as_str()).unwrap_or_default());
        for base in candidates.iter().cloned() {
            if let Some(named) = (Self { client: client.clone(), base }).delegate().await {
                return Self::discover(&[named]).await;
            }
        }
        Self::discover(&candidates).await
    }

    pub fn address(&self) -> &str {
        self.base.as_str().trim_end_matches('/')
    }

    /// The server name of its accounts, if it tells.
    pub async fn name(&self) -> Option<String> {
        self.request(Method::GET, &["_matrix", "key", "v2", "server"]).text("server_name").await.ok()
    }

    /// The address that its well-known file names.
    async fn delegate(&self) -> Option<Url> {
        let file = self.request(Method::GET, &[".well-known", "matrix", "client"]).json::<Value>().await.ok()?;
        address::homeserver(file["m.homeserver"]["base_url"].as_str()?)?
            .into_iter()
            .next()
            .filter(|base| self.may_refer_to(base))
    }

    /// Gives the base address that has answered.
    async fn probe(&self) -> Result<Url, MatrixError> {
        match self.request(Method::GET, &["_matrix", "client", "versions"]).located().await {
            Ok((url, answer)) if answer["versions"].is_array() => {
                address::homeserver(url.as_str()).and_then(|urls| urls.into_iter().next()).ok_or(MatrixError::Malformed)
            }
            Ok(_) | Err(MatrixError::Refused { .. }) => Err(MatrixError::Malformed),
            Err(error) => Err(error),
        }
    }

    /// A server that is reached by TLS may not send us to one that is not.
    pub fn may_refer_to(&self, url: &Url) -> bool {
        url.scheme() == "https"
            || (url.scheme() == "http" && (self.base.scheme() == "http" || address::is_loopback(&self.base)))
    }

    /// For an address that the server has named.
    pub fn request_to(&self, method: Method, url: Url) -> Request<'_> {
        Request::new(&self.client, method, url)
    }

    /// Each part of `path` is one segment, whatever characters it has.
    pub fn request<'a>(&'a self, method: Method, path: &[&str]) -> Request<'a> {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        Request::new(&self.client, method, url)
    }

    pub fn v3<'a>(&'a self, method: Method, path: &[&str]) -> Request<'a> {
        self.request(method, &[&["_matrix", "client", "v3"], path].concat())
    }
}
