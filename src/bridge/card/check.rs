//! "Check connection": tries the saved values step by step. It sends nothing to a room.

use std::collections::HashMap;

use napi_derive::napi;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::bridge::status::codes::Detail;
use crate::bridge::status::report::Invitation;
use crate::matrix::address::MAX_ID;
use crate::matrix::api::Api;
use crate::matrix::error::MatrixError;
use crate::matrix::room::state;
use crate::matrix::sync::filter::uncached_presence_filter;
use crate::text;

const MAX_ROOMS: usize = 200;

#[napi(string_enum = "lowercase")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Step {
    Ok,
    Failed,
    #[default]
    Skipped,
}

#[napi(object, object_from_js = false)]
#[derive(Default)]
pub struct Check {
    pub server: Step,
    pub account: Step,
    pub membership: Step,
    pub encrypted: Option<bool>,
    pub member_count: Option<u32>,
    pub detail: Option<Detail>,
    /// With `rate-limited`: how long the homeserver wants us to wait.
    pub wait_seconds: Option<u32>,
    pub rooms: Vec<JoinedRoom>,
    pub invitations: Vec<Invitation>,
}

#[napi(object, object_from_js = false)]
pub struct JoinedRoom {
    pub room_id: String,
    pub name: Option<String>,
    pub encrypted: bool,
    pub member_count: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Snapshot {
    rooms: Rooms,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Rooms {
    join: HashMap<String, Value>,
    invite: HashMap<String, Value>,
}

impl Check {
    /// Lists the account's rooms, and says whether `room_id` is among them.
    pub async fn look_around(&mut self, api: &Api, room_id: Option<&str>) -> Result<(), MatrixError> {
        let types = ["m.room.name", "m.room.canonical_alias", "m.room.encryption", "m.room.member"];
        let filter = json!({
            "presence": uncached_presence_filter(), "account_data": {"not_types": ["*"]},
            "room": {"state": {"types": types, "lazy_load_members": true}, "timeline": {"limit": 1}, "ephemeral": {"not_types": ["*"]}},
        });
        // With no `since`, a sync acknowledges nothing, so it takes no message from the running bridge.
        let Snapshot { rooms } = api.get(&["sync"]).query("filter", &*filter.to_string()).json().await?;
        self.rooms = rooms.join.iter().map(|(id, room)| joined(id, room)).collect();
        let invitation = |(id, room): (&String, &Value)| {
            let events = room["invite_state"]["events"].as_array().map_or(&[][..], Vec::as_slice);
            Invitation::new(id, state::Invitation::read(events, &api.session.user_id))
        };
        self.invitations = rooms.invite.iter().map(invitation).collect();
        if let Some(room_id) = room_id {
            let room = self.rooms.iter().find(|room| room.room_id == room_id);
            (self.encrypted, self.member_count) = room.map(|room| (room.encrypted, room.member_count)).unzip();
            self.membership = if room.is_some() { Step::Ok } else { Step::Failed };
            self.detail = room.is_none().then_some(Detail::RoomNotJoined);
        }
        self.rooms.sort_by(|a, b| (&a.name, &a.room_id).cmp(&(&b.name, &b.room_id)));
        self.rooms.truncate(MAX_ROOMS);
        self.invitations.sort_by(|a, b| a.room_id.cmp(&b.room_id));
        self.invitations.truncate(MAX_ROOMS);
        Ok(())
    }
}

/// A room's state events, newest first.
fn state(room: &Value) -> impl Iterator<Item = &Value> + Clone {
    let events = |section: &str| room[section]["events"].as_array().map_or(&[][..], Vec::as_slice).iter().rev();
    events("timeline").chain(events("state")).filter(|event| event["state_key"].is_string())
}

fn name(room: &Value) -> Option<String> {
    let named = |kind: &str, key: &str| state(room).find(|event| event["type"] == kind)?["content"][key].as_str();
    // A direct chat has no name, and goes by the other member's.
    let other_member = || {
        let hero = room["summary"]["m.heroes"][0].as_str()?;
        let member = state(room).find(|event| event["state_key"] == hero);
        member.and_then(|member| member["content"]["displayname"].as_str()).or(Some(hero))
    };
    let name = named("m.room.name", "name").filter(|name| !name.is_empty());
    name.or_else(|| named("m.room.canonical_alias", "alias")).or_else(other_member).map(|name| text::line(name, 120))
}

fn joined(id: &str, room: &Value) -> JoinedRoom {
    JoinedRoom {
        room_id: text::line(id, MAX_ID),
        name: name(room),
        encrypted: state(room).any(|event| event["type"] == "m.room.encryption"),
        member_count: room["summary"]["m.joined_member_count"].as_u64().unwrap_or(0) as u32,
    }
}
