//! Conversations that are idle and not among the most recent. Each has a file that never changes, and costs no lock,
//! watch or heartbeat: one heartbeat of their DSH stands for all. Mail for one goes to `held/`, where that DSH looks.

use std::path::PathBuf;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::registry::{Heartbeat, Presence};
use crate::crosstalk::config::Config;
use crate::crosstalk::store::identity::Ref;
use crate::crosstalk::store::root::Root;
use crate::files::{self, FORMAT};
use crate::support::{Millis, is_older_than, now};

/// How many conversations of one DSH keep their place in the registry while they are idle.
pub const MAX_AWAKE: usize = 32;

/// `resting/<host>/<ref>.json`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub session_id: String,
    pub heartbeat: Heartbeat,
}

/// `resting/<host>/host`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct HostBeat {
    parley: u32,
    heartbeat_at: Millis,
    stale_after_ms: Millis,
    recall_ms: Millis,
}

/// The resting conversations of one DSH home.
pub struct Resting(PathBuf);

impl Resting {
    pub fn of(root: &Root, host: &str) -> Self {
        Self(root.resting().join(host))
    }

    fn path(&self, reference: &Ref) -> PathBuf {
        self.0.join(format!("{reference}.json"))
    }

    pub fn has(&self, reference: &Ref) -> bool {
        self.path(reference).exists()
    }

    pub fn get(&self, reference: &Ref) -> Option<Entry> {
        files::read::<Entry>(&self.path(reference)).ok().filter(|entry| entry.heartbeat.reference == *reference)
    }

    pub fn put(&self, entry: &Entry) -> io::Result<()> {
        files::within(&self.0, || files::replace(&self.path(&entry.heartbeat.reference), entry))
    }

    /// Tells whether it was resting.
    pub fn remove(&self, reference: &Ref) -> bool {
        fs::remove_file(self.path(reference)).is_ok()
    }

    pub fn refs(&self) -> impl Iterator<Item = Ref> + use<> {
        files::names(&self.0).filter_map(|name| Ref::parse(name.strip_suffix(".json")?))
    }

    /// Writes nothing until a conversation has rested.
    pub fn beat(&self, config: &Config) {
        let beat = HostBeat {
            parley: FORMAT,
            heartbeat_at: now(),
            stale_after_ms: config.stale_after,
            recall_ms: config.recall,
        };
        if self.0.exists() {
            let _ = files::refresh(&self.0.join("host"), &beat);
        }
    }

    pub fn stop(&self) {
        let _ = fs::remove_file(self.0.join("host"));
    }
}

fn running_hosts(root: &Root) -> impl Iterator<Item = (Resting, HostBeat)> {
    files::names(&root.resting()).filter_map(|host| {
        let resting = Resting::of(root, &host);
        let beat = files::read::<HostBeat>(&resting.0.join("host")).ok()?;
        (!is_older_than(beat.heartbeat_at, beat.stale_after_ms)).then_some((resting, beat))
    })
}

fn heartbeat(resting: &Resting, host: &HostBeat, reference: &Ref) -> Option<Heartbeat> {
    let Entry { heartbeat, .. } = resting.get(reference)?;
    let is_recalled = heartbeat.last_activity.is_some_and(|time| !is_older_than(time, host.recall_ms));
    is_recalled.then_some(Heartbeat { status: Presence::Ready, heartbeat_at: host.heartbeat_at, ..heartbeat })
}

/// As if it were in the registry.
pub fn find(root: &Root, reference: &Ref) -> Option<Heartbeat> {
    running_hosts(root).find_map(|(resting, host)| heartbeat(&resting, &host, reference))
}

pub fn all(root: &Root) -> Vec<Heartbeat> {
    let of_host =
        |(resting, host): (Resting, HostBeat)| resting.refs().filter_map(move |it| heartbeat(&resting, &host, &it));
    running_hosts(root).flat_map(of_host).collect()
}
