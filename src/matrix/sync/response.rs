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

fn read(body: &[u8], with_keys: bool) -> Option<(Response, Changes)> {
    let keys = |body: &[u8]| if with_keys { serde_json::from_slice(body).ok() } else { Some(Changes::default()) };
    let strictly = |body: &[u8]| serde_json::from_slice(body).ok().zip(keys(body));
    strictly(body).or_else(|| strictly(repair::without_bad_entries(body)?.as_bytes()))
}

impl Client {
    /// Gives the position after it. `first` is for a sync that had no `since`.
    pub(super) async fn apply(&self, scope: &Scope, body: &[u8], first: bool) -> Result<String, MatrixError> {
        let with_keys = first || self.crypto().is_some();
        let (Response { next_batch, rooms, account_data }, keys) =
            read(body, with_keys).ok_or(MatrixError::Malformed)?;
        // Keys first, so that no reader takes an event for undecryptable whose key is in the same answer.
        if with_keys {
            self.receive_keys(keys, first).await?;
        }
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
                // Only our map and this loop hold it, so nobody reads it any more.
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
    fn apply(mut self, state: &mut RoomState, membership: Membership, first: bool, until: &str, me: &UserId) {
        let arrives = membership == Membership::Joined && (first || state.membership != Membership::Joined);
        state.set_membership(membership);
        if membership == Membership::Invited {
            state.invitation = Invitation::read(&self.invite_state.values().collect::<Vec<_>>(), me);
            state.version += 1;
            return;
        }
        if arrives {
            state.roster = Default::default();
        }
        // Someone may have come and gone unseen.
        state.key_is_outdated |= arrives || self.timeline.limited;
        let changes = self.state.events.iter().chain(&self.timeline.events);
        for event in changes.filter(|raw| raw.get().contains("\"state_key\"")).filter_map(|raw| Event::read(raw)) {
            state.federated |= event.sender.server_name() != me.server_name();
            state.apply(&event);
        }
        if arrives {
            // Such a timeline reaches back into history.
            self.timeline.events.drain(..self.timeline.events.len().saturating_sub(1));
        }
        state.add_unread(self.timeline.events, !arrives && !self.timeline.limited, until);
    }
}
