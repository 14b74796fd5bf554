//! How one room behaves: every question about its settings, its kind or its members, answered once.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::{Value, json};

use crate::bridge::texts::catalogue::Language;
use crate::config::{ConfigError, Fields};
use crate::matrix::events::event::Event;
use crate::matrix::events::message::Message;
use crate::matrix::users::Users;
use crate::rights::Rights;
use crate::support::{HOUR, Millis};

/// The top-level keys that apply to every room. The others describe the main room alone.
pub const SHARED_KEYS: [&str; 15] = [
    "workspaceId",
    "allowedSenders",
    "approvers",
    "approveSends",
    "agentSenders",
    "maxAgentTurns",
    "catchUpHours",
    "guests",
    "preset",
    "permissions",
    "transcription",
    "timeZone",
    "language",
    "polls",
    "dailyTokens",
];

/// Every key that a room can have, with the main room's default.
pub fn defaults() -> Value {
    json!({
        "workspaceId": "", "respondToAll": false,
        "allowedSenders": [], "nameMatch": "substring", "approveSends": false, "keepConversation": false,
        "catchUpHours": 24, "agentSenders": [], "maxAgentTurns": 8, "approvers": [],
        "markdown": false, "typing": false, "threads": false, "reactions": false, "attachments": false,
        "fallbackReply": false, "reply": "tools", "guests": "", "edits": false, "threadConversations": false,
        "preset": "", "permissions": "", "transcription": {}, "timeZone": "", "language": "", "polls": true,
        "dailyTokens": 0,
    })
}

/// What the card's "Recommended" button sets, and what other rooms start from. Who may approve is never guessed.
pub fn recommended(direct: bool) -> Value {
    let mut settings = json!({
        "markdown": true, "typing": true, "threads": true, "reactions": true, "attachments": true,
        "keepConversation": true, "reply": "stream", "edits": true, "nameMatch": "word",
    });
    // A direct message must never be met with silence.
    if direct {
        settings["respondToAll"] = true.into();
        settings["fallbackReply"] = true.into();
    }
    settings
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    /// Every other member is an owner who counts as one here, and its history is not public.
    pub private: bool,
    /// Its only other member is one owner.
    pub direct: bool,
    /// The owners who are guests here until the room is confirmed, and those of them who are members.
    pub doubted: Vec<String>,
    pub unconfirmed: Vec<String>,
    /// Its own chat takes a conversation that exists in DSH, instead of making one.
    pub takes_conversation: bool,
    pub follows_upgrades: bool,
    /// The bridge says why a message gets no turn, and has all its commands.
    pub gives_notices: bool,
    /// Turns that its work opens later are answered here.
    pub reports_later_turns: bool,
    /// Someone's words count as the operator's: the model is told whose, and there are commands for them alone.
    pub has_operators: bool,
    /// It is shown approvals that its own turns have not caused.
    pub shows_other_requests: bool,
    /// The layer that each setting's value comes from.
    pub sources: BTreeMap<String, Source>,
    pub owners: Users,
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
    pub fallback_reply: bool,
    pub reply: Reply,
    pub guests: Guests,
    pub edits: bool,
    pub thread_conversations: bool,
    pub preset: Option<String>,
    pub permissions: Option<String>,
    pub transcription: Option<Transcription>,
    /// Absent for this machine's.
    pub zone: Option<TimeZone>,
    pub language: Language,
    pub polls: bool,
    /// What its work may use in a day. Absent for no limit.
    pub daily_tokens: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Default,
    TopLevel,
    EveryOther,
    Own,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum NameMatch {
    #[default]
    Substring,
    Word,
    Off,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reply {
    #[default]
    Tools,
    Final,
    Stream,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Guests {
    Full,
    Ask,
    Talk,
    #[default]
    None,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Transcription {
    pub url: url::Url,
    pub model: String,
}

impl Transcription {
    fn parse(fields: Fields<'_>) -> Result<Option<Self>, ConfigError> {
        fields.only(&["url", "model"])?;
        let web = |typed: &str| url::Url::parse(typed).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        match (fields.parsed("url", web, "an address like https://api.example.org/v1")?, fields.text("model")?) {
            (Some(url), Some(model)) => Ok(Some(Self { url, model })),
            (None, None) => Ok(None),
            (url, _) => crate::config::invalid(if url.is_none() { "url" } else { "model" }, "must be set too"),
        }
    }
}

/// People write `New York` for `New_York`.
fn zone(name: &str) -> Option<TimeZone> {
    TimeZone::get(&name.replace(' ', "_")).ok().filter(|zone| !zone.is_unknown())
}

impl Policy {
    /// As far as the settings alone decide it.
    pub fn parse(fields: Fields<'_>, owners: &Users) -> Result<Self, ConfigError> {
        let defaults = defaults();
        let flag = |key| fields.flag(key, defaults[key] == true);
        let number = |key, range| fields.number(key, defaults[key].as_f64().unwrap_or_default(), range);
        let name = |key| {
            fields.parsed(key, |typed| (!typed.contains(crate::text::is_blank)).then(|| typed.to_owned()), "one word")
        };
        let name_matches = [("substring", NameMatch::Substring), ("word", NameMatch::Word), ("off", NameMatch::Off)];
        let guests = [("ask", Guests::Ask), ("full", Guests::Full), ("talk", Guests::Talk), ("none", Guests::None)];
        let reply =
            fields.choice("reply", &[("tools", Reply::Tools), ("final", Reply::Final), ("stream", Reply::Stream)])?;
        Ok(Self {
            gives_notices: !owners.is_empty() || reply != Reply::Tools,
            reports_later_turns: reply != Reply::Tools,
            has_operators: !owners.is_empty(),
            owners: owners.clone(),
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
            threads: flag("threads")? || flag("threadConversations")?,
            reactions: flag("reactions")?,
            attachments: flag("attachments")?,
            fallback_reply: flag("fallbackReply")?,
            max_agent_turns: number("maxAgentTurns", 0.0..=1e6)? as u32,
            reply,
            guests: fields.choice("guests", &guests)?,
            edits: flag("edits")?,
            polls: flag("polls")?,
            daily_tokens: Some(number("dailyTokens", 0.0..=1e12)?.ceil() as i64).filter(|tokens| *tokens > 0),
            thread_conversations: flag("threadConversations")?,
            preset: name("preset")?,
            permissions: name("permissions")?,
            transcription: fields.within("transcription", Transcription::parse)?.flatten(),
            language: fields.parsed("language", Language::named, "en or zh")?.unwrap_or_default(),
            zone: fields.parsed("timeZone", zone, "a zone's name, like Asia/Shanghai or Europe/Paris")?,
            ..Self::default()
        })
    }

    /// Each setting as it is in force, in the form that [`Self::parse`] reads.
    pub fn values(&self) -> Value {
        let text = |text: &Option<String>| text.clone().unwrap_or_default();
        let transcription = self.transcription.as_ref().map(|it| json!({"url": it.url.as_str(), "model": it.model}));
        json!({
            "workspaceId": text(&self.workspace_id), "respondToAll": self.respond_to_all,
            "allowedSenders": self.allowed_senders.typed(), "nameMatch": self.name_match,
            "approveSends": self.approve_sends, "keepConversation": self.keep_conversation,
            "catchUpHours": self.catch_up as f64 / HOUR as f64, "agentSenders": self.agent_senders.typed(),
            "maxAgentTurns": self.max_agent_turns, "approvers": self.approvers.typed(), "markdown": self.markdown,
            "typing": self.typing, "threads": self.threads, "reactions": self.reactions,
            "attachments": self.attachments, "fallbackReply": self.fallback_reply, "reply": self.reply,
            "guests": self.guests, "edits": self.edits, "threadConversations": self.thread_conversations,
            "preset": text(&self.preset), "permissions": text(&self.permissions),
            "transcription": transcription.unwrap_or_else(|| json!({})), "language": self.language.tag(),
            "timeZone": self.zone.as_ref().and_then(TimeZone::iana_name).unwrap_or_default(), "polls": self.polls,
            "dailyTokens": self.daily_tokens.unwrap_or(0),
        })
    }

    pub fn time_zone(&self) -> TimeZone {
        self.zone.clone().unwrap_or_else(TimeZone::system)
    }

    /// Triggers from before this time that were missed are context only.
    pub fn stale_before(&self, now: Millis) -> Option<Millis> {
        (self.catch_up > 0).then(|| now - self.catch_up)
    }

    /// Whether every turn's final text is posted. DSH cannot ask for an approval outside a turn, so not with `approveSends`.
    pub fn posts_answers(&self) -> bool {
        self.reply != Reply::Tools && !self.approve_sends
    }

    pub fn has_polls(&self) -> bool {
        self.polls && self.reply != Reply::Tools
    }

    /// Whether a thread can be given a conversation that runs beside the room's own.
    pub fn has_named_threads(&self) -> bool {
        self.posts_answers() && self.threads
    }

    pub fn streams(&self) -> bool {
        self.reply == Reply::Stream && self.posts_answers()
    }

    /// A fallback reply would bypass the approval of each send.
    pub fn falls_back(&self) -> bool {
        (self.fallback_reply || self.reply != Reply::Tools) && !self.approve_sends
    }

    /// Whether the room is shown anything of a turn beyond what the agent sends.
    pub fn follows_turns(&self) -> bool {
        self.typing || self.falls_back() || self.reply != Reply::Tools
    }

    pub fn has_approvers(&self) -> bool {
        !self.owners.is_empty() || !self.approvers.is_empty()
    }

    pub fn is_approver(&self, user_id: impl AsRef<str>) -> bool {
        self.owners.contains(&user_id) || self.approvers.contains(&user_id)
    }

    /// What a turn may do for this sender. An approver without proof is a guest, though never with less than `ask`.
    pub fn rights_of(&self, user_id: impl AsRef<str>, proven: bool) -> Rights {
        match (self.is_approver(user_id), self.guests) {
            (true, _) if proven => Rights::Full,
            (_, Guests::Full) => Rights::Full,
            (true, _) | (_, Guests::Ask) => Rights::Ask,
            _ => Rights::Talk,
        }
    }

    /// Whether the model may see this member's words.
    pub fn hears(&self, user_id: impl AsRef<str>) -> bool {
        let allowed = self.allowed_senders.is_empty() || self.allowed_senders.contains(&user_id);
        self.owners.contains(&user_id)
            || (allowed && (self.guests != Guests::None || self.approvers.contains(&user_id)))
    }

    /// The event as a message that the agent may read here.
    pub fn message<'a>(&self, event: &'a Event) -> Option<Message<'a>> {
        Message::of(event)
            .filter(|message| (self.threads || !message.threaded) && (self.attachments || message.is_text))
    }
}
