//! Heartbeats: who is here now. The keys up to `uid` are the original plugin's.

use napi_derive::napi;
use serde::{Deserialize, Serialize};

use super::files::{self, Root};
use super::identity::Ref;
use crate::support::{Millis, now};
use crate::text;

const MAX_CWD: usize = 1024;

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
}

impl Heartbeat {
    pub fn is_fresh(&self, stale_after: Millis) -> bool {
        now().saturating_sub(self.heartbeat_at) <= stale_after.max(self.stale_after_ms.unwrap_or(0))
    }

    pub fn peer(&self) -> Peer {
        Peer {
            name: text::line(&self.name, 128),
            reference: self.reference.to_string(),
            status: self.status,
            cwd: text::line(&self.cwd, MAX_CWD),
            last_activity: self.last_activity.unwrap_or(self.heartbeat_at),
        }
    }
}

pub fn read(root: &Root, reference: &Ref) -> Option<Heartbeat> {
    files::read::<Heartbeat>(&root.heartbeat(reference)).ok().filter(|heartbeat| heartbeat.reference == *reference)
}

/// Every ref that has a heartbeat file, fresh or not.
pub fn refs(root: &Root) -> impl Iterator<Item = Ref> + use<> {
    files::names(&root.registry()).filter_map(|name| Ref::parse(name.strip_suffix(".json")?))
}

/// The fresh heartbeats, by name.
pub fn live(root: &Root, stale_after: Millis) -> Vec<Heartbeat> {
    let mut live: Vec<_> =
        refs(root).filter_map(|reference| read(root, &reference)).filter(|beat| beat.is_fresh(stale_after)).collect();
    live.sort_by(|a, b| (&a.name, &a.reference).cmp(&(&b.name, &b.reference)));
    live
}
