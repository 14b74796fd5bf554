//! The users and devices with whom keys are not exchanged as they should be.

use std::collections::HashMap;
use std::sync::Mutex;

use ruma::events::AnyToDeviceEvent;
use ruma::serde::Raw;
use ruma::{OwnedUserId, UserId};
use serde_json::Value;
use tokio::sync::{Notify, watch};

use crate::support::{HOUR, Millis, lock, now};

const MAX_BROKEN: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Query {
    Due,
    Running,
    Done,
}

/// Users whose devices the server was slow to list. They are asked for in the background, so that only they wait.
#[derive(Default)]
pub struct SlowUsers(pub watch::Sender<HashMap<OwnedUserId, Query>>);

impl SlowUsers {
    pub fn contains(&self, user_id: &UserId) -> bool {
        self.0.borrow().contains_key(user_id)
    }

    pub fn is_pending(&self, user_id: &UserId) -> bool {
        self.0.borrow().get(user_id).is_some_and(|query| *query != Query::Done)
    }

    /// With `None`, anyone's devices may have changed.
    pub fn note_changes(&self, changed: Option<&Vec<OwnedUserId>>) {
        self.0.send_if_modified(|users| {
            let affected =
                users.iter_mut().filter(|(user_id, _)| changed.is_none_or(|changed| changed.contains(user_id)));
            affected.map(|(_, query)| *query = Query::Due).count() > 0
        });
    }
}

/// Devices whose Olm messages we cannot read, by user and key. Each is mended at most once an hour, as the spec says.
#[derive(Default)]
pub struct BrokenSessions {
    devices: Mutex<HashMap<(OwnedUserId, String), Option<Millis>>>,
    pub found: Notify,
}

impl BrokenSessions {
    pub fn note(&self, event: &Raw<AnyToDeviceEvent>) {
        let key = event
            .get_field::<Value>("content")
            .ok()
            .flatten()
            .and_then(|content| content["sender_key"].as_str().map(str::to_owned));
        let mut devices = lock(&self.devices);
        devices.retain(|_, mended| mended.is_none_or(|mended| now() - mended < HOUR));
        if let Some(device) = event.get_field("sender").ok().flatten().zip(key).filter(|_| devices.len() < MAX_BROKEN) {
            devices.entry(device).or_default();
            self.found.notify_one();
        }
    }

    pub fn next(&self) -> Option<(OwnedUserId, String)> {
        lock(&self.devices).iter().find(|(_, mended)| mended.is_none()).map(|(device, _)| device.clone())
    }

    pub fn mark_mended(&self, device: (OwnedUserId, String)) {
        lock(&self.devices).insert(device, Some(now()));
    }
}
