//! Settings that are valid, and probably do not do what was meant.

use serde_json::{Map, Value, json};

use crate::bridge::policy::room;
use crate::bridge::policy::room::{Policy, SHARED_KEYS};
use crate::config;
use crate::config::{Fields, Warning, WarningKind};
use crate::matrix::users::Users;

/// Ignoring a misspelling of one of these would leave a room open.
const RESTRICTING: [&str; 9] = [
    "allowedSenders",
    "approveSends",
    "guests",
    "permissions",
    "preset",
    "agentSenders",
    "maxAgentTurns",
    "owners",
    "dailyTokens",
];
const USER_LISTS: [&str; 4] = ["owners", "allowedSenders", "approvers", "agentSenders"];
const MAX_UNKNOWN: usize = 100;
/// No setting: under this key the adapter lists the files that DSH can no longer parse.
const UNPARSABLE_FILES: &str = "$unparsableFiles";
/// Nor this, under which it gives the language that was chosen in DSH.
pub const DSH_LANGUAGE: &str = "$language";

/// Gives the settings with each near miss of a key that restricts read as that key, unless that is set too.
pub fn read_unknown_keys(raw: &Value, defaults: &Value) -> (Value, Vec<Warning>) {
    let mut read = raw.clone();
    let files = read.as_object_mut().and_then(|read| read.remove(UNPARSABLE_FILES)).unwrap_or_default();
    let files = files.as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut warnings: Vec<_> = files.map(|file| Warning::new(file, WarningKind::Unparsable)).collect();
    let is_unknown = |key: &str| defaults.get(key).is_none() && ![UNPARSABLE_FILES, DSH_LANGUAGE].contains(&key);
    for (typed, value) in raw.as_object().into_iter().flatten().filter(|(key, _)| is_unknown(key)) {
        let likely = config::nearest(typed, defaults.as_object().into_iter().flat_map(Map::keys).map(String::as_str));
        let is_unset = |key: &str| Fields(raw).get(key).is_none_or(|value| *value == defaults[key]);
        let taken = likely.filter(|key| RESTRICTING.contains(key) && is_unset(key));
        if let Some(key) = taken {
            read[key] = value.clone();
        }
        let kind = if taken.is_some() { WarningKind::Misspelt } else { WarningKind::Unknown };
        warnings.push(Warning { suggestion: likely.map(Into::into), ..Warning::new(typed, kind) });
    }
    warnings.truncate(MAX_UNKNOWN);
    (read, warnings)
}

/// The keys of the main room that are not at their default.
pub fn unused_keys(raw: &Value) -> Vec<Warning> {
    let read = |raw: &Value| Policy::parse(Fields(raw), &Users::default());
    let changes = |key: &String| read(&json!({key: raw[key]})) != read(&Value::Null);
    let defaults = room::defaults();
    let keys = defaults.as_object().into_iter().flat_map(Map::keys);
    keys.filter(|key| !SHARED_KEYS.contains(&key.as_str()) && changes(key))
        .map(|key| Warning::new(key, WarningKind::Unused))
        .collect()
}

/// In the top-level lists, and in those of each room.
pub fn doubtful_ids(raw: &Value) -> Vec<Warning> {
    let rooms = raw["rooms"].as_object().into_iter().flatten().map(|(id, entry)| (format!("rooms.{id}."), entry));
    let mut warnings = Vec::new();
    for (path, entry) in [(String::new(), raw)].into_iter().chain(rooms) {
        for key in USER_LISTS {
            warnings.extend(Users::parse(Fields(entry), key).unwrap_or_default().doubts(&format!("{path}{key}")));
        }
    }
    warnings
}
