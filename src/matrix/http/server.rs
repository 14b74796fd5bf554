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
    client: Client,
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

    /// An address that is a homeserver itself is used as typed, so a user can name an inner address on purpose.
    async fn or_delegate(self) -> Result<Self, MatrixError> {
        let failure = match self.probe().await {
            Ok(()) => return Ok(self),
            Err(error @ (MatrixError::Unreachable | MatrixError::Certificate)) => return Err(error),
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

    async fn probe(&self) -> Result<(), MatrixError> {
        match self.request(Method::GET, &["_matrix", "client", "versions"]).json::<Value>().await {
            Ok(answer) if answer["versions"].is_array() => Ok(()),
            Ok(_) | Err(MatrixError::Refused { .. }) => Err(MatrixError::Malformed),
            Err(error) => Err(error),
        }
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
