//! Requests to one homeserver as one signed-in device.

mod error;
mod http;
mod request;
mod server;
mod session;

use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};

pub use self::error::ApiError;
pub use self::request::Request;
pub use self::server::Server;
pub use self::session::Session;
use super::address;
use super::journal::Journal;
use super::status::Detail;
use crate::support::random_hex;

const MEDIA_TIMEOUT: Duration = Duration::from_secs(120);

/// The `presence` filter of a sync with no `since`. It passes nothing, and differs each time: Synapse would answer a
/// repeated request from a cache, with the state and position of minutes ago.
pub fn uncached_presence_filter() -> Value {
    json!({"not_types": ["*", random_hex(16)]})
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
        let id = id.map_err(|error| error.refused_as(Detail::RoomAliasUnknown))?;
        address::room_id(&id).ok_or(ApiError::Malformed)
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
        let request = self.server.request(Method::POST, &["_matrix", "media", "v3", "upload"]);
        request.with_bytes(media_type, data).signed(&self.session).within(MEDIA_TIMEOUT).text("content_uri").await
    }
}
