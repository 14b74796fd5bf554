//! The bound conversation's Matrix tools. A call that is refused sends nothing.

mod attachment;
mod history;
mod media;
mod send;
mod specs;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

pub use self::specs::{render, sends, specs};
use super::api::ApiError;
use super::bound::BoundRoom;
use super::host::{BridgeHost, FileFault};
use super::outbox::SendError;
use super::status::Detail;
use crate::dsh::tool;

/// `Display` is what the model reads. It never holds a server's or a provider's text.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error("Invalid arguments: {0}. Nothing was sent.")]
    Arguments(String),
    #[error("The Matrix bridge is not ready: {0}. Nothing was sent.")]
    NotReady(Detail),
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
    #[error("The upload failed: {0}. Nothing was sent.")]
    Upload(ApiError),
    #[error("The Matrix request failed: {0}. Nothing was sent.")]
    Request(#[from] ApiError),
    #[error("Nothing was sent: {0}.")]
    Send(#[from] SendError),
}

/// One call of one tool.
pub struct Invocation<'a> {
    pub bound: &'a BoundRoom,
    pub host: &'a BridgeHost,
    pub call_id: &'a str,
    /// The conversation's directory.
    pub cwd: Option<&'a str>,
    pub cancel: &'a CancellationToken,
}

fn parse<T: serde::de::DeserializeOwned>(arguments: Value) -> Result<T, ToolError> {
    tool::arguments(arguments).map_err(ToolError::Arguments)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoArguments {}

impl Invocation<'_> {
    pub async fn run(&self, name: &str, arguments: Value) -> Result<Value, ToolError> {
        self.check_ready()?;
        match name {
            specs::LIST_MEMBERS => self.list_members(parse(arguments)?),
            specs::READ_RECENT => self.unless_cancelled(self.read_recent(parse(arguments)?)).await,
            specs::SEND_MESSAGE => self.send_message(parse(arguments)?).await,
            specs::SEND_FILE => self.send_file(parse(arguments)?).await,
            specs::REACT if self.bound.settings.reactions => self.react(parse(arguments)?).await,
            specs::GET_ATTACHMENT if self.bound.settings.attachments => {
                self.unless_cancelled(self.get_attachment(parse(arguments)?)).await
            }
            _ => Err(ToolError::Arguments("there is no such tool".into())),
        }
    }

    fn check_ready(&self) -> Result<(), ToolError> {
        self.bound.connection.obstacle(&self.bound.room).map_or(Ok(()), |detail| Err(ToolError::NotReady(detail)))
    }

    /// For the steps that put nothing in the room, and so may be dropped at any point.
    async fn unless_cancelled<T>(&self, step: impl Future<Output = Result<T, ToolError>>) -> Result<T, ToolError> {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(SendError::Cancelled.into()),
            result = step => result,
        }
    }

    fn list_members(&self, _: NoArguments) -> Result<Value, ToolError> {
        Ok(json!({"members": self.bound.room.state().roster.listed()}))
    }
}
