//! Who asked for a turn, and what it may do for them. The JSON of each type is a stored format.

use ruma::OwnedEventId;
use serde::{Deserialize, Serialize};

use crate::ids::{ChatId, SessionId};
use crate::support::Millis;

/// The lowest comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rights {
    /// It may speak in its room, and read that room.
    Talk,
    /// That, and any other call that an approver allows.
    Ask,
    #[default]
    Full,
}

impl Rights {
    pub fn is_full(&self) -> bool {
        *self == Self::Full
    }
}

/// The room's message that a turn goes back to. It is passed on to later turns, to subagents and with mail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Asker {
    pub rights: Rights,
    pub user_id: String,
    pub label: String,
    /// They are an owner, and their message came with proof of that.
    pub owner: bool,
    /// Only other agents wrote what opened the turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bot: bool,
    /// The chat that was asked, and its conversation. Another machine's chat may have the same number.
    pub chat: ChatId,
    pub session_id: SessionId,
    pub event_id: OwnedEventId,
    pub thread: Option<OwnedEventId>,
    /// When the bridge handed the message over.
    pub time: Millis,
}

impl Asker {
    /// For a turn of which only the rights are known.
    pub fn unknown(rights: Rights) -> Self {
        Self {
            rights,
            user_id: String::new(),
            label: "a guest".into(),
            owner: false,
            bot: false,
            chat: ChatId(0),
            session_id: "".into(),
            event_id: ruma::owned_event_id!("$unknown:invalid"),
            thread: None,
            time: 0,
        }
    }

    /// The same request, with the rights and the name of `other` if those are lower.
    pub fn limited_to(self, other: Self) -> Self {
        let Self { rights, user_id, label, .. } = other;
        if rights < self.rights { Self { rights, user_id, label, owner: false, ..self } } else { self }
    }

    /// The one with the lowest rights, and among equals the first.
    pub fn lowest(askers: impl IntoIterator<Item = Self>) -> Option<Self> {
        askers.into_iter().min_by_key(|asker| asker.rights)
    }
}

/// Something that a turn has started, and that may open a later turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Work {
    /// DSH's ID for it. Empty for whatever a turn's tools may have started without saying so.
    pub name: String,
    /// Absent if no room asked for it.
    pub asker: Option<Asker>,
    #[serde(default)]
    pub kind: Kind,
    /// While it is not known to be over: the run of DSH in which it began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
}

impl Work {
    pub fn over(kind: Kind, name: &str, asker: Option<Asker>) -> Self {
        Self { name: name.to_owned(), asker, kind, run: None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Job,
    Subagent,
    Goal,
    Schedule,
    /// A turn of another conversation in this DSH, by that conversation's ID.
    Worker,
    /// Mail that was sent, by its ID or its peer's ref.
    Mail,
    /// A message that reports on other work, by its ID, or a job that has reported.
    Report,
    /// Journal version 2 noted no kind.
    #[default]
    Other,
}

impl Kind {
    /// The kinds that DSH can list and stop.
    const RUNNING: [(Self, &str); 4] =
        [(Self::Job, "job"), (Self::Subagent, "subagent"), (Self::Goal, "goal"), (Self::Schedule, "schedule")];

    pub fn named(name: &str) -> Option<Self> {
        Self::RUNNING.into_iter().find(|(_, own)| *own == name).map(|(kind, _)| kind)
    }

    /// Empty for a kind that DSH does not run.
    pub fn name(self) -> &'static str {
        Self::RUNNING.into_iter().find(|(kind, _)| *kind == self).map_or("", |(_, name)| name)
    }

    pub fn runs(self) -> bool {
        !self.name().is_empty()
    }
}
