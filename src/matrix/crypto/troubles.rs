//! The devices whose Olm messages we cannot read.

use std::collections::HashMap;
use std::sync::Mutex;

use ruma::events::AnyToDeviceEvent;
use ruma::serde::Raw;
use ruma::{OwnedUserId, UserId};
use serde_json::Value;

use crate::support::{HOUR, Millis, is_older_than, lock, now};

const MAX_BROKEN: usize = 1000;

struct Broken {
    since: Millis,
    mended: bool,
}

/// By user and key. Each is mended at most once an hour, as the spec says.
#[derive(Default)]
pub struct BrokenSessions(Mutex<HashMap<(OwnedUserId, String), Broken>>);

impl BrokenSessions {
    /// Gives the event's sender, if their device is to be mended.
    pub fn note(&self, event: &Raw<AnyToDeviceEvent>) -> Option<OwnedUserId> {
        let key = event.get_field::<Value>("content").ok()??["sender_key"].as_str()?.to_owned();
        let sender: OwnedUserId = event.get_field("sender").ok()??;
        self.add(sender.clone(), key.clone());
        self.has(&sender, &key).then_some(sender)
    }

    pub fn add(&self, user_id: OwnedUserId, key: String) {
        let mut devices = lock(&self.0);
        devices.retain(|_, broken| !is_older_than(broken.since, HOUR));
        if devices.len() < MAX_BROKEN {
            devices.entry((user_id, key)).or_insert(Broken { since: now(), mended: false });
        }
    }

    pub fn has(&self, user_id: &UserId, key: &str) -> bool {
        lock(&self.0).get(&(user_id.to_owned(), key.to_owned())).is_some_and(|broken| !broken.mended)
    }

    pub fn has_any(&self, user_id: &UserId) -> bool {
        lock(&self.0).iter().any(|((owner, _), broken)| owner == user_id && !broken.mended)
    }

    pub fn mark_mended(&self, user_id: OwnedUserId, key: String) {
        lock(&self.0).insert((user_id, key), Broken { since: now(), mended: true });
    }
}
