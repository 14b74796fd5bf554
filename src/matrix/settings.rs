//! The `dsh-matrix` settings, cleaned and checked.

use serde_json::{Value, json};
use url::Url;

use super::address;
use super::users::Users;
use crate::config::{ConfigError, Fields};
use crate::support::{HOUR, Millis};

/// Every key with its default.
pub fn defaults() -> Value {
    json!({
        "homeserverUrl": "", "userId": "", "roomId": "", "workspaceId": "", "respondToAll": false,
        "allowedSenders": [], "nameMatch": "substring", "approveSends": false, "keepConversation": false,
        "catchUpHours": 24, "agentSenders": [], "maxAgentTurns": 8, "approvers": [],
        "markdown": false, "typing": false, "threads": false, "reactions": false, "attachments": false,
        "fallbackReply": false,
    })
}

/// What the card's "Recommended" button sets. Who may approve is never guessed.
pub fn recommended(members: Option<u32>) -> Value {
    let mut settings = json!({
        "markdown": true, "typing": true, "threads": true, "reactions": true, "attachments": true,
        "keepConversation": true, "nameMatch": "word",
    });
    // A direct message must never be met with silence.
    if members == Some(2) {
        settings["respondToAll"] = true.into();
        settings["fallbackReply"] = true.into();
    }
    settings
}

#[derive(Clone, Debug, PartialEq)]
pub struct Account {
    pub homeserver: Vec<Url>,
    pub user_id: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub account: Option<Account>,
    /// A room ID or an alias.
    pub room: Option<String>,
    pub workspace_id: Option<String>,
    pub respond_to_all: bool,
    pub allowed_senders: Users,
    pub name_match: NameMatch,
    pub approve_sends: bool,
    pub keep_conversation: bool,
    pub catch_up: Millis,
    pub agent_senders: Users,
    pub max_agent_turns: u32,
    pub approvers: Users,
    pub markdown: bool,
    pub typing: bool,
    pub threads: bool,
    pub reactions: bool,
    pub attachments: bool,
    fallback_reply: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NameMatch {
    Substring,
    Word,
    Off,
}

impl Settings {
    pub fn parse(raw: &Value) -> Result<Self, ConfigError> {
        let defaults = defaults();
        let fields = Fields(raw);
        let flag = |key| fields.flag(key, defaults[key] == true);
        let number = |key, range| fields.number(key, defaults[key].as_f64().unwrap_or_default(), range);
        let homeserver = fields.parsed("homeserverUrl", address::homeserver, "an address like https://example.org")?;
        let user_id = fields.parsed("userId", address::user_id, "a full ID like @name:example.org")?;
        let name_matches = [("substring", NameMatch::Substring), ("word", NameMatch::Word), ("off", NameMatch::Off)];
        Ok(Self {
            account: homeserver.zip(user_id).map(|(homeserver, user_id)| Account { homeserver, user_id }),
            room: fields.parsed("roomId", address::room, address::ROOM_FORMS)?,
            workspace_id: fields.text("workspaceId")?,
            respond_to_all: flag("respondToAll")?,
            allowed_senders: Users::parse(fields, "allowedSenders")?,
            name_match: fields.choice("nameMatch", &name_matches)?,
            approve_sends: flag("approveSends")?,
            keep_conversation: flag("keepConversation")?,
            catch_up: (number("catchUpHours", 0.0..=87_600.0)? * HOUR as f64).ceil() as Millis,
            agent_senders: Users::parse(fields, "agentSenders")?,
            approvers: Users::parse(fields, "approvers")?,
            markdown: flag("markdown")?,
            typing: flag("typing")?,
            threads: flag("threads")?,
            reactions: flag("reactions")?,
            attachments: flag("attachments")?,
            fallback_reply: flag("fallbackReply")?,
            max_agent_turns: number("maxAgentTurns", 0.0..=1e6)? as u32,
        })
    }

    /// Triggers from before this time that were missed are context only.
    pub fn stale_before(&self, now: Millis) -> Option<Millis> {
        (self.catch_up > 0).then(|| now - self.catch_up)
    }

    /// A fallback reply would bypass the approval of each send.
    pub fn falls_back(&self) -> bool {
        self.fallback_reply && !self.approve_sends
    }

    /// Whether the room is shown anything of a turn beyond what the agent sends.
    pub fn follows_turns(&self) -> bool {
        self.typing || self.falls_back()
    }

    /// Whether the model may see this member's words.
    pub fn hears(&self, user_id: &str) -> bool {
        self.allowed_senders.is_empty() || self.allowed_senders.contains(user_id)
    }
}

/// The first key of `settings` that is unknown or not valid.
pub fn invalid_key(settings: &Value) -> Option<String> {
    let defaults = defaults();
    let unknown = settings.as_object().and_then(|keys| keys.keys().find(|key| defaults.get(key).is_none()));
    unknown.cloned().or_else(|| Settings::parse(settings).err().map(|error| error.key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_defaults_are_what_an_empty_file_gives() {
        assert_eq!(Settings::parse(&defaults()), Settings::parse(&Value::Null));
    }

    #[test]
    fn pasted_values_equal_clean_ones() {
        let clean = json!({"homeserverUrl": "https://hs.test", "userId": "@wren:hs.test", "roomId": "!r",
            "respondToAll": true, "allowedSenders": ["@ann:hs.test", "*:b.test"], "nameMatch": "word"});
        let pasted = json!({"homeserverUrl": " hs.test/_matrix/client\r\n", "userId": "\u{feff}@wren:hs.test ", "roomId": "!r\n",
            "respondToAll": " True", "allowedSenders": "ann:hs.test,\r\n *:b.test ,", "nameMatch": "Word "});
        assert_eq!(Settings::parse(&pasted).unwrap(), Settings::parse(&clean).unwrap());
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
        ] {
            assert_eq!(Settings::parse(&json!({key: value})).unwrap_err().key, key);
        }
    }
}
