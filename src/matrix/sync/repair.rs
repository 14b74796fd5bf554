//! Makes a sync's answer readable when one entry is not. Servers pass on what other servers and users have written.

use serde_json::{Map, Value, json};

use crate::matrix::address;
use crate::matrix::events::event;

fn kept(list: &Value, keep: impl Fn(&Value) -> bool) -> Option<Vec<Value>> {
    Some(list.as_array()?.iter().filter(|entry| keep(entry)).cloned().collect())
}

/// A section that cannot be read counts as a gap, so that its room is paged.
fn events(section: &Value) -> Value {
    let events = kept(&section["events"], |_| true);
    json!({"limited": events.is_none() || !matches!(section["limited"], Value::Null | Value::Bool(false)), "events": events.unwrap_or_default()})
}

fn rooms(rooms: &Value) -> Map<String, Value> {
    let room = |room: &Value| json!({"state": events(&room["state"]), "invite_state": events(&room["invite_state"]), "timeline": events(&room["timeline"])});
    rooms.as_object().into_iter().flatten().map(|(id, update)| (id.clone(), room(update))).collect()
}

pub fn without_bad_entries(body: &[u8]) -> Option<String> {
    let sync = event::parse(&String::from_utf8_lossy(body))?;
    let users =
        |list: &Value| kept(list, |id| id.as_str().and_then(address::strict_user_id).is_some()).unwrap_or_default();
    let counts = sync["device_one_time_keys_count"].as_object().into_iter().flatten();
    let repaired = json!({
        "next_batch": sync["next_batch"],
        "rooms": {"join": rooms(&sync["rooms"]["join"]), "invite": rooms(&sync["rooms"]["invite"]), "leave": rooms(&sync["rooms"]["leave"])},
        "account_data": events(&sync["account_data"]),
        "to_device": events(&sync["to_device"]),
        "device_lists": {"changed": users(&sync["device_lists"]["changed"]), "left": users(&sync["device_lists"]["left"])},
        "device_one_time_keys_count": counts.filter(|(_, count)| count.as_u64().is_some_and(|count| count < 1 << 32)).map(|(key, count)| (key.clone(), count.clone())).collect::<Map<_, _>>(),
        "device_unused_fallback_key_types": kept(&sync["device_unused_fallback_key_types"], Value::is_string),
    });
    Some(repaired.to_string())
}
