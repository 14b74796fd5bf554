//! The rooms of the connected account.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};

use ruma::{OwnedRoomId, RoomId};
use tokio::sync::{Notify, watch};

use crate::bridge::account::Account;
use crate::bridge::context::Context;
use crate::bridge::open_room::OpenRoom;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::status::fault::Fault;
use crate::journal::room::StoredRoom;
use crate::support::lock;
use crate::tasks::Tasks;

pub const MAX_ROOMS: usize = 1000;

/// Which machine serves the owners' rooms.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum ServedFrom {
    #[default]
    Unknown,
    Here,
    Elsewhere,
}

/// The setting, and the room that it means. That is absent while an alias is not resolved.
pub type MainRoom = Option<(String, Option<OwnedRoomId>)>;

#[derive(Default)]
pub struct Table {
    pub served: HashMap<OwnedRoomId, Arc<ServedRoom>>,
    /// What the journal knows of each room. Cursors here may be out of date, and are not used.
    pub stored: HashMap<OwnedRoomId, StoredRoom>,
    pub main: MainRoom,
    /// The room of remote crosstalk.
    pub remote: Option<Arc<OpenRoom>>,
    pub server: ServedFrom,
    /// Rooms that would be served, but for the limit.
    pub over_limit: HashSet<OwnedRoomId>,
    /// Rooms with a join or a leave under way.
    pub moving: HashSet<OwnedRoomId>,
    /// Rooms that were left from the card, so that the status does not show them as a fault.
    pub left: HashSet<OwnedRoomId>,
    /// The owners whose direct chat is being opened, each with what holds that up.
    pub greeting: HashMap<String, Arc<Fault>>,
}

impl Table {
    /// The main room, or the room that has replaced it.
    pub fn main_id(&self) -> Option<OwnedRoomId> {
        self.latest(self.main.as_ref()?.1.clone()?)
    }

    /// The room, or the one that has replaced it.
    pub fn latest(&self, id: OwnedRoomId) -> Option<OwnedRoomId> {
        std::iter::successors(Some(id), |id| self.stored.get(id)?.facts.successor.clone()).take(MAX_ROOMS).last()
    }
}

pub struct Rooms {
    pub context: Arc<Context>,
    pub account: Arc<Account>,
    pub tasks: Tasks,
    /// Why a room could not be started or stopped.
    pub fault: Fault,
    pub failed: Notify,
    /// Why the main room's alias is not resolved, or the device's keys are not published.
    pub start_fault: Fault,
    /// Held while rooms are started and stopped.
    pub arranging: tokio::sync::Mutex<()>,
    /// Fires each time that rooms have been started and stopped.
    pub arranged: watch::Sender<()>,
    table: Mutex<Table>,
}

impl Rooms {
    pub fn new(context: Arc<Context>, account: Arc<Account>, tasks: Tasks, stored: Vec<StoredRoom>) -> Self {
        let table =
            Table { stored: stored.into_iter().map(|room| (room.id.clone(), room)).collect(), ..Table::default() };
        Self {
            context,
            account,
            tasks,
            fault: Fault::default(),
            failed: Notify::new(),
            start_fault: Fault::default(),
            arranging: Default::default(),
            arranged: watch::Sender::default(),
            table: Mutex::new(table),
        }
    }

    pub fn table(&self) -> MutexGuard<'_, Table> {
        lock(&self.table)
    }

    pub fn served(&self, id: &RoomId) -> Option<Arc<ServedRoom>> {
        self.table().served.get(id).cloned()
    }

    pub fn all_served(&self) -> Vec<Arc<ServedRoom>> {
        self.table().served.values().cloned().collect()
    }

    pub fn main_room(&self) -> Option<Arc<ServedRoom>> {
        let table = self.table();
        table.served.get(&table.main_id()?).cloned()
    }

    pub fn room_of(&self, chat: &Chat) -> Option<Arc<ServedRoom>> {
        let room_id = chat.memory().room_id.clone();
        self.served(&room_id)
    }

    /// An owner's direct chat that can be posted to, by preference this user's and an encrypted one.
    pub fn direct_chat_for(&self, user_id: Option<&str>, needs_encryption: bool) -> Option<Arc<ServedRoom>> {
        let is_usable = |room: &Arc<ServedRoom>| {
            let policy = room.policy();
            policy.direct
                && policy.private
                && room.open.obstacle().is_none()
                && room.open.room.is_encrypted() >= needs_encryption
        };
        self.all_served().into_iter().filter(is_usable).max_by_key(|room| {
            let has_user = user_id.is_some_and(|user_id| room.open.room.state().roster.joined_since(user_id).is_some());
            (has_user, room.open.room.is_encrypted(), room.open.key.0)
        })
    }

    /// Whether the room has been upgraded, and its chat may still move to the successor.
    pub fn is_moving_on(&self, room: &ServedRoom) -> bool {
        let successor = room.open.room.state().tombstone.as_ref().and_then(|tombstone| tombstone.successor.clone());
        successor.is_some_and(|successor| room.policy().follows_upgrades && self.served(&successor).is_none())
    }

    /// Reads a room's row again, after a change.
    pub async fn reload(&self, id: &RoomId) -> crate::bridge::error::Result<()> {
        let id = id.to_owned();
        let stored = self.account.journal.read(move |tables| tables.find_room(&id)).await?;
        self.table().stored.extend(stored.map(|room| (room.id.clone(), room)));
        Ok(())
    }

    /// Stops a room's tasks. What waits in it stays in the journal.
    pub fn stop_serving(&self, id: &RoomId) {
        if let Some(room) = self.table().served.remove(id) {
            room.open.tasks.stop();
        }
    }
}
