//! Requests to one homeserver as one signed-in device.

use std::time::Duration;

use reqwest::Method;
use ruma::{EventId, OwnedRoomId, RoomId, UserId};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::auth::session::Session;
use super::error::MatrixError;
use super::http::request::Request;

const MEDIA_TIMEOUT: Duration = Duration::from_secs(120);
/// A join may wait for another server.
const JOIN_TIMEOUT: Duration = Duration::from_secs(120);

pub struct Api {
    pub session: Session,
}

#[derive(Clone, Copy)]
pub enum Direction {
    Forward,
    Backward,
}

#[derive(Deserialize)]
pub struct Page {
    #[serde(default)]
    pub chunk: Vec<Box<RawValue>>,
    /// Absent on the last page.
    pub end: Option<String>,
}

impl Api {
    pub fn get(&self, path: &[&str]) -> Request<'_> {
        self.session.server.v3(Method::GET, path).signed(&self.session.tokens)
    }

    pub fn post(&self, path: &[&str], body: &Value) -> Request<'_> {
        self.session.server.v3(Method::POST, path).with(body).signed(&self.session.tokens)
    }

    pub fn put(&self, path: &[&str], body: &Value) -> Request<'_> {
        self.session.server.v3(Method::PUT, path).with(body).signed(&self.session.tokens)
    }

    pub async fn resolve_alias(&self, alias: &str) -> Result<OwnedRoomId, MatrixError> {
        let id = self.get(&["directory", "room", alias]).text("room_id").await;
        RoomId::parse(id.map_err(|error| error.refused_as(MatrixError::AliasUnknown))?).or(Err(MatrixError::Malformed))
    }

    /// `via` is a server that is in the room, for one to which we have no invitation.
    pub async fn join(&self, room: &RoomId, via: Option<&str>) -> Result<(), MatrixError> {
        let request = self.post(&["join", room.as_str()], &json!({})).query("via", via).query("server_name", via);
        request.within(JOIN_TIMEOUT).send().await.map_err(|error| error.refused_as(MatrixError::JoinRefused))
    }

    /// A private, encrypted room with these further options of `/createRoom`.
    pub async fn create_room(&self, mut options: Value) -> Result<OwnedRoomId, MatrixError> {
        options["initial_state"] =
            json!([{"type": "m.room.encryption", "state_key": "", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}]);
        let id = self.post(&["createRoom"], &options).within(JOIN_TIMEOUT).text("room_id").await?;
        RoomId::parse(id).or(Err(MatrixError::Malformed))
    }

    /// Whether a user is in a room or invited to it, as far as we may know.
    pub async fn has_member(&self, room: &RoomId, user_id: &str) -> Result<bool, MatrixError> {
        match self.get(&["rooms", room.as_str(), "state", "m.room.member", user_id]).text("membership").await {
            Err(error) if error.is_refusal() => Ok(false),
            membership => Ok(matches!(&*membership?, "join" | "invite")),
        }
    }

    pub async fn invite(&self, room: &RoomId, user_id: &str) -> Result<(), MatrixError> {
        self.post(&["rooms", room.as_str(), "invite"], &json!({"user_id": user_id})).send().await
    }

    /// True only if our own server says that it has no such account.
    pub async fn lacks_account(&self, user_id: &UserId) -> bool {
        user_id.server_name() == self.session.user_id.server_name()
            && matches!(
                self.get(&["profile", user_id.as_str()]).send().await,
                Err(MatrixError::Refused { status: 404, .. })
            )
    }

    pub async fn account_data(&self, kind: &str) -> Result<Option<Value>, MatrixError> {
        self.get(&["user", self.session.user_id.as_str(), "account_data", kind]).optional().await
    }

    pub async fn leave(&self, room: &RoomId) -> Result<(), MatrixError> {
        self.post(&["rooms", room.as_str(), "leave"], &json!({})).send().await
    }

    pub async fn set_account_data(&self, kind: &str, content: &Value) -> Result<(), MatrixError> {
        self.put(&["user", self.session.user_id.as_str(), "account_data", kind], content).send().await
    }

    pub async fn page(
        &self,
        room: &RoomId,
        direction: Direction,
        (from, to): (Option<&str>, Option<&str>),
        limit: usize,
    ) -> Result<Page, MatrixError> {
        let direction = if matches!(direction, Direction::Forward) { "f" } else { "b" };
        let request = self.get(&["rooms", room.as_str(), "messages"]).query("dir", direction);
        request.query("from", from).query("to", to).query("limit", &*limit.to_string()).json().await
    }

    /// An event from the room's history; `None` if the server does not give it to us.
    pub async fn event(&self, room: &RoomId, id: &EventId) -> Result<Option<Box<RawValue>>, MatrixError> {
        #[derive(Deserialize)]
        struct Address {
            event_id: String,
            room_id: Option<String>,
        }
        let is_that_event = |raw: &RawValue| {
            serde_json::from_str(raw.get()).is_ok_and(|found: Address| {
                found.event_id == id.as_str() && found.room_id.is_none_or(|room_id| room_id == room.as_str())
            })
        };
        match self.get(&["rooms", room.as_str(), "event", id.as_str()]).json::<Box<RawValue>>().await {
            Ok(raw) => Ok(is_that_event(&raw).then_some(raw)),
            Err(error) if error.is_refusal() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The newest edits of a message, newest first, by anyone.
    pub async fn edits(&self, room: &RoomId, id: &str) -> Result<Page, MatrixError> {
        let path = ["_matrix", "client", "v1", "rooms", room.as_str(), "relations", id, "m.replace"];
        self.session.server.request(Method::GET, &path).signed(&self.session.tokens).query("limit", "100").json().await
    }

    /// Fetches through our own homeserver, whichever server the `mxc://` URL names.
    pub async fn download(&self, url: &str, limit: usize) -> Result<Vec<u8>, MatrixError> {
        let (server, id) = <&ruma::MxcUri>::from(url).parts().or(Err(MatrixError::Malformed))?;
        let request = self
            .session
            .server
            .request(Method::GET, &["_matrix", "client", "v1", "media", "download", server.as_str(), id]);
        request.signed(&self.session.tokens).within(MEDIA_TIMEOUT).bytes(limit).await
    }

    /// Gives the `mxc://` URL of the upload.
    pub async fn upload(&self, media_type: &str, data: Vec<u8>) -> Result<String, MatrixError> {
        let request = self.session.server.request(Method::POST, &["_matrix", "media", "v3", "upload"]);
        request
            .with_bytes(media_type, data)
            .signed(&self.session.tokens)
            .within(MEDIA_TIMEOUT)
            .text("content_uri")
            .await
    }
}
