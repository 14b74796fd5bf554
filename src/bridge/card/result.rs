//! What a button of the card comes to.

use napi_derive::napi;
use serde_json::Value;

use crate::bridge::error::{BridgeError, Result};
use crate::bridge::status::codes::Detail;

/// The settings that are now to be saved, or else why it failed.
#[napi(object, object_from_js = false)]
#[derive(Default)]
pub struct CardResult {
    #[napi(ts_type = "Record<string, unknown>")]
    pub settings: Option<Value>,
    /// For a served room's settings, the layer that each comes from.
    #[napi(ts_type = "Record<string, 'default' | 'top-level' | 'every-other' | 'own'>")]
    pub sources: Option<Value>,
    /// The key of a value that is not valid, and what was probably meant.
    pub invalid: Option<String>,
    pub suggestion: Option<String>,
    pub detail: Option<Detail>,
    pub wait_seconds: Option<u32>,
}

impl From<Result<Value>> for CardResult {
    fn from(result: Result<Value>) -> Self {
        match result {
            Ok(settings) => Self { settings: Some(settings), ..Self::default() },
            Err(BridgeError::Setting(error)) => {
                Self { invalid: Some(error.key), suggestion: error.suggestion, ..Self::default() }
            }
            Err(error) => Self { detail: Some(error.detail()), wait_seconds: error.wait_seconds(), ..Self::default() },
        }
    }
}
