//! What `status` and `doctor` report, in the card's own words.

use std::sync::LazyLock;

use serde::Serialize;
use serde_json::{Value, json};

use super::output::{Exit, Output};

static WORDS: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../bridge/status/words.json")).unwrap_or_default());

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    Warning,
    Problem,
}

#[derive(Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub level: Level,
    pub text: String,
    /// The status code behind a fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
}

impl Finding {
    pub fn new(check: &'static str, level: Level, text: impl Into<String>) -> Self {
        Self { check, level, text: text.into(), code: None }
    }

    /// `subject` goes before the sentence that `table` has for `code`, whose gaps `values` fills.
    pub fn coded(
        check: &'static str,
        level: Level,
        subject: &str,
        (table, code): (&str, &Value),
        values: &Value,
    ) -> Self {
        let code = code.as_str().unwrap_or_default();
        Self {
            code: Some(code.to_owned()),
            ..Self::new(check, level, format!("{subject}{}", words(&format!("/{table}/{code}"), values)))
        }
    }

    pub fn and(mut self, path: &str, values: &Value, applies: bool) -> Self {
        self.text.extend(applies.then(|| format!(" {}", words(path, values))));
        self
    }
}

pub fn words(path: &str, values: &Value) -> String {
    let sentence = WORDS.pointer(path).and_then(Value::as_str).unwrap_or(path).to_owned();
    let fill =
        |sentence: String, (key, value): (&String, &Value)| sentence.replace(&format!("{{{key}}}"), &plain(value));
    values.as_object().into_iter().flatten().fold(sentence, fill)
}

/// A JSON value without its quotes.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| if value.is_null() { String::new() } else { value.to_string() }, str::to_owned)
}

pub fn report(findings: &[Finding], bridge: Option<Value>) -> Output {
    let healthy = findings.iter().all(|finding| finding.level != Level::Problem);
    let line = |Finding { check, level, text, .. }: &Finding| format!("{:<8} {check}: {text}", plain(&json!(level)));
    Output {
        exit: if healthy { Exit::Success } else { Exit::Failure },
        json: json!({"ok": healthy, "findings": findings, "bridge": bridge}),
        out: findings.iter().map(line).collect::<Vec<_>>().join("\n"),
        err: String::new(),
    }
}
