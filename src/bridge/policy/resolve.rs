//! Adds up the settings for one room. Only here does it matter whether that is the main room.

use ruma::{OwnedRoomId, UserId};
use serde_json::{Value, json};

use super::room::{self, Guests, Policy, SHARED_KEYS, Source};
use super::settings::{Settings, merged};
use crate::config::Fields;
use crate::matrix::address;
use crate::matrix::room::state::{Membership, RoomState};

/// What a room's settings depend on, beside what was saved.
#[derive(Clone, Copy, Default)]
pub struct Role {
    pub main: bool,
    pub private: bool,
    pub direct: bool,
}

impl Role {
    /// Before its members are known.
    pub const MAIN: Self = Self { main: true, private: false, direct: false };
}

/// All that is known of a served room.
pub struct Known<'a> {
    /// Its ID, and then those of the rooms that it has replaced.
    pub ids: &'a [OwnedRoomId],
    pub main: bool,
    pub state: &'a RoomState,
    pub me: &'a UserId,
    /// The owners who had verified when it was first served, unless it has been confirmed since.
    pub doubted: &'a [String],
}

impl Settings {
    pub fn policy(&self, Known { ids, main, state, me, doubted }: Known<'_>) -> Policy {
        let may_be_forged = state.encryption.is_none() && !main && !ids.iter().any(|id| self.lists(id));
        let doubted: Vec<String> =
            doubted.iter().filter(|owner| may_be_forged && self.owners.contains(owner)).cloned().collect();
        let unconfirmed: Vec<String> = doubted.iter().filter(|owner| state.roster.has(owner)).cloned().collect();
        let only_owners =
            state.roster.members(true).all(|member| member == me.as_str() || self.owners.contains(member));
        let private = only_owners
            && unconfirmed.is_empty()
            && !self.owners.is_empty()
            && !state.has_visibility("world_readable")
            && state.membership != Membership::Unknown;
        let role = Role { main, private, direct: only_owners && state.roster.count() == 2 };
        Policy { doubted, unconfirmed, ..self.for_room(ids, role) }
    }

    pub fn for_room(&self, ids: &[OwnedRoomId], role: Role) -> Policy {
        let entry = ids.iter().find_map(|id| self.entries.get(id)).unwrap_or(&Value::Null);
        let layers = self.layers(entry, role);
        let source = |key: &String| layers.iter().rfind(|(_, layer)| Fields(layer).get(key).is_some());
        let defaults = room::defaults();
        // DSH fills the top level with the defaults, so one of those says nothing.
        let source = |(key, default): (&String, &Value)| match source(key) {
            Some((Source::TopLevel, layer)) if layer[key] == *default => (key.clone(), Source::Default),
            found => (key.clone(), found.map_or(Source::Default, |(source, _)| *source)),
        };
        Policy {
            private: role.private,
            direct: role.direct,
            takes_conversation: role.main,
            follows_upgrades: !(role.main && self.owners.is_empty()),
            shows_other_requests: role.private || self.owners.is_empty(),
            sources: defaults.as_object().into_iter().flatten().map(source).collect(),
            // Each layer was checked by itself, so this cannot fail. If it did, the default hears nobody.
            ..Policy::parse(Fields(&merged(layers.each_ref().map(|(_, layer)| layer))), &self.owners)
                .unwrap_or_default()
        }
    }

    /// A room's own `entry` over all that it inherits.
    pub fn layered(&self, entry: &Value, role: Role) -> Value {
        merged(self.layers(entry, role).each_ref().map(|(_, layer)| layer))
    }

    /// Later ones win.
    fn layers(&self, entry: &Value, role: Role) -> [(Source, Value); 4] {
        let (mut defaults, top_level, every_other) = if role.main {
            (
                json!({"guests": if self.owners.is_empty() { "full" } else { "ask" }}),
                self.top_level.clone(),
                Value::Null,
            )
        } else {
            let inherited = SHARED_KEYS.into_iter().filter(|key| !(role.private && *key == "approveSends"));
            let inherited = inherited.filter_map(|key| Some((key, self.top_level.get(key)?.clone()))).collect();
            (room::recommended(role.direct), inherited, self.every_other.clone())
        };
        if let Some(language) = &self.dsh_language {
            defaults["language"] = language.as_str().into();
        }
        [
            (Source::Default, defaults),
            (Source::TopLevel, top_level),
            (Source::EveryOther, every_other),
            (Source::Own, entry.clone()),
        ]
    }

    /// Whether every member of the main room can have the agent do anything.
    pub fn is_open_to_all(&self) -> bool {
        let Some(room) = &self.main_room else { return false };
        let main = self.for_room(&Vec::from_iter(address::room_id(room)), Role::MAIN);
        main.allowed_senders.is_empty() && main.guests == Guests::Full
    }
}

impl Policy {
    pub fn role(&self) -> Role {
        Role { main: self.takes_conversation, private: self.private, direct: self.direct }
    }
}

#[cfg(test)]
#[test]
fn each_value_says_which_layer_it_comes_from() {
    let raw = json!({"owners": "@ada:hs.test", "catchUpHours": 3, "maxAgentTurns": 8, "rooms": {"*": {"guests": "talk"}, "!a": {"typing": false}}});
    let sources = Settings::parse(&raw).unwrap().for_room(&["!a".try_into().unwrap()], Role::default()).sources;
    assert_eq!(
        ["maxAgentTurns", "markdown", "catchUpHours", "guests", "typing"].map(|key| sources[key]),
        [Source::Default, Source::Default, Source::TopLevel, Source::EveryOther, Source::Own]
    );
}
