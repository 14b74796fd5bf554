//! The changes that the card makes to the saved settings.

use ruma::OwnedRoomId;
use serde_json::{Map, Value, json};

use crate::bridge::policy::settings::{EVERY_OTHER, Settings};
use crate::bridge::policy::{settings, warnings};
use crate::config;
use crate::config::{ConfigError, probably};
use crate::matrix::address;

/// Stricter than a start, since the person is there to correct it. `changes` has only the keys that change.
pub fn check(changes: &Value) -> Result<(), ConfigError> {
    let defaults = settings::defaults();
    let keys: Vec<&str> = defaults.as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
    config::Fields(changes).only(&keys)?;
    Settings::parse(changes)?;
    match warnings::doubtful_ids(changes).into_iter().next() {
        Some(doubt) => probably(&doubt.key, "has an ID that no account is likely to have", doubt.suggestion),
        None => Ok(()),
    }
}

fn rooms(saved: &Value) -> Map<String, Value> {
    saved["rooms"].as_object().cloned().unwrap_or_default()
}

/// The key of the entry that a room uses, however it was typed. `ids` is its ID and those of the rooms that it has
/// replaced, and is empty for `'*'`.
fn key_of(saved: &Value, ids: &[OwnedRoomId]) -> String {
    let rooms = rooms(saved);
    let listed = |id: Option<&OwnedRoomId>| {
        rooms.keys().find(|typed| address::room_id(config::trim(typed)).as_ref() == id).cloned()
    };
    let found = if ids.is_empty() { listed(None) } else { ids.iter().find_map(|id| listed(Some(id))) };
    found.unwrap_or_else(|| ids.first().map_or(EVERY_OTHER, |id| id.as_str()).to_owned())
}

pub fn has_entry(saved: &Value, ids: &[OwnedRoomId]) -> bool {
    saved["rooms"].get(key_of(saved, ids)).is_some()
}

pub fn entry(saved: &Value, ids: &[OwnedRoomId]) -> Map<String, Value> {
    saved["rooms"][key_of(saved, ids)].as_object().cloned().unwrap_or_default()
}

/// The change that gives a room this entry, or with `None` takes it off the list.
pub fn with_entry(saved: &Value, ids: &[OwnedRoomId], entry: Option<Map<String, Value>>) -> Value {
    let (mut rooms, key) = (rooms(saved), key_of(saved, ids));
    match entry {
        Some(entry) => rooms.insert(key, entry.into()),
        None => rooms.remove(&key),
    };
    json!({"rooms": rooms})
}

/// `changes` were worked out from `before`, and other saves have since led to `now`. Gives what overwrites none of those.
pub fn rebase(before: &Value, mut changes: Value, now: &Value) -> Value {
    if let Some(after) = changes.get("rooms").is_some().then(|| rooms(&changes)) {
        let (before, mut now) = (rooms(before), rooms(now));
        now.retain(|key, _| after.contains_key(key) || !before.contains_key(key));
        now.extend(after.into_iter().filter(|(key, entry)| before.get(key) != Some(entry)));
        changes["rooms"] = now.into();
    }
    changes
}

/// The first key whose value is no longer the one that a person saw when they began to edit it.
pub fn conflict(seen: &Value, now: &Value) -> Option<String> {
    // JavaScript writes a whole number with no fraction.
    let is_same = |one: &Value, other: &Value| one == other || (one.is_number() && one.as_f64() == other.as_f64());
    seen.as_object()?.iter().find(|(key, value)| !is_same(value, &now[key])).map(|(key, _)| key.clone())
}

#[cfg(test)]
#[test]
fn a_slow_change_keeps_what_was_saved_meanwhile() {
    let before = json!({"rooms": {"!a": {}, "!left": {}}});
    let now = json!({"rooms": {"!a": {"guests": "none"}, "!left": {}, "!other": {}}});
    let rebased = rebase(&before, json!({"roomId": "", "rooms": {"!a": {}, "!joined": {}}}), &now);
    assert_eq!(rebased, json!({"roomId": "", "rooms": {"!a": {"guests": "none"}, "!other": {}, "!joined": {}}}));
}

#[cfg(test)]
#[test]
fn an_entry_is_found_as_it_was_typed_and_under_a_former_id() {
    let saved = json!({"rooms": {" https://matrix.to/#/!old ": {"typing": false}, "* ": {"edits": false}}});
    let ids = ["!new", "!old"].map(|id| id.try_into().unwrap());
    assert_eq!(
        (Value::from(entry(&saved, &ids)), Value::from(entry(&saved, &[]))),
        (json!({"typing": false}), json!({"edits": false}))
    );
    assert_eq!(with_entry(&saved, &ids, None), json!({"rooms": {"* ": {"edits": false}}}));
    assert_eq!(with_entry(&saved, &ids[..1], Some(Map::new()))["rooms"]["!new"], json!({}));
}
