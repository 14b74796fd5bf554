//! Applies a sync's answer to the rooms. It never waits for their readers.

use std::collections::HashMap;
use std::sync::Arc;

use ruma::{RoomId, UserId};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::filter::Scope;
use super::repair;
use crate::matrix::client::Client;
use crate::matrix::crypto::machine::Changes;
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::Event;
use crate::matrix::room::state::{Invitation, Membership, RoomState};
use crate::support::lock;
use crate::text;

#[derive(Deserialize)]
struct Response {
    next_batch: String,
    #[serde(default)]
    rooms: Rooms,
    #[serde(default)]
    account_data: Events,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Rooms {
    join: HashMap<String, Update>,
    invite: HashMap<String, Update>,
    leave: HashMap<String, Update>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Update {
    state: Events,
    invite_state: Events,
    timeline: Events,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Events {
    events: Vec<Box<RawValue>>,
    limited: bool,
}

impl Events {
    fn values(&self) -> impl Iterator<Item = Value> {
        self.events.iter().filter_map(|raw| serde_json::from_str(raw.get()).ok())
    }
}

fn read(body: &[u8]) -> Option<(Response, Changes)> {
    let strictly = |body: &[u8]| serde_json::from_slice(body).ok().zip(serde_json::from_slice(body).ok());
    strictly(body).or_else(|| strictly(repair::without_bad_entries(body)?.as_bytes()))
}

impl Client {
    /// Gives the position after it. `first` is for a sync that had no `since`.
    pub(super) async fn apply(&self, scope: &Scope, body: &[u8], first: bool) -> Result<String, MatrixError> {
        let (Response { next_batch, rooms, account_data }, keys) = read(body).ok_or(MatrixError::Malformed)?;
        // Keys first, so that no reader takes an event for undecryptable whose key is in the same answer.
        self.receive_keys(keys, first).await?;
        let mut unnamed: HashMap<_, _> = if first { lock(&self.rooms).clone() } else { HashMap::new() };
        let sections =
            [(Membership::Removed, rooms.leave), (Membership::Invited, rooms.invite), (Membership::Joined, rooms.join)];
        for (membership, updates) in sections {
            for (id, update) in updates {
                let Some(id) = RoomId::parse(id).ok().filter(|id| scope.covers(id)) else { continue };
                unnamed.remove(&id);
                let room = self.room(&id);
                let version = room.state().version;
                if !first && !update.timeline.limited && !update.timeline.events.is_empty() {
                    lock(&self.synced).last_live = Some((id.clone(), crate::support::now()));
                }
                update.apply(&mut room.state(), membership, first, &next_batch, self.user_id());
                if room.state().version != version {
                    self.mark_changed(&id);
                }
                room.synced.notify_one();
                // Our map holds it, and so does this loop.
                if membership == Membership::Removed && Arc::strong_count(&room) == 2 {
                    lock(&self.rooms).remove(&id);
                }
            }
        }
        for (id, room) in unnamed {
            room.state().set_membership(if scope.covers(&id) { Membership::Outside } else { Membership::Unknown });
            room.synced.notify_one();
        }
        let mut synced = lock(&self.synced);
        synced.position = Some(next_batch.clone());
        if first {
            synced.scope = scope.clone();
            synced.account_data.clear();
        }
        for mut event in account_data.values() {
            if let Some(kind) = event["type"].as_str().map(str::to_owned) {
                synced.account_data.insert(kind, event["content"].take());
            }
        }
        if first || !account_data.events.is_empty() {
            synced.changes.everything = true;
            self.changed.notify_one();
        }
        Ok(next_batch)
    }
}

impl Update {
    fn apply(self, state: &mut RoomState, membership: Membership, first: bool, until: &str, me: &UserId) {
        let arrives = membership == Membership::Joined && (first || state.membership != Membership::Joined);
        state.set_membership(membership);
        if membership == Membership::Invited {
            state.invitation = invitation(&self.invite_state, me);
            state.version += 1;
            return;
        }
        if arrives {
            state.roster = Default::default();
        }
        // Someone may have come and gone unseen.
        state.key_is_outdated |= arrives || self.timeline.limited;
        let changes = self.state.events.iter().chain(&self.timeline.events);
        changes
            .filter(|raw| raw.get().contains("\"state_key\""))
            .filter_map(|raw| Event::read(raw))
            .for_each(|event| state.apply(&event));
        state.add_unread(self.timeline.events, !arrives && !self.timeline.limited, until);
    }
}

fn invitation(events: &Events, me: &UserId) -> Invitation {
    let mut invitation = Invitation::default();
    for event in events.values() {
        if event["type"] == "m.room.name" {
            invitation.name = event["content"]["name"].as_str().map(|name| text::line(name, 120));
        // The last is the invitation itself, which our own server has checked.
        } else if event["type"] == "m.room.member" && event["state_key"] == me.as_str() {
            invitation.inviter = event["sender"].as_str().and_then(|sender| UserId::parse(sender).ok());
        }
    }
    // A direct chat has no name, and goes by its inviter's.
    let inviter = events
        .values()
        .into_iter()
        .find(|event| invitation.inviter.as_ref().is_some_and(|inviter| event["state_key"] == inviter.as_str()));
    invitation.name = invitation.name.or_else(|| Some(text::line(inviter?["content"]["displayname"].as_str()?, 120)));
    invitation
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::matrix::events::message::tests::any_json;
    use crate::testing::seeded;

    /// From Synapse: two rooms, an invitation, a to-device message and a change of devices.
    const SYNC: &str = include_str!("../../../__test__/fixtures/sync.json");

    fn pointers(value: &Value, path: String, all: &mut Vec<String>) {
        let children: Vec<(String, &Value)> = match value {
            Value::Object(fields) => {
                fields.iter().map(|(key, child)| (key.replace('~', "~0").replace('/', "~1"), child)).collect()
            }
            Value::Array(items) => items.iter().enumerate().map(|(at, child)| (at.to_string(), child)).collect(),
            _ => Vec::new(),
        };
        for (key, child) in children {
            all.push(format!("{path}/{key}"));
            pointers(child, format!("{path}/{key}"), all);
        }
    }

    proptest! {
        #![proptest_config(seeded(1500))]
        #[test]
        fn junk_anywhere_leaves_every_other_rooms_messages_and_never_hides_a_gap(at: prop::sample::Index, junk in any_json()) {
            let (sound, mut all): (Value, _) = (serde_json::from_str(SYNC).unwrap(), Vec::new());
            pointers(&sound, String::new(), &mut all);
            all.retain(|pointer| !["/next_batch", "/rooms", "/rooms/join"].contains(&pointer.as_str()));
            let (pointer, mut spoiled) = (at.get(&all), sound.clone());
            *spoiled.pointer_mut(pointer).unwrap() = junk.clone();
            let (mut response, _) = read(spoiled.to_string().as_bytes()).unwrap();
            for (id, room) in sound["rooms"]["join"].as_object().unwrap() {
                let (update, mut state) = (response.rooms.join.remove(id).unwrap(), RoomState::default());
                let path = format!("/rooms/join/{id}");
                let count = room["timeline"]["events"].as_array().unwrap().len();
                let is_timeline = [path.clone(), format!("{path}/timeline"), format!("{path}/timeline/events")].contains(pointer);
                // An empty timeline is not junk to us.
                let is_plausible = is_timeline && (junk.is_object() || junk.is_array());
                prop_assert!(update.timeline.events.len() == count || (is_timeline && update.timeline.limited) || is_plausible);
                update.apply(&mut state, Membership::Joined, false, "s1", ruma::user_id!("@wren:hs.test"));
            }
            for update in response.rooms.invite.into_values() {
                update.apply(&mut RoomState::default(), Membership::Invited, false, "s1", ruma::user_id!("@wren:hs.test"));
            }
        }
    }
}
