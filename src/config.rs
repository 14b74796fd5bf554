//! Reads settings as people type them, and names the key when one is wrong.

use napi_derive::napi;
use serde::Serialize;
use serde_json::Value;

use crate::text;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{key} {problem}{}", .suggestion.as_ref().map(|meant| format!("; did you mean {meant}?")).unwrap_or_default())]
pub struct ConfigError {
    pub key: String,
    pub problem: String,
    /// What was probably meant.
    pub suggestion: Option<String>,
}

/// A save that was refused, as the card is told of it.
#[napi(object, object_from_js = false)]
pub struct Refusal {
    /// The key.
    pub invalid: String,
    pub suggestion: Option<String>,
}

impl From<ConfigError> for Refusal {
    fn from(error: ConfigError) -> Self {
        Self { invalid: error.key, suggestion: error.suggestion }
    }
}

/// A saved setting that is valid, and probably does not do what was meant.
#[napi(object, object_from_js = false, js_name = "SettingWarning")]
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Warning {
    pub key: String,
    pub kind: WarningKind,
    pub value: Option<String>,
    pub suggestion: Option<String>,
}

#[napi(string_enum = "kebab-case")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum WarningKind {
    /// It describes the main room, and there is none.
    Unused,
    Unknown,
    /// It is close to a key that restricts, and is read as that key.
    Misspelt,
    /// No account is likely to have that ID.
    DoubtfulId,
    /// Crosstalk's `allowlist` is set and its `mode` is not.
    AllowlistOff,
    /// DSH cannot parse the file that the key names, and keeps what it last read there.
    Unparsable,
}

impl Warning {
    pub fn new(key: &str, kind: WarningKind) -> Self {
        Self { key: text::line(key, 200), kind, value: None, suggestion: None }
    }
}

pub fn invalid<T>(key: &str, problem: impl Into<String>) -> Result<T, ConfigError> {
    probably(key, problem, None)
}

pub fn probably<T>(key: &str, problem: impl Into<String>, suggestion: Option<String>) -> Result<T, ConfigError> {
    Err(ConfigError { key: text::line(key, 200), problem: problem.into(), suggestion })
}

/// The known key that `typed` is a near miss of, whatever its case, hyphens and underscores.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |key: &str| text::prefix(key, 64).to_lowercase().replace(['_', '-', ' '], "");
    let scored = known.into_iter().map(|key| (strsim::jaro_winkler(&plain(typed), &plain(key)), key));
    scored.filter(|(score, _)| *score > 0.88).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, key)| key)
}

/// A pasted value without the spaces, line ends and invisible characters around it.
pub fn trim(value: &str) -> &str {
    value.trim_matches(text::is_blank)
}

/// One settings object. An absent, null or blank value is unset.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a Value);

impl<'a> Fields<'a> {
    pub fn get(self, key: &str) -> Option<&'a Value> {
        self.0.get(key).filter(|value| !value.is_null() && value.as_str().map(trim) != Some(""))
    }

    /// Refuses any other key, because a misspelt one could leave a restriction off unnoticed.
    pub fn only(self, keys: &[&str]) -> Result<(), ConfigError> {
        let unknown = self.0.as_object().and_then(|object| object.keys().find(|key| !keys.contains(&key.as_str())));
        let Some(key) = unknown else { return Ok(()) };
        probably(
            key,
            format!("is not one of the keys {}", keys.join(", ")),
            nearest(key, keys.iter().copied()).map(Into::into),
        )
    }

    /// Reads the object under `key`. An error names the whole path.
    pub fn within<T>(
        self,
        key: &str,
        read: impl FnOnce(Fields<'a>) -> Result<T, ConfigError>,
    ) -> Result<Option<T>, ConfigError> {
        match self.get(key) {
            None => Ok(None),
            Some(object @ Value::Object(_)) => read(Fields(object))
                .map(Some)
                .or_else(|error| probably(&format!("{key}.{}", error.key), error.problem, error.suggestion)),
            Some(_) => invalid(key, "must be a set of keys and values"),
        }
    }

    pub fn text(self, key: &str) -> Result<Option<String>, ConfigError> {
        match self.get(key) {
            None => Ok(None),
            Some(Value::String(value)) => Ok(Some(trim(value).to_owned())),
            Some(Value::Number(value)) => Ok(Some(value.to_string())),
            Some(_) => invalid(key, "must be text"),
        }
    }

    /// Text that `parse` must accept. `expected` completes "must be …".
    pub fn parsed<T>(self, key: &str, parse: fn(&str) -> Option<T>, expected: &str) -> Result<Option<T>, ConfigError> {
        match self.text(key)?.map(|typed| parse(&typed)) {
            Some(None) => invalid(key, format!("must be {expected}")),
            parsed => Ok(parsed.flatten()),
        }
    }

    pub fn flag(self, key: &str, default: bool) -> Result<bool, ConfigError> {
        let Some(value) = self.get(key) else { return Ok(default) };
        let spelled = || trim(value.as_str()?).to_ascii_lowercase().parse().ok();
        value.as_bool().or_else(spelled).map_or_else(|| invalid(key, "must be true or false"), Ok)
    }

    pub fn number(self, key: &str, default: f64, range: std::ops::RangeInclusive<f64>) -> Result<f64, ConfigError> {
        let Some(value) = self.get(key) else { return Ok(default) };
        match value.as_f64().or_else(|| trim(value.as_str()?).parse().ok()) {
            Some(number) if range.contains(&number) => Ok(number),
            _ => invalid(key, format!("must be a number from {} to {}", range.start(), range.end())),
        }
    }

    /// A list, or one text with commas or line ends between its entries.
    pub fn list(self, key: &str) -> Result<Vec<&'a str>, ConfigError> {
        let entries: Option<Vec<&str>> = match self.get(key) {
            None => Some(Vec::new()),
            Some(Value::String(joined)) => Some(joined.split([',', '\n']).collect()),
            Some(Value::Array(entries)) => entries.iter().map(Value::as_str).collect(),
            Some(_) => None,
        };
        let Some(entries) = entries else { return invalid(key, "must be a list of texts") };
        Ok(entries.into_iter().map(trim).filter(|entry| !entry.is_empty()).collect())
    }

    /// One of `choices`; the first is the default.
    pub fn choice<T: Copy>(self, key: &str, choices: &[(&str, T)]) -> Result<T, ConfigError> {
        let value = self.text(key)?;
        let chosen =
            choices.iter().find(|(name, _)| value.as_ref().is_none_or(|value| value.eq_ignore_ascii_case(name)));
        let names = || choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        chosen.map_or_else(|| invalid(key, format!("must be one of: {}", names())), |(_, choice)| Ok(*choice))
    }
}
