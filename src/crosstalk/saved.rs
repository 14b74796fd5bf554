//! What the card has saved of crosstalk's config. It wins over the row's, key by key.

use std::io;
use std::path::{Path, PathBuf};

use napi_derive::napi;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::config::Config;
use super::peers::known::{self, Known};
use super::store::root::Root;
use crate::config::{ConfigError, Fields, Warning, WarningKind};
use crate::files::{self, FORMAT, ReadError};

/// The keys that the card edits.
const KEYS: [&str; 6] = ["mode", "allowlist", "notifyUser", "maxAgentTurns", "holdHours", "remote"];

/// `crosstalk/settings.json` in the DSH home, whatever `homeDir` is. A stored format.
#[derive(Default, Serialize, Deserialize)]
pub struct Saved {
    parley: u32,
    settings: Map<String, Value>,
}

#[napi(object, object_from_js = false)]
pub struct CrosstalkSettings {
    /// What the node is to be started with.
    #[napi(ts_type = "unknown")]
    pub config: Value,
    /// The values of the card's keys, defaults included.
    #[napi(ts_type = "Record<string, unknown>")]
    pub shown: Value,
    pub warnings: Vec<Warning>,
    /// Why crosstalk cannot start.
    pub problem: Option<String>,
}

fn path(dsh_home: &Path) -> PathBuf {
    dsh_home.join("crosstalk").join("settings.json")
}

fn over(row: &Value, saved: &Saved) -> Value {
    let mut config = if row.is_null() { json!({}) } else { row.clone() };
    config.as_object_mut().into_iter().for_each(|config| config.extend(saved.settings.clone()));
    config
}

pub fn read(dsh_home: &Path, row: &Value) -> CrosstalkSettings {
    // A file that cannot be read may hold an allowlist, so crosstalk does not start without it.
    let (saved, unreadable) = match files::read(&path(dsh_home)) {
        Ok(saved) => (saved, None),
        Err(ReadError::Missing) => (Saved::default(), None),
        Err(ReadError::Io(error)) if error.kind() == io::ErrorKind::NotADirectory => (Saved::default(), None),
        Err(error) => (Saved::default(), Some(format!("{} cannot be read: {error}", path(dsh_home).display()))),
    };
    let config = over(row, &saved);
    let parsed = Config::parse(&config, dsh_home);
    let mut shown = json!({"mode": "open", "allowlist": [], "notifyUser": true, "maxAgentTurns": 50, "holdHours": 24, "remote": {}});
    for (key, value) in KEYS.into_iter().filter_map(|key| Some((key, Fields(&config).get(key)?))) {
        shown[key] = value.clone();
    }
    let is_off = parsed.as_ref().is_ok_and(|config| config.allowlist_is_off);
    CrosstalkSettings {
        shown,
        warnings: Vec::from_iter(is_off.then(|| Warning::new("allowlist", WarningKind::AllowlistOff))),
        problem: unreadable.or(parsed.err().map(|error| format!("its config key {error}"))),
        config,
    }
}

/// The outer error is the disk's.
pub fn change(dsh_home: &Path, row: &Value, changes: &Value) -> io::Result<Result<(), ConfigError>> {
    let mut saved = Saved { parley: FORMAT, ..files::read(&path(dsh_home)).unwrap_or_default() };
    saved.settings.extend(changes.as_object().cloned().unwrap_or_default());
    if let Err(error) = Fields(changes).only(&KEYS).and_then(|()| Config::parse(&over(row, &saved), dsh_home)) {
        return Ok(Err(error));
    }
    // People enter the name that they see, and an allowlist goes by the first one, which nobody can take.
    if let (Ok(config), Some(Value::Array(entries))) =
        (Config::parse(&over(row, &saved), dsh_home), changes.get("allowlist"))
    {
        let root = Root::at(&config.root);
        let first_name = |entry: &Value| {
            let reference = known::holder(&root, crate::config::trim(entry.as_str()?))?;
            Some(Known { root: &root, reference: &reference }.identity()?.name.into())
        };
        saved
            .settings
            .insert("allowlist".into(), entries.iter().map(|it| first_name(it).unwrap_or(it.clone())).collect());
    }
    files::within(&dsh_home.join("crosstalk"), || files::store(&path(dsh_home), &saved)).map(Ok)
}
