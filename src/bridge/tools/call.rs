//! One call of a Matrix tool. A call that is refused sends nothing.

use std::sync::Arc;

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::bridge::conversation::audience;
use crate::bridge::host::{BridgeHost, FileFault};
use crate::bridge::open_room::OpenRoom;
use crate::bridge::outbox::retry::SendError;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::Rooms;
use crate::bridge::status::codes::Detail;
use crate::ids::SessionId;
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::Event;

/// `Display` is what the model reads. It never holds a server's or a provider's text.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error("Invalid arguments: {0}. Nothing was sent.")]
    Arguments(String),
    #[error("The Matrix bridge is not ready: {0}. Nothing was sent.")]
    NotReady(Detail),
    #[error("This conversation is no longer joined to a Matrix room. Nothing was sent.")]
    NoRoom,
    #[error("That ID is not of an event that the room's history gives us. Nothing was sent.")]
    UnknownEvent,
    #[error("{requested} is not the display label of exactly one member. Nothing was sent. Valid labels: {valid}")]
    UnknownLabel { requested: Value, valid: Value },
    #[error("Voice is unavailable: {0}. Nothing was sent.")]
    Speech(&'static str),
    #[error("Cannot send the file: {0}. Nothing was sent.")]
    File(#[from] FileFault),
    #[error("Cannot get the attachment: {0}.")]
    Attachment(&'static str),
    #[error("No task was started. {0}")]
    Task(String),
    #[error("The upload failed: {0}. Nothing was sent.")]
    Upload(MatrixError),
    #[error("The Matrix request failed: {0}. Nothing was sent.")]
    Request(#[from] MatrixError),
    #[error("Nothing was sent: {0}.")]
    Send(#[from] SendError),
}

/// One call of one tool.
pub struct Invocation<'a> {
    /// That of the calling conversation. No argument can name another.
    pub chat: &'a Arc<Chat>,
    pub room: &'a Arc<ServedRoom>,
    pub rooms: &'a Arc<Rooms>,
    pub session_id: &'a SessionId,
    pub call_id: &'a str,
    /// The conversation's directory.
    pub cwd: Option<&'a str>,
    pub cancel: &'a CancellationToken,
}

impl Invocation<'_> {
    pub fn open(&self) -> &OpenRoom {
        &self.room.open
    }

    pub fn host(&self) -> &BridgeHost {
        &self.room.context.host
    }

    pub fn check_ready(&self) -> Result<(), ToolError> {
        if self.room.is_exposed(self.chat) || self.chat.session_id().as_ref() != Some(self.session_id) {
            return Err(ToolError::NoRoom);
        }
        self.open().obstacle().map_or(Ok(()), |detail| Err(ToolError::NotReady(detail)))
    }

    /// The guest whose turn this is. They are given only what they could read themselves.
    pub fn guest(&self) -> Option<String> {
        let asker = self.room.context.conversations.worker(self.session_id.as_str())?.asker;
        let is_unknown_but_free = asker.user_id.is_empty() && asker.rights.is_full();
        (!is_unknown_but_free && self.room.is_guest(&asker.user_id)).then_some(asker.user_id)
    }

    /// Tells whether this turn may be given the event, and notes that it is.
    pub async fn admit(&self, event: &Event) -> bool {
        match self.guest() {
            Some(guest) if !self.room.may_read(&guest, &event.id, event.time).await => false,
            _ => audience::note_given(self.room, self.chat, &event.id, event.time).await.is_ok(),
        }
    }

    /// For the steps that put nothing in the room, and so may be dropped at any point.
    pub async fn unless_cancelled<T>(&self, step: impl Future<Output = Result<T, ToolError>>) -> Result<T, ToolError> {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(SendError::Cancelled.into()),
            result = step => result,
        }
    }
}
