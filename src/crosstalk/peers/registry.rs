//! Heartbeats: who is here now. The keys up to `uid` are the original plugin's.

use napi_derive::napi;
use serde::{Deserialize, Serialize};

use crate::crosstalk::store::identity::Ref;
use crate::crosstalk::store::message::Sender;
use crate::crosstalk::store::root::Root;
use crate::files::{self, FORMAT};
use crate::support::{Millis, is_older_than, now};
use crate::text;

const MAX_CWD: usize = 1024;
pub const MAX_TITLE: usize = 80;

/// The original plugin deletes a heartbeat with any other status.
#[napi(string_enum = "lowercase")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Presence {
    Running,
    Idle,
    /// It has no live Agent, and mail wakes it.
    Ready,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Heartbeat {
    pub name: String,
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub pid: u32,
    pub cwd: String,
    pub status: Presence,
    pub started_at: Millis,
    pub heartbeat_at: Millis,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uid: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parley: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_activity: Option<Millis>,
    /// The writer's own limit, so that a reader with a shorter one does not take it for dead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stale_after_ms: Option<Millis>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub awaiting_approval: bool,
    /// A script that waits for an answer. It is reached by its ref, and not listed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub script: bool,
    /// It works under the rights that its mail carries.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_rights: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub room: Option<String>,
    /// Its config has an allowlist that `mode` does not turn on. For `doctor`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allowlist_is_off: bool,
}

/// A row of `list_agents`.
#[napi(object, object_from_js = false)]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename = "peer", rename_all = "camelCase")]
pub struct Peer {
    pub name: String,
    #[serde(rename = "ref")]
    #[napi(js_name = "ref")]
    pub reference: String,
    pub status: Presence,
    pub cwd: String,
    pub last_activity: i64,
    /// Its turn waits for a person to approve or answer something.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub awaiting_approval: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The name of the Matrix room that it serves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub room: Option<String>,
}

impl Heartbeat {
    pub fn of(sender: &Sender, status: Presence, started_at: Millis) -> Self {
        Self {
            name: sender.shown().to_owned(),
            reference: sender.reference.clone(),
            pid: std::process::id(),
            cwd: sender.cwd.clone(),
            status,
            started_at,
            heartbeat_at: now(),
            uid: sender.uid,
            parley: Some(FORMAT),
            last_activity: None,
            stale_after_ms: None,
            awaiting_approval: false,
            script: false,
            keeps_rights: true,
            title: None,
            room: None,
            allowlist_is_off: false,
        }
    }

    pub fn peer(&self) -> Peer {
        Peer {
            name: text::line(&self.name, 128),
            reference: self.reference.to_string(),
            status: self.status,
            cwd: text::line(&self.cwd, MAX_CWD),
            last_activity: self.last_activity.unwrap_or(self.heartbeat_at),
            awaiting_approval: self.awaiting_approval.then_some(true),
            title: self.title.as_ref().map(|title| text::line(title, MAX_TITLE)),
            room: self.room.as_ref().map(|room| text::line(room, MAX_TITLE)),
        }
    }
}

pub fn read(root: &Root, reference: &Ref) -> Option<Heartbeat> {
    files::read::<Heartbeat>(&root.heartbeat(reference)).ok().filter(|heartbeat| heartbeat.reference == *reference)
}

/// The heartbeat, unless it is older than both its writer and `stale_after` allow.
pub fn fresh(root: &Root, reference: &Ref, stale_after: Millis) -> Option<Heartbeat> {
    let limit = |heartbeat: &Heartbeat| stale_after.max(heartbeat.stale_after_ms.unwrap_or(0));
    read(root, reference).filter(|heartbeat| !is_older_than(heartbeat.heartbeat_at, limit(heartbeat)))
}

/// Every ref that has a heartbeat file, fresh or not.
pub fn refs(root: &Root) -> impl Iterator<Item = Ref> + use<> {
    files::names(&root.registry()).filter_map(|name| Ref::parse(name.strip_suffix(".json")?))
}

/// The fresh heartbeats, by name.
pub fn live(root: &Root, stale_after: Millis) -> Vec<Heartbeat> {
    let mut live: Vec<_> =
        refs(root).filter_map(|reference| fresh(root, &reference, stale_after)).filter(|beat| !beat.script).collect();
    live.sort_by(|a, b| (&a.name, &a.reference).cmp(&(&b.name, &b.reference)));
    live
}
