//! JavaScript values as the core takes them.

// napi's conversion trait is unsafe by signature; this only forwards its two handles.
#![allow(unsafe_code)]

use napi::bindgen_prelude::*;
use serde_json::Value;

/// A JSON value from a model or a settings file. napi's own conversion recurses without limit, and a stack
/// overflow would end the whole host.
pub struct Json(pub Value);

impl Json {
    pub fn or_null(json: Option<Self>) -> Value {
        json.map(|json| json.0).unwrap_or_default()
    }
}

const MAX_DEPTH: usize = 16;

impl FromNapiValue for Json {
    unsafe fn from_napi_value(env: sys::napi_env, value: sys::napi_value) -> Result<Self> {
        json(unsafe { Unknown::from_napi_value(env, value) }?, 0).map(Json)
    }
}

fn json(value: Unknown<'_>, depth: usize) -> Result<Value> {
    match value.get_type()? {
        ValueType::Object if depth == MAX_DEPTH => {
            Err(Error::from_reason(format!("the value is nested more than {MAX_DEPTH} levels deep")))
        }
        ValueType::Object if value.is_array()? => {
            Vec::<Unknown<'_>>::from_unknown(value)?.into_iter().map(|item| json(item, depth + 1)).collect()
        }
        ValueType::Object => {
            let object = Object::from_unknown(value)?;
            let entry = |key: String| {
                let value = object.get::<Unknown<'_>>(&key)?.map_or(Ok(Value::Null), |value| json(value, depth + 1))?;
                Ok((key, value))
            };
            Object::keys(&object)?.into_iter().map(entry).collect()
        }
        ValueType::Boolean | ValueType::Number | ValueType::String => Value::from_unknown(value),
        _ => Ok(Value::Null),
    }
}
