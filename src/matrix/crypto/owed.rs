//! Room keys for members who could not be reached when a message was sent. The machine would later give them its key
//! only from that later message on, so each is kept as it was before the first message that they missed.

use std::collections::BTreeSet;
use std::sync::Arc;

use ruma::{OwnedRoomId, OwnedUserId, RoomId};
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, Notify};

use super::store::{StoredMachine, failed};
use crate::matrix::error::MatrixError;
use crate::matrix::room::state::Room;
use crate::support::{HOUR, Millis, is_older_than};

/// Its name in the key store.
const STORED: &str = "dsh-parley.owed_keys";
const MAX_OWED: usize = 1000;
pub const MAX_AGE: Millis = 30 * 24 * HOUR;

/// A stored format. It is not `Debug`, since it holds a key.
#[derive(Clone, Serialize, Deserialize)]
pub struct OwedKey {
    pub room_id: OwnedRoomId,
    pub session_id: String,
    pub session_key: String,
    pub shared_history: bool,
    pub users: BTreeSet<OwnedUserId>,
    pub since: Millis,
}

pub struct OwedKeys {
    /// Oldest first.
    pub keys: Mutex<Vec<OwedKey>>,
    /// One of them may be deliverable now.
    pub news: Notify,
}

impl OwedKeys {
    pub async fn load(machine: &StoredMachine) -> Result<Self, MatrixError> {
        let keys = machine.store().get_value(STORED).await.map_err(failed)?.unwrap_or_default();
        Ok(Self { keys: Mutex::new(keys), news: Notify::new() })
    }

    pub async fn change(
        &self,
        machine: &StoredMachine,
        change: impl FnOnce(&mut Vec<OwedKey>),
    ) -> Result<(), MatrixError> {
        let mut kept = self.keys.lock().await;
        let mut keys = kept.clone();
        change(&mut keys);
        keys.retain(|owed| !owed.users.is_empty() && !is_older_than(owed.since, MAX_AGE));
        keys.drain(..keys.len().saturating_sub(MAX_OWED));
        machine.store().set_value(STORED, &keys).await.map_err(failed)?;
        *kept = keys;
        Ok(())
    }
}

/// Gives a room that we are in, once it is served.
pub type FindRoom<'a> = dyn Fn(&RoomId) -> Option<Arc<Room>> + Sync + 'a;
