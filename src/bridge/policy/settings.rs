//! The `dsh-matrix` settings, cleaned and checked, and how they add up for each room.

use std::collections::HashMap;

use ruma::{OwnedRoomId, OwnedUserId, UserId};
use serde_json::{Map, Value, json};
use url::Url;

use crate::bridge::policy::room::Policy;
use crate::bridge::policy::{room, warnings};
use crate::bridge::texts::catalogue::Language;
use crate::config;
use crate::config::{ConfigError, Fields, Warning, invalid, probably};
use crate::matrix::address;
use crate::matrix::users::Users;

/// The key in `rooms` for every room but the main one.
pub const EVERY_OTHER: &str = "*";
/// Only a room's own entry has this key. With `false`, the entry alone is no reason to serve the room.
pub const KEEP_ROOM: &str = "keepRoom";

/// Every key with its default.
pub fn defaults() -> Value {
    let account = json!({"homeserverUrl": "", "userId": "", "roomId": "", "owners": [], "rooms": {}});
    merged([&room::defaults(), &account])
}

#[derive(Clone, Debug, PartialEq)]
pub struct AccountSettings {
    pub homeserver: Vec<Url>,
    pub user_id: OwnedUserId,
}

impl AccountSettings {
    /// In a form that reads back as the same candidates.
    pub fn address(&self) -> String {
        match &self.homeserver[..] {
            [only] => only.to_string(),
            both => both.first().map(|url| url[url::Position::BeforeHost..].to_owned()).unwrap_or_default(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub account: Option<AccountSettings>,
    /// A room ID or an alias.
    pub main_room: Option<String>,
    pub owners: Users,
    pub workspace_id: Option<String>,
    pub warnings: Vec<Warning>,
    pub dsh_language: Option<String>,
    pub(super) top_level: Value,
    pub(super) every_other: Value,
    pub(super) entries: HashMap<OwnedRoomId, Value>,
}

impl Settings {
    pub fn parse(raw: &Value) -> Result<Self, ConfigError> {
        let dsh_language = raw[warnings::DSH_LANGUAGE].as_str().filter(|name| Language::named(name).is_some());
        let (raw, mut warnings) = warnings::read_unknown_keys(raw, &defaults());
        let fields = Fields(&raw);
        let homeserver = fields.parsed("homeserverUrl", address::homeserver, "an address like https://example.org")?;
        let user_id = user_id(fields, "userId")?;
        let owners = Users::parse(fields, "owners")?;
        if owners.has_wildcard() {
            return invalid("owners", "must name each owner, with no wildcard");
        }
        if user_id.as_ref().is_some_and(|user_id| owners.contains(user_id)) {
            return invalid("owners", "must not list the agent's own account");
        }
        let main_room = fields.parsed("roomId", address::room, address::ROOM_FORMS)?;
        let top_level = Policy::parse(fields, &owners)?;
        let (every_other, entries) = fields.within("rooms", entries)?.unwrap_or_default();
        if main_room.is_none() && !(owners.is_empty() && entries.is_empty()) {
            warnings.extend(warnings::unused_keys(&raw));
        }
        warnings.extend(warnings::doubtful_ids(&raw));
        Ok(Self {
            account: homeserver.zip(user_id).map(|(homeserver, user_id)| AccountSettings { homeserver, user_id }),
            warnings,
            dsh_language: dsh_language.map(Into::into),
            workspace_id: top_level.workspace_id,
            top_level: raw
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(key, _)| *key != "rooms")
                .map(|(key, value)| (key, value.clone()))
                .collect(),
            main_room,
            owners,
            every_other,
            entries,
        })
    }

    /// Only its layers, and none of them checked.
    pub(super) fn as_typed(raw: &Value) -> Self {
        let entries = raw["rooms"].as_object().into_iter().flatten();
        Self {
            owners: Users::parse(Fields(raw), "owners").unwrap_or_default(),
            top_level: raw.clone(),
            every_other: raw["rooms"][EVERY_OTHER].clone(),
            entries: entries.filter_map(|(id, entry)| Some((address::room_id(id)?, entry.clone()))).collect(),
            ..Self::default()
        }
    }

    pub fn listed(&self) -> impl Iterator<Item = &OwnedRoomId> {
        self.entries.keys().filter(|id| self.lists(id))
    }

    pub fn with_entries(&self) -> impl Iterator<Item = (&OwnedRoomId, &Value)> {
        self.entries.iter()
    }

    pub fn lists(&self, room_id: &OwnedRoomId) -> bool {
        self.entries.get(room_id).is_some_and(|entry| Fields(entry).flag(KEEP_ROOM, true) == Ok(true))
    }

    pub fn has_other_rooms(&self) -> bool {
        !self.owners.is_empty() || self.listed().next().is_some()
    }

    /// Whether there is enough to serve a room.
    pub fn is_complete(&self) -> bool {
        self.account.is_some() && (self.has_other_rooms() || (self.main_room.is_some() && self.workspace_id.is_some()))
    }

    /// The first key without which no room can be served.
    pub fn missing(&self) -> Option<&'static str> {
        let account = ["userId", "homeserverUrl"].into_iter().find(|key| Fields(&self.top_level).get(key).is_none());
        let room = if self.main_room.is_none() { "roomId" } else { "workspaceId" };
        Some(account.unwrap_or(room)).filter(|_| !self.is_complete())
    }
}

pub fn user_id(fields: Fields<'_>, key: &str) -> Result<Option<OwnedUserId>, ConfigError> {
    let Some(typed) = fields.text(key)? else { return Ok(None) };
    match address::user_id(&typed).and_then(|id| UserId::parse(id).ok()) {
        None => probably(key, "must be a full ID like @name:example.org", address::likely_user_id(&typed)),
        id => Ok(id),
    }
}

/// Later layers win, where their value is not blank.
pub fn merged<const COUNT: usize>(layers: [&Value; COUNT]) -> Value {
    let mut merged = Map::new();
    for layer in layers {
        for (key, value) in layer.as_object().into_iter().flatten() {
            if Fields(layer).get(key).is_some() || !merged.contains_key(key) {
                merged.insert(key.clone(), value.clone());
            }
        }
    }
    merged.into()
}

fn entries(rooms: Fields<'_>) -> Result<(Value, HashMap<OwnedRoomId, Value>), ConfigError> {
    let defaults = room::defaults();
    let keys = defaults.as_object().into_iter().flat_map(Map::keys).map(String::as_str);
    let keys: Vec<&str> = [KEEP_ROOM].into_iter().chain(keys).collect();
    let (mut every_other, mut listed) = (Value::Null, HashMap::new());
    for (typed, entry) in rooms.0.as_object().into_iter().flatten() {
        let known = if config::trim(typed) == EVERY_OTHER { &keys[1..] } else { &keys[..] };
        rooms.within(typed, |entry| {
            entry.only(known).and_then(|()| entry.flag(KEEP_ROOM, true))?;
            Policy::parse(entry, &Users::default())
        })?;
        match address::room_id(config::trim(typed)) {
            None if config::trim(typed) == EVERY_OTHER => every_other = entry.clone(),
            None => return invalid(typed, "must be '*' or a room's ID, which starts with !"),
            Some(id) if listed.insert(id.clone(), entry.clone()).is_some() => return invalid(typed, "is listed twice"),
            Some(_) => {}
        }
    }
    Ok((every_other, listed))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bridge::policy::resolve::Role;
    use crate::bridge::policy::room::{Guests, Reply};

    const MAIN: Role = Role::MAIN;

    fn read(raw: &Value) -> impl PartialEq + std::fmt::Debug + use<> {
        let settings = Settings::parse(raw).unwrap();
        (settings.for_room(&[], MAIN), settings.account, settings.main_room, settings.warnings)
    }

    #[test]
    fn a_room_starts_from_recommended_then_the_shared_keys_then_the_star_then_its_entry() {
        let raw = json!({"owners": "@ada:hs.test", "roomId": "!main", "workspaceId": "top", "approveSends": true, "typing": false, "maxAgentTurns": 3,
            "rooms": {"*": {"markdown": false, "guests": "talk"}, " https://matrix.to/#/!a ": {"workspaceId": "own", "guests": "full"}, "!main": {"maxAgentTurns": 5}, "!empty": null}});
        let settings = Settings::parse(&raw).unwrap();
        let room = |id: &str, role| settings.for_room(&[id.try_into().unwrap()], role);
        let (main, listed, other) = (room("!main", MAIN), room("!a", Role::default()), room("!b", Role::default()));
        assert_eq!((main.reply, main.guests, main.typing, main.max_agent_turns), (Reply::Tools, Guests::Ask, false, 5));
        assert_eq!(
            (other.reply, other.guests, other.typing, other.markdown, other.max_agent_turns),
            (Reply::Stream, Guests::Talk, true, false, 3)
        );
        assert_eq!(
            (listed.workspace_id.as_deref(), listed.guests, listed.markdown),
            (Some("own"), Guests::Full, false)
        );
        let direct = room("!b", Role { private: true, direct: true, ..Role::default() });
        assert_eq!(
            (other.approve_sends, other.respond_to_all, direct.approve_sends, direct.respond_to_all),
            (true, false, false, true)
        );
        assert!(settings.lists(&"!empty".try_into().unwrap()));
    }

    #[test]
    fn a_key_of_the_main_room_warns_only_where_there_is_none() {
        let warned =
            |raw| Settings::parse(&raw).unwrap().warnings.into_iter().map(|warning| warning.key).collect::<Vec<_>>();
        assert_eq!(
            warned(json!({"owners": ["@a:b"], "markdown": true, "typing": "false", "approvers": ["@c:d"]})),
            ["markdown"]
        );
        assert!(warned(json!({"owners": ["@a:b"], "markdown": true, "roomId": "!r"})).is_empty());
    }

    #[test]
    fn a_near_miss_of_a_key_that_restricts_never_opens_the_room() {
        for key in ["allowedSender", "allowed_senders", "AllowedSenders", "alowedSenders", "allowSenders"] {
            let settings =
                Settings::parse(&merged([&defaults(), &json!({key: ["@ida:hs.test"], "colour": 1, "markdwon": true})]))
                    .unwrap();
            let main = settings.for_room(&[], MAIN);
            assert!(main.hears("@ida:hs.test") && !main.hears("@bo:hs.test") && !main.markdown, "{key}");
            let mut meant: Vec<_> = settings.warnings.iter().map(|warning| warning.suggestion.as_deref()).collect();
            meant.sort_unstable();
            assert_eq!(meant, [None, Some("allowedSenders"), Some("markdown")]);
        }
    }

    #[test]
    fn a_wrong_entry_names_its_whole_path() {
        for (raw, key) in [
            (json!({"owners": ["*:hs.test"]}), "owners"),
            (json!({"rooms": ["!a"]}), "rooms"),
            (json!({"rooms": {"#team:hs.test": {}}}), "rooms.#team:hs.test"),
            (json!({"rooms": {"!a": {"guest": "none"}}}), "rooms.!a.guest"),
            (json!({"rooms": {"*": {"reply": "always"}}}), "rooms.*.reply"),
            (json!({"transcription": {"url": "https://a.test"}}), "transcription.model"),
        ] {
            assert_eq!(Settings::parse(&raw).unwrap_err().key, key);
        }
    }

    #[test]
    fn a_room_speaks_its_own_language_or_that_of_every_room_or_that_of_dsh() {
        for (raw, expected) in [
            (json!({"$language": "zh", "language": ""}), Language::Chinese),
            (json!({"$language": "ja"}), Language::English),
            (json!({"$language": "zh", "language": "en"}), Language::English),
            (json!({"language": "en", "rooms": {"!a": {"language": "中文"}}}), Language::Chinese),
        ] {
            let settings = Settings::parse(&raw).unwrap();
            let found =
                [MAIN, Role::default()].map(|role| settings.for_room(&["!a".try_into().unwrap()], role).language);
            assert_eq!((found, settings.warnings.len()), ([expected; 2], 0), "{raw}");
        }
    }

    #[test]
    fn the_defaults_are_what_an_empty_file_gives() {
        assert_eq!(read(&defaults()), read(&Value::Null));
    }

    #[test]
    fn pasted_values_equal_clean_ones() {
        let clean = json!({"homeserverUrl": "https://hs.test", "userId": "@wren:hs.test", "roomId": "!r",
            "respondToAll": true, "allowedSenders": ["@ann:hs.test", "*:b.test"], "nameMatch": "word",
            "language": "zh", "timeZone": "America/New_York"});
        let pasted = json!({"homeserverUrl": " hs.test/_matrix/client\r\n", "userId": "\u{feff}@wren:hs.test ", "roomId": "!r\n",
            "respondToAll": " True", "allowedSenders": "ann:hs.test,\r\n *:b.test ,", "nameMatch": "Word ",
            "language": " zh_CN\r\n", "timeZone": "america/new york "});
        assert_eq!(read(&pasted), read(&clean));
    }

    #[test]
    fn a_wrong_value_names_its_key() {
        for (key, value) in [
            ("homeserverUrl", json!("ftp://hs.test")),
            ("userId", json!("wren")),
            ("roomId", json!("My room")),
            ("respondToAll", json!("sometimes")),
            ("allowedSenders", json!(["Ann"])),
            ("nameMatch", json!("fuzzy")),
            ("language", json!("fr")),
            ("timeZone", json!("Beijing")),
        ] {
            assert_eq!(Settings::parse(&json!({key: value})).unwrap_err().key, key);
        }
    }
}
