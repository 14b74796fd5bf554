//! One device's view of its homeserver: the link, the rooms and the keys.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use ruma::{OwnedRoomId, OwnedUserId, RoomId, UserId};
use serde_json::Value;
use tokio::sync::{Notify, OnceCell, watch};

use super::api::Api;
use super::auth::login::RecoveryKeyStore;
use super::crypto::machine::Crypto;
use super::crypto::status::{Doubt, Verification};
use super::error::MatrixError;
use super::room::state::{Membership, Room};
use super::send::scheduler::Scheduler;
use super::sync::filter::Scope;
use super::users::Users;
use crate::backoff::Wait;
use crate::support::{Millis, is_older_than, lock};

#[derive(Clone, Debug, Default)]
pub enum Link {
    #[default]
    Starting,
    /// The last sync succeeded.
    Up,
    Down(MatrixError),
}

impl Link {
    pub fn is_up(&self) -> bool {
        matches!(self, Self::Up)
    }
}

/// What syncs have changed since the client's owner last asked.
#[derive(Default)]
pub struct Changes {
    /// A sync began from the start, or account data came: any room may be affected.
    pub everything: bool,
    /// Rooms with another membership or state.
    pub rooms: HashSet<OwnedRoomId>,
}

/// What the last sync has told us, beside the rooms.
#[derive(Default)]
pub(super) struct Synced {
    pub position: Option<String>,
    pub scope: Scope,
    pub account_data: HashMap<String, Value>,
    pub changes: Changes,
    /// The room that last had a message as it was sent, and when.
    pub last_live: Option<(OwnedRoomId, Millis)>,
}

pub struct Client {
    pub api: Api,
    pub scheduler: Scheduler,
    /// The rooms to sync.
    pub scope: watch::Sender<Scope>,
    pub wait: Wait,
    /// Who may verify us, beside our own account.
    pub verifiers: Mutex<Users>,
    /// Who has ever proved a message. For those of them who are `verifiers`, a password alone no longer counts.
    pub verified: Mutex<Vec<OwnedUserId>>,
    /// Events that wait for a key or for proof may be readable now.
    pub new_keys: watch::Sender<()>,
    pub(super) link: watch::Sender<Link>,
    pub(super) synced: Mutex<Synced>,
    pub(super) changed: Notify,
    pub(super) rooms: Mutex<HashMap<OwnedRoomId, Arc<Room>>>,
    /// Where the devices' key stores are.
    pub(super) directory: PathBuf,
    pub(super) recovery: Arc<dyn RecoveryKeyStore>,
    /// Unset until encryption is needed; `None` if the device's keys are another client's.
    pub(super) crypto: OnceCell<Option<Crypto>>,
    pub(super) keys_published: watch::Sender<bool>,
    pub(super) publishing: tokio::sync::Mutex<()>,
    pub(super) ended_verification: Mutex<Option<(Verification, Millis)>>,
    pub(super) unverified: Mutex<BTreeMap<OwnedUserId, Doubt>>,
}

impl Client {
    pub fn new(api: Api, directory: PathBuf, recovery: Arc<dyn RecoveryKeyStore>) -> Self {
        Self {
            api,
            scheduler: Scheduler::default(),
            scope: watch::Sender::default(),
            wait: Wait::default(),
            verifiers: Mutex::default(),
            verified: Mutex::default(),
            new_keys: watch::Sender::default(),
            link: watch::Sender::default(),
            synced: Mutex::default(),
            changed: Notify::new(),
            rooms: Mutex::default(),
            directory,
            recovery,
            crypto: OnceCell::new(),
            keys_published: watch::Sender::default(),
            publishing: Default::default(),
            ended_verification: Mutex::default(),
            unverified: Mutex::default(),
        }
    }

    pub fn user_id(&self) -> &UserId {
        &self.api.session.user_id
    }

    pub fn link(&self) -> Link {
        self.link.borrow().clone()
    }

    pub async fn until_up(&self) {
        let _ = self.link.subscribe().wait_for(Link::is_up).await;
    }

    pub fn position(&self) -> Option<String> {
        lock(&self.synced).position.clone()
    }

    /// Whether a sync has shown every room of the account.
    pub fn knows_all_rooms(&self) -> bool {
        matches!(lock(&self.synced).scope, Scope::All { .. })
    }

    /// Whether people are writing in another room just now.
    pub fn is_live_elsewhere(&self, room: &RoomId) -> bool {
        lock(&self.synced).last_live.as_ref().is_some_and(|(id, time)| id != room && !is_older_than(*time, 2000))
    }

    pub fn account_data(&self, kind: &str) -> Option<Value> {
        lock(&self.synced).account_data.get(kind).cloned()
    }

    /// The same object for as long as anyone holds it, whether or not the account is in the room.
    pub fn room(&self, id: &RoomId) -> Arc<Room> {
        let unnamed = if lock(&self.synced).scope.covers(id) { Membership::Outside } else { Membership::Unknown };
        lock(&self.rooms).entry(id.to_owned()).or_insert_with(|| Arc::new(Room::new(id.to_owned(), unnamed))).clone()
    }

    pub fn rooms(&self) -> Vec<Arc<Room>> {
        lock(&self.rooms).values().cloned().collect()
    }

    /// Has [`Client::changes`] name the room.
    pub fn mark_changed(&self, id: &RoomId) {
        lock(&self.synced).changes.rooms.insert(id.to_owned());
        self.changed.notify_one();
    }

    pub async fn changes(&self) -> Changes {
        self.changed.notified().await;
        std::mem::take(&mut lock(&self.synced).changes)
    }
}
