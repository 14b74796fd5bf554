//! `list_agents` and `send_message`, laid over DSH's stock tools of the same names. Whatever is not about peers
//! goes to the stock tool unchanged.

mod render;
mod send;
mod specs;

use napi_derive::napi;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

pub use self::render::{Rendering, describe_peer, describe_report, merge, render};
pub use self::specs::{NAMES, Stock, spec};
use super::address::AddressError;
use super::identity::Ref;
pub use super::label::section;
use super::post::PostError;
use super::service::Crosstalk;
use crate::tool;

/// `Display` is what the model reads.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error("Invalid arguments: {0}.")]
    Arguments(String),
    #[error("This conversation has no crosstalk address: it is archived, a subagent's, or served by another DSH.")]
    NoAddress,
    #[error("The call was cancelled, and nothing was sent.")]
    Cancelled,
    #[error("{0}")]
    Address(#[from] AddressError),
    #[error("{0}")]
    Post(#[from] PostError),
}

/// How a call ends: with our value, with the stock tool's, or with the two merged.
#[napi(object, object_from_js = false)]
#[derive(Default)]
pub struct Answer {
    #[napi(ts_type = "unknown")]
    pub value: Option<Value>,
    /// If set, the stock tool is to be called with these.
    #[napi(ts_type = "unknown")]
    pub stock_arguments: Option<Value>,
    /// Goes before the stock tool's own error, should it fail.
    pub stock_failure: Option<String>,
}

pub struct Call<'a> {
    pub session_id: &'a str,
    /// The call whose result DSH logs.
    pub call_id: &'a str,
    pub stock: Option<Stock>,
    pub cancel: &'a CancellationToken,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ListArguments {
    scope: Option<String>,
}

impl Crosstalk {
    pub async fn call_tool(&self, name: &str, mut arguments: Value, call: Call<'_>) -> Result<Answer, ToolError> {
        // Models fill in the options that they do not use with null.
        if let Some(arguments) = arguments.as_object_mut() {
            arguments.retain(|_, value| !value.is_null());
        }
        match (name, &call.stock) {
            (specs::LIST, _) => self.list(arguments, &call),
            (_, Some(stock)) if arguments.get("to").is_none() => Ok(delegate(stock.own_arguments(arguments))),
            _ => self.send(tool::arguments(arguments).map_err(ToolError::Arguments)?, &call).await,
        }
    }

    fn list(&self, arguments: Value, call: &Call<'_>) -> Result<Answer, ToolError> {
        if let Some(stock) =
            call.stock.as_ref().filter(|_| !matches!(arguments["scope"].as_str(), Some("peers" | "all")))
        {
            return Ok(delegate(stock.own_arguments(arguments)));
        }
        let ListArguments { scope } = tool::arguments(arguments).map_err(ToolError::Arguments)?;
        let own = Ref::of(call.session_id);
        let peers =
            || json!(self.peers().into_iter().filter(|peer| peer.reference != own.as_str()).collect::<Vec<_>>());
        match (scope.as_deref(), &call.stock) {
            (Some("all"), Some(stock)) => Ok(Answer { value: Some(peers()), ..delegate(stock.whole_tree()) }),
            (Some("peers" | "all") | None, _) => Ok(Answer { value: Some(peers()), ..Answer::default() }),
            _ => {
                Err(ToolError::Arguments("scope must be peers or all, since this conversation has no subagents".into()))
            }
        }
    }
}

fn delegate(arguments: Value) -> Answer {
    Answer { stock_arguments: Some(arguments), ..Answer::default() }
}
