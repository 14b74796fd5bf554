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
