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
    /// Empty for whatever a turn's tools may have started without saying so.
    pub name: String,
    /// Absent if no room asked for it.
    pub asker: Option<Asker>,
}
