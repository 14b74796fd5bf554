//! The card's forms: what each shows as in force, and where in the settings an edit of it goes.

use ruma::OwnedRoomId;
use serde_json::{Map, Value, json};

use super::edits;
use super::resolve::Role;
use super::room::{self, SHARED_KEYS};
use super::settings::{self, EVERY_OTHER, KEEP_ROOM, Settings, merged};
use crate::config::{ConfigError, Fields};

/// These are set once, and inherit nothing.
const PLAIN_KEYS: [&str; 5] = ["homeserverUrl", "userId", "roomId", "owners", KEEP_ROOM];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// With the account and the owners. It shows a room that has other members than an owner.
    Defaults,
    /// The top-level keys that describe the main room alone.
    Main,
    Room,
}

#[derive(Clone)]
pub struct Form {
    pub kind: Kind,
    /// The room's ID, and then those of the rooms that it has replaced.
    pub ids: Vec<OwnedRoomId>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Layer {
    TopLevel,
    EveryOther,
    Entry,
}

impl Form {
    /// The layers that this form may change, the strongest first. A new value goes in the last.
    fn layers(&self, key: &str) -> &'static [Layer] {
        match self.kind {
            Kind::Room => &[Layer::Entry],
            _ if PLAIN_KEYS.contains(&key) => &[Layer::TopLevel],
            Kind::Main if self.ids.is_empty() => &[Layer::TopLevel],
            Kind::Main => &[Layer::Entry, Layer::TopLevel],
            Kind::Defaults if SHARED_KEYS.contains(&key) => &[Layer::EveryOther, Layer::TopLevel],
            Kind::Defaults => &[Layer::EveryOther],
        }
    }

    fn ids_of(&self, layer: Layer) -> &[OwnedRoomId] {
        if layer == Layer::Entry { &self.ids } else { &[] }
    }

    fn setting_layer(&self, saved: &Value, key: &str) -> Option<Layer> {
        self.layers(key).iter().copied().find(|layer| match layer {
            // DSH fills the top level with the defaults.
            Layer::TopLevel => Fields(saved).get(key).is_some_and(|value| *value != settings::defaults()[key]),
            _ => Fields(&edits::entry(saved, self.ids_of(*layer)).into()).get(key).is_some(),
        })
    }

    /// Without the other rooms' entries, of which there may be a thousand.
    fn relevant(&self, saved: &Value) -> Value {
        let mut relevant = merged([saved, &json!({"rooms": {EVERY_OTHER: edits::entry(saved, &[])}})]);
        if let Some(id) = self.ids.first().filter(|_| edits::has_entry(saved, &self.ids)) {
            relevant["rooms"][id.as_str()] = edits::entry(saved, &self.ids).into();
        }
        relevant
    }

    /// While a setting is not valid they are shown as they were typed, so that it can be corrected.
    pub fn values(&self, saved: &Value) -> Value {
        let saved = self.relevant(saved);
        let own = Value::from(if self.ids.is_empty() { Map::new() } else { edits::entry(&saved, &self.ids) });
        let mut values = match Settings::parse(&saved) {
            Ok(settings) => settings.for_room(&self.ids, self.role).values(),
            Err(_) => merged([&room::defaults(), &Settings::as_typed(&saved).layered(&own, self.role)]),
        };
        for key in PLAIN_KEYS {
            values[key] = saved[key].clone();
        }
        let is_kept = edits::has_entry(&saved, &self.ids) && Fields(&own).flag(KEEP_ROOM, true) == Ok(true);
        values[KEEP_ROOM] = (is_kept && !self.ids.is_empty()).into();
        values
    }

    /// For each key its `value`. Unless it is plain, also its `source`, and what it would inherit if this form sets it.
    pub fn fields(&self, saved: &Value) -> Value {
        let saved = &self.relevant(saved);
        let sources = Settings::as_typed(saved).for_room(&self.ids, self.role).sources;
        let field = |(key, value): (&String, &Value)| {
            let mut field = json!({"value": value, "source": sources.get(key)});
            if sources.contains_key(key) && self.setting_layer(saved, key).is_some() {
                let without = merged_over(saved, self.put(saved, key, &Value::Null));
                field["inherited"] = self.values(&without)[key].take();
            }
            (key.clone(), field)
        };
        self.values(saved).as_object().into_iter().flatten().map(field).collect()
    }

    /// The top-level keys to save for these edits. A null or blank value is inherited again.
    pub fn change(&self, saved: &Value, edits: &Value) -> Result<Value, ConfigError> {
        let mut checked = edits.as_object().cloned().unwrap_or_default();
        checked.retain(|key, value| !value.is_null() && (key != KEEP_ROOM || self.kind != Kind::Room));
        edits::check(&checked.into())?;
        let mut changes = json!({});
        for (key, value) in edits.as_object().into_iter().flatten() {
            let value = Fields(edits).get(key).map_or(&Value::Null, |_| value);
            changes = merged_over(&changes, self.put(&merged_over(saved, changes.clone()), key, value));
        }
        if Settings::parse(saved).is_ok() {
            Settings::parse(&merged_over(saved, changes.clone()))?;
        }
        Ok(changes)
    }

    fn put(&self, saved: &Value, key: &str, value: &Value) -> Value {
        let layer = self.setting_layer(saved, key).or(self.layers(key).last().copied()).unwrap_or(Layer::TopLevel);
        if layer == Layer::TopLevel {
            return json!({key: if value.is_null() { settings::defaults()[key].take() } else { value.clone() }});
        }
        let ids = self.ids_of(layer);
        let mut entry = edits::entry(saved, ids);
        // Settings for a room are no wish to stay there when its last owner has gone.
        if layer == Layer::Entry && !edits::has_entry(saved, ids) {
            entry.insert(KEEP_ROOM.into(), false.into());
        }
        match value {
            Value::Null => entry.remove(key),
            Value::Bool(true) if key == KEEP_ROOM => entry.remove(key),
            _ => entry.insert(key.into(), value.clone()),
        };
        let says_nothing = entry.len() == 1 && entry.get(KEEP_ROOM) == Some(&Value::Bool(false));
        edits::with_entry(saved, ids, Some(entry).filter(|_| !says_nothing))
    }
}

/// Unlike [`merged`], a blank value replaces too.
pub fn merged_over(saved: &Value, changes: Value) -> Value {
    let mut all = saved.as_object().cloned().unwrap_or_default();
    all.extend(changes.as_object().cloned().unwrap_or_default());
    all.into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::bridge::policy::room::Policy;
    use crate::testing::seeded;

    fn edit() -> impl Strategy<Value = (&'static str, Value)> {
        let mut all = Vec::new();
        for (key, values) in [
            ("guests", json!(["ask", " Full", "talk", "none", ""])),
            ("approvers", json!([[], ["@bo:hs.test"], "cy:hs.test, *:b.test"])),
            ("allowedSenders", json!([[], ["@bo:hs.test"], ["*:b.test"]])),
            ("approveSends", json!([true, false, "True"])),
            ("respondToAll", json!([true, false])),
            ("reply", json!(["tools", "final", "stream"])),
            ("threadConversations", json!([true, false])),
            ("workspaceId", json!(["a", "b ", ""])),
            ("permissions", json!(["read-only", "danger-full-access"])),
            ("dailyTokens", json!([0, 500, "9"])),
            ("catchUpHours", json!([0, 1.5, 24])),
            ("timeZone", json!(["asia/shanghai", ""])),
            ("language", json!(["zh_CN", "en"])),
            ("transcription", json!([{}, {"url": "http://127.0.0.1/v1", "model": "m"}])),
        ] {
            all.extend(values.as_array().unwrap().iter().map(|value| (key, value.clone())));
        }
        prop::sample::select(all)
    }

    fn layer() -> impl Strategy<Value = Value> {
        prop::collection::vec(edit(), 0..6).prop_map(|edits| edits.into_iter().collect())
    }

    proptest! {
        #![proptest_config(seeded(300))]
        #[test]
        fn a_rooms_form_shows_what_is_enforced_there_and_changes_no_other_room(
            layers in [layer(), layer(), layer(), layer()],
            (has_owner, main, private, direct) in any::<(bool, bool, bool, bool)>(),
            (key, value) in edit(),
        ) {
            let [top, every_other, own, other] = layers;
            let rest = json!({"owners": if has_owner { "@ada:hs.test" } else { "" }, "rooms": {"*": every_other, "!own": own, "!other": other}});
            let saved = merged_over(&merged_over(&settings::defaults(), top), rest);
            let form = Form { kind: Kind::Room, ids: vec!["!own".try_into().unwrap()], role: Role { main, private, direct } };
            let enforced = |saved: &Value, id: &str| Settings::parse(saved).unwrap().for_room(&[id.try_into().unwrap()], form.role);
            let read = |values: &Value| Policy::parse(Fields(values), &Settings::parse(&saved).unwrap().owners).unwrap();
            let after = |edit: &Value| merged_over(&saved, form.change(&saved, &json!({key: edit})).unwrap());

            let (fields, policy) = (form.fields(&saved), enforced(&saved, "!own"));
            let shown: Value = fields.as_object().unwrap().iter().map(|(key, it)| (key, it["value"].clone())).collect();
            let Policy { sources, takes_conversation, follows_upgrades, shows_other_requests, .. } = policy.clone();
            let shown = Policy { sources, takes_conversation, follows_upgrades, shows_other_requests, private, direct, ..read(&shown) };
            prop_assert_eq!(shown, policy);

            let inherited = fields[key].get("inherited").unwrap_or(&fields[key]["value"]);
            prop_assert_eq!(&enforced(&after(&Value::Null), "!own").values()[key], inherited);
            let meant = if value == "" { inherited.clone() } else { read(&json!({key: value})).values()[key].take() };
            prop_assert_eq!(&enforced(&after(&value), "!own").values()[key], &meant);
            prop_assert_eq!(enforced(&after(&value), "!other"), enforced(&saved, "!other"));
        }
    }

    #[test]
    fn the_defaults_show_and_remove_both_of_their_layers() {
        let form = Form { kind: Kind::Defaults, ids: Vec::new(), role: Role::default() };
        let mut saved = json!({"guests": "full", "rooms": {"*": {"guests": "talk"}}});
        for (value, source, inherited) in [("talk", "every-other", "full"), ("full", "top-level", "ask")] {
            assert_eq!(
                form.fields(&saved)["guests"],
                json!({"value": value, "source": source, "inherited": inherited})
            );
            saved = merged_over(&saved, form.change(&saved, &json!({"guests": null})).unwrap());
        }
        assert_eq!(form.fields(&saved)["guests"], json!({"value": "ask", "source": "default"}));
        let changes = form.change(&saved, &json!({"guests": "none", "typing": false})).unwrap();
        assert_eq!(changes, json!({"guests": "none", "rooms": {"*": {"typing": false}}}));
    }

    #[test]
    fn a_first_setting_for_a_room_does_not_keep_the_agent_there() {
        let (id, saved) = (OwnedRoomId::try_from("!a").unwrap(), json!({}));
        let form = Form { kind: Kind::Room, ids: vec![id.clone()], role: Role::default() };
        let is_kept = |edits| Settings::parse(&form.change(&saved, &edits).unwrap()).unwrap().lists(&id);
        assert_eq!([json!({"typing": false}), json!({"typing": false, KEEP_ROOM: true})].map(is_kept), [false, true]);
    }
}
