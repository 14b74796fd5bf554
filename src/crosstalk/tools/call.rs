//! One call of a crosstalk tool, and how it ends.

use napi_derive::napi;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::specs::Stock;
use crate::crosstalk::peers::address::AddressError;
use crate::crosstalk::send::post::PostError;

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

pub fn delegate(arguments: Value) -> Answer {
    Answer { stock_arguments: Some(arguments), ..Answer::default() }
}
