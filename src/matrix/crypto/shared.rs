//! Which rooms' keys are known to have reached every reader. Asking the machine costs a read of every device.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use matrix_sdk_crypto::olm::PickledOutboundGroupSession;
use ruma::OwnedRoomId;

use super::sessions::RECHECK;
use crate::matrix::room::state::Room;
use crate::support::{Millis, lock, now};

/// The machine panics on a key that has expired, and counts its age in seconds.
const MARGIN: Millis = 60_000;

/// Differs after any change to a room's state or to anyone's devices.
#[derive(Clone, Copy, PartialEq)]
pub struct Circumstances(u64, u64);

struct Shared {
    under: Circumstances,
    until: Millis,
    sends_left: u64,
}

#[derive(Default)]
pub struct SharedKeys {
    device_changes: AtomicU64,
    rooms: Mutex<HashMap<OwnedRoomId, Shared>>,
    in_use: Mutex<HashMap<OwnedRoomId, Arc<tokio::sync::Mutex<()>>>>,
}

impl SharedKeys {
    /// One send at a time shares and uses a room's key.
    pub async fn lock(&self, room: &Room) -> tokio::sync::OwnedMutexGuard<()> {
        let in_use = lock(&self.in_use).entry(room.id.clone()).or_default().clone();
        in_use.lock_owned().await
    }

    pub fn devices_changed(&self) {
        self.device_changes.fetch_add(1, Ordering::Relaxed);
    }

    pub fn circumstances(&self, room: &Room) -> Circumstances {
        Circumstances(room.state().version, self.device_changes.load(Ordering::Relaxed))
    }

    /// Tells whether the room's key can encrypt one more message as it is, and counts that message.
    pub fn take_send(&self, room: &Room) -> bool {
        let (present, outdated) = (self.circumstances(room), room.state().key_is_outdated);
        let mut rooms = lock(&self.rooms);
        let is_good = |shared: &&mut Shared| {
            shared.under == present && !outdated && now() < shared.until && shared.sends_left > 0
        };
        rooms.get_mut(&room.id).filter(is_good).map(|shared| shared.sends_left -= 1).is_some()
    }

    pub fn forget(&self, room: &Room) {
        lock(&self.rooms).remove(&room.id);
    }

    /// `key` is as it was stored after its last message.
    pub fn note(&self, under: Circumstances, key: &PickledOutboundGroupSession) {
        let expires = i64::from(key.creation_time.get()) * 1000 + key.settings.rotation_period.as_millis() as Millis;
        let sends_left = key.settings.rotation_period_msgs.saturating_sub(key.message_count);
        lock(&self.rooms)
            .insert(key.room_id.clone(), Shared { under, until: (expires - MARGIN).min(now() + RECHECK), sends_left });
    }
}
