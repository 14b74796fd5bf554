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
    /// A form's fields, by their keys.
    #[napi(
        ts_type = "Record<string, { value: unknown; source?: 'default' | 'top-level' | 'every-other' | 'own' | null; inherited?: unknown }>"
    )]
    pub fields: Option<Value>,
    /// The key of a value that was changed elsewhere while it was being edited.
    pub conflict: Option<String>,
    /// A sign-in through the browser has begun.
    pub waits: Option<bool>,
    pub cancelled: Option<bool>,
    /// The key of a value that is not valid, and what was probably meant.
    pub invalid: Option<String>,
    pub suggestion: Option<String>,
    pub detail: Option<Detail>,
    pub wait_seconds: Option<u32>,
}

impl CardResult {
    pub fn cancelled() -> Self {
        Self { cancelled: Some(true), ..Self::default() }
    }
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
