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
use super::Bridge;
use super::bound::BoundRoom;
use super::host::{BridgeHost, FileFault};
use super::http::ApiError;
use super::outbox::SendError;
use super::status::Detail;
use crate::tool;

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
struct Invocation<'a> {
    bound: &'a BoundRoom,
    host: &'a BridgeHost,
    call_id: &'a str,
    /// The conversation's directory.
    cwd: Option<&'a str>,
    cancel: &'a CancellationToken,
}

impl Bridge {
    pub async fn call_tool(
        &self,
        name: &str,
        arguments: Value,
        call_id: &str,
        cwd: Option<&str>,
        cancel: &CancellationToken,
    ) -> Result<Value, ToolError> {
        let not_ready = || ToolError::NotReady(self.readiness().detail.unwrap_or(Detail::ServerUnreachable));
        let call =
            Invocation { bound: self.bound.get().ok_or_else(not_ready)?, host: &self.host, call_id, cwd, cancel };
        call.check_ready()?;
        match name {
            specs::LIST_MEMBERS => call.list_members(parse(arguments)?),
            specs::READ_RECENT => call.unless_cancelled(call.read_recent(parse(arguments)?)).await,
            specs::SEND_MESSAGE => call.send_message(parse(arguments)?).await,
            specs::SEND_FILE => call.send_file(parse(arguments)?).await,
            specs::REACT if call.bound.settings.reactions => call.react(parse(arguments)?).await,
            specs::GET_ATTACHMENT if call.bound.settings.attachments => {
                call.unless_cancelled(call.get_attachment(parse(arguments)?)).await
            }
            _ => Err(ToolError::Arguments("there is no such tool".into())),
        }
    }
}

fn parse<T: serde::de::DeserializeOwned>(arguments: Value) -> Result<T, ToolError> {
    tool::arguments(arguments).map_err(ToolError::Arguments)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoArguments {}

impl Invocation<'_> {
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
