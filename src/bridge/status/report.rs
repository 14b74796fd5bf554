//! The status as the card and programs read it.

use napi_derive::napi;
use serde::Serialize;

use super::codes::{Detail, State};
use super::ignored::Ignored;
use crate::config::Warning;
use crate::journal::counter::Counters;
use crate::matrix::address::MAX_ID;
use crate::matrix::crypto::status::{DeviceStatus, Proof, Unreadable, Unverified, Verification};
use crate::matrix::room::state;
use crate::text;

/// It describes the main room or, without one, the account.
#[napi(object, object_from_js = false)]
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Readiness {
    pub state: State,
    pub detail: Option<Detail>,
    /// The key of the setting that is not valid, or is missing.
    pub field: Option<String>,
    /// What was probably meant by it.
    pub suggestion: Option<String>,
    /// With `rate-limited`: how much longer the homeserver wants us to wait.
    pub wait_seconds: Option<u32>,
    pub workspace_id: Option<String>,
    pub session_id: Option<String>,
    pub room_id: Option<String>,
    pub replacement_room_id: Option<String>,
    pub encrypted: Option<bool>,
    pub device: Option<DeviceStatus>,
    /// Users whose last answer, command or remote mail was refused for want of proof.
    #[napi(js_name = "doubted", ts_type = "Array<Doubted>")]
    #[serde(rename = "doubted")]
    pub unverified: Vec<Unverified>,
    pub remote: Option<RemoteStatus>,
    pub counters: Counters,
    /// Every room that is served, the main one first.
    pub rooms: Option<Vec<RoomStatus>>,
    /// Those that wait for a person, if `owners` or `rooms` is set.
    pub invitations: Option<Vec<Invitation>>,
    pub warnings: Option<Vec<Warning>>,
    /// The account that is running.
    pub user_id: Option<String>,
    /// It has signed in through the browser.
    pub by_browser: Option<bool>,
    #[serde(skip)]
    pub browser_sign_in: Option<BrowserSignIn>,
    /// Those whose emoji wait to be compared, and those that have just ended.
    #[serde(skip)]
    pub verifications: Option<Vec<Verification>>,
    /// We have made its recovery key, and nobody has said that they have a copy.
    pub recovery_key_unsaved: Option<bool>,
    pub owners: Option<Vec<OwnerStatus>>,
    /// Whose messages have opened no turn lately, the newest first.
    pub ignored: Option<Vec<Ignored>>,
}

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OwnerStatus {
    pub user_id: String,
    pub chat: DirectChat,
    /// Why that chat could not be opened.
    pub detail: Option<Detail>,
    /// Absent until we know their sessions.
    pub proof: Option<Proof>,
}

/// The state of the encrypted room that has only the agent and one owner.
#[napi(string_enum = "lowercase")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DirectChat {
    None,
    Opening,
    Invited,
    Joined,
}

/// One that waits for a person, or with `detail`, one that has failed.
#[napi(object, object_from_js = false)]
#[derive(Clone, Debug, Default)]
pub struct BrowserSignIn {
    pub address: Option<String>,
    pub code: Option<String>,
    pub detail: Option<Detail>,
}

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UnreadCount {
    pub reason: Unreadable,
    pub count: u32,
}

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RoomStatus {
    pub room_id: String,
    pub name: Option<String>,
    pub main: bool,
    /// Every other member is an owner.
    pub private: bool,
    /// It is new and not encrypted, so an owner in it is a guest until it is confirmed.
    pub unconfirmed: bool,
    pub encrypted: Option<bool>,
    pub member_count: u32,
    /// The labels of a few of the others.
    pub members: Vec<String>,
    pub state: State,
    pub detail: Option<Detail>,
    pub workspace_id: Option<String>,
    /// Absent until its first trigger.
    pub session_id: Option<String>,
    /// Its conversation's. Only `overview` and the command line read it.
    pub title: Option<String>,
    pub replacement_room_id: Option<String>,
    /// How many of its threads have a conversation of their own.
    pub threads: u32,
    /// Why its messages that wait for a key, or were given up, could not be read.
    pub unreadable: Vec<UnreadCount>,
    pub counters: Counters,
}

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Invitation {
    pub room_id: String,
    pub name: Option<String>,
    pub inviter: Option<String>,
}

impl Invitation {
    pub fn new(room_id: &str, state::Invitation { name, inviter }: state::Invitation) -> Self {
        Self { room_id: text::line(room_id, MAX_ID), name, inviter: inviter.map(String::from) }
    }
}

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RemoteStatus {
    pub machine: String,
    /// Absent while it works.
    pub detail: Option<Detail>,
    /// The others that have been heard from.
    pub machines: Vec<String>,
}
