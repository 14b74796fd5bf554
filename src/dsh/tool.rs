//! What the tools of both rows share: their description for DSH, and strict arguments.

use napi_derive::napi;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::text;

#[napi(object, object_from_js = false)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    #[napi(ts_type = "Record<string, unknown>")]
    pub parameters: Value,
    #[napi(ts_type = "Record<string, unknown>")]
    pub output: Value,
    /// When set, DSH must get a person's approval for each call, and shows this reason.
    pub ask: Option<String>,
}

#[napi(object, object_from_js = false)]
pub struct PromptSection {
    pub name: String,
    pub order: u32,
    pub text: String,
}

/// The JSON Schema of an object with exactly these properties.
pub fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// DSH does not check arguments against a plain JSON Schema, so every tool parses its own.
pub fn arguments<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    match value {
        Value::Null => serde_json::from_value(json!({})),
        Value::Object(_) => serde_json::from_value(value),
        _ => return Err("the arguments must be an object".to_owned()),
    }
    .map_err(|error| text::line(&error.to_string(), 300))
}
