//! One room's current state, as the sync loop has seen it.

use std::sync::{Mutex, MutexGuard};

use ruma::{OwnedRoomId, OwnedUserId, UserId};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::Notify;

use super::roster::Roster;
use crate::matrix::address;
use crate::matrix::events::event::Event;
use crate::support::lock;
use crate::text;

/// The state event types that [`RoomState::apply`] reads.
pub const STATE_TYPES: [&str; 7] = [
    "m.room.member",
    "m.room.history_visibility",
    "m.room.encryption",
    "m.room.tombstone",
    "m.room.create",
    "m.room.name",
    "m.room.canonical_alias",
];
const MAX_NAME: usize = 120;
/// Past this many, a reader that lags pages from its cursor instead.
const MAX_KEPT_EVENTS: usize = 200;

pub struct Room {
    pub id: OwnedRoomId,
    state: Mutex<RoomState>,
    /// A sync has brought something for the room's reader.
    pub synced: Notify,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Membership {
    /// No sync has covered the room yet.
    #[default]
    Unknown,
    Outside,
    Invited,
    Joined,
    Removed,
}

/// What an invitation shows. The inviter's server chose all but `inviter`.
#[derive(Clone, Default)]
pub struct Invitation {
    pub inviter: Option<OwnedUserId>,
    pub name: Option<String>,
}

impl Invitation {
    /// From a sync's `invite_state`.
    pub fn read(events: &[Value], me: &UserId) -> Self {
        let last =
            |kind: &str, key: &str| events.iter().rfind(|event| event["type"] == kind && event["state_key"] == key);
        let line = |kind, state_key, key: &str| {
            Some(text::line(last(kind, state_key)?["content"][key].as_str()?, MAX_NAME)).filter(|name| !name.is_empty())
        };
        // The last is the invitation itself, which our own server has checked.
        let inviter = last("m.room.member", me.as_str()).and_then(|event| event["sender"].as_str());
        // A direct chat has no name, and goes by its inviter's.
        let name = line("m.room.name", "", "name")
            .or_else(|| line("m.room.canonical_alias", "", "alias"))
            .or_else(|| line("m.room.member", inviter?, "displayname"));
        Self { inviter: inviter.and_then(address::strict_user_id), name }
    }
}

#[derive(Clone)]
pub struct Tombstone {
    /// Absent if it is not a valid ID.
    pub successor: Option<OwnedRoomId>,
    pub sender: OwnedUserId,
}

/// What has happened in a room since its reader last asked.
#[derive(Default)]
pub struct Unread {
    /// The position of the last sync that named the room.
    pub until: Option<String>,
    /// The last event that any sync has given.
    pub newest: Option<Box<RawValue>>,
    /// The last events up to there, with none left out between them.
    pub events: Vec<Box<RawValue>>,
    /// Nothing came before those since the reader last asked.
    pub is_whole: bool,
}

#[derive(Default)]
pub struct RoomState {
    pub membership: Membership,
    pub invitation: Invitation,
    pub roster: Roster,
    /// The content of `m.room.encryption`. Once set it is never unset.
    pub encryption: Option<Value>,
    pub history_visibility: Option<String>,
    /// The roster has changed since the crypto machine was told of it.
    pub untracked: bool,
    /// Someone may have left or the history may have been closed since we last sent, so our room key must not be used again.
    pub key_is_outdated: bool,
    /// It has or had a member on another server than ours, so its events may arrive in another order than they sort in.
    pub federated: bool,
    pub tombstone: Option<Tombstone>,
    pub predecessor: Option<OwnedRoomId>,
    /// Rises with each change, so that what is derived from the state can be cached.
    pub version: u64,
    name: Option<String>,
    alias: Option<String>,
    unread: Unread,
    has_reader: bool,
}

impl Room {
    pub fn new(id: OwnedRoomId, membership: Membership) -> Self {
        Self { id, state: Mutex::new(RoomState { membership, ..RoomState::default() }), synced: Notify::new() }
    }

    pub fn state(&self) -> MutexGuard<'_, RoomState> {
        lock(&self.state)
    }

    pub fn is_encrypted(&self) -> bool {
        self.state().encryption.is_some()
    }

    pub fn membership(&self) -> Membership {
        self.state().membership
    }
}

impl RoomState {
    pub fn apply(&mut self, event: &Event) {
        let content = &event.content;
        let line = |key: &str| {
            Some(text::line(content[key].as_str()?, MAX_NAME)).filter(|name| !name.chars().all(text::is_blank))
        };
        match (event.kind.as_str(), event.state_key.as_deref()) {
            ("m.room.member", Some(user_id)) => {
                self.roster.update(user_id, content, event.time);
                self.untracked = true;
                self.key_is_outdated |= !matches!(content["membership"].as_str(), Some("join" | "invite" | "knock"));
            }
            ("m.room.history_visibility", Some("")) => {
                (self.history_visibility, self.key_is_outdated) = (line("history_visibility"), true)
            }
            ("m.room.encryption", Some("")) => self.encryption = Some(content.clone()),
            ("m.room.name", Some("")) => self.name = line("name"),
            ("m.room.canonical_alias", Some("")) => self.alias = line("alias"),
            ("m.room.create", Some("")) => {
                self.predecessor = content["predecessor"]["room_id"].as_str().and_then(address::room_id)
            }
            ("m.room.tombstone", Some("")) => {
                if let Some(successor) = content["replacement_room"].as_str() {
                    self.tombstone =
                        Some(Tombstone { successor: address::room_id(successor), sender: event.sender.clone() });
                }
            }
            _ => return,
        }
        self.version += 1;
    }

    pub fn set_membership(&mut self, membership: Membership) {
        self.version += u64::from(std::mem::replace(&mut self.membership, membership) != membership);
    }

    pub fn has_visibility(&self, visibility: &str) -> bool {
        self.history_visibility.as_deref() == Some(visibility)
    }

    /// A direct chat has no name, and goes by its other members'.
    pub fn name(&self, me: &UserId) -> Option<String> {
        let members = || {
            let mut others: Vec<&str> = self.roster.members(true).filter(|member| *member != me.as_str()).collect();
            others.sort_unstable();
            let labels: Vec<String> = others.into_iter().take(3).map(|member| self.roster.label(member)).collect();
            (!labels.is_empty()).then(|| text::line(&labels.join(", "), MAX_NAME))
        };
        self.name.clone().or_else(|| self.alias.clone()).or_else(members)
    }

    /// Notes a sync's timeline, which `follows` the one before if there is no gap between them.
    pub fn add_unread(&mut self, events: Vec<Box<RawValue>>, follows: bool, until: &str) {
        let unread = &mut self.unread;
        unread.until = Some(until.to_owned());
        if !follows || !events.is_empty() {
            unread.newest = events.last().cloned();
        }
        if self.has_reader {
            unread.is_whole &= keep_recent(&mut unread.events, events, follows);
        }
    }

    pub fn position(&self) -> Option<&str> {
        self.unread.until.as_deref()
    }

    /// From the first call on, events are kept for the next.
    pub fn take_unread(&mut self) -> Unread {
        self.has_reader = true;
        let Unread { until, newest, events, is_whole } = &mut self.unread;
        let (events, is_whole) = (std::mem::take(events), std::mem::replace(is_whole, true));
        Unread { until: until.clone(), newest: newest.clone(), events, is_whole }
    }
}

/// Adds to a bounded run of events that has none left out, and tells whether it still has all that it had.
pub fn keep_recent(kept: &mut Vec<Box<RawValue>>, more: Vec<Box<RawValue>>, follows: bool) -> bool {
    let surplus = if follows { kept.len().saturating_sub(MAX_KEPT_EVENTS) } else { kept.len() };
    kept.drain(..surplus);
    kept.extend(more);
    follows && surplus == 0
}
