//! The gateway stands between the two rows and is the only code that knows both. To crosstalk it is one more process
//! that reads and writes files; to the bridge it is one more room's reader. So policy, receipts, asks and the loop
//! guard need nothing of their own for remote mail.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use tokio::sync::Notify;

use super::config::Remote;
use super::presence::Announcer;
use crate::bridge::error::{BridgeError, Result};
use crate::bridge::open_room::OpenRoom;
use crate::bridge::outbox::queue::Outbox;
use crate::bridge::status::codes::Detail;
use crate::bridge::supervisor::Bridge;
use crate::crosstalk::config::Config;
use crate::crosstalk::peers::machines::Directory;
use crate::crosstalk::peers::registry::Peer;
use crate::crosstalk::store::root::Root;
use crate::crosstalk::store::spool::Item;
use crate::files::{self, FORMAT};
use crate::journal::room::StoredRoom;
use crate::private;
use crate::support::{Millis, lock, now};
use crate::watcher::Watcher;

/// The type of our events, which shows only inside the ciphertext.
pub const EVENT_TYPE: &str = "dsh-parley.crosstalk";

/// The content of one event.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Wire {
    pub parley: u32,
    pub machine: String,
    pub sent_at: Millis,
    /// How long the sender lets its mail wait.
    pub hold_ms: Millis,
    /// The sender knows no other machine yet, and asks them to announce themselves.
    pub hello: bool,
    pub peers: Vec<Peer>,
    pub items: Vec<Item>,
}

pub struct Gateway {
    pub config: Config,
    pub remote: Remote,
    pub root: Root,
    pub open: Arc<OpenRoom>,
    pub outbox: Arc<Outbox>,
    pub directory: Mutex<Directory>,
    pub announcer: Mutex<Announcer>,
    /// Another user has announced a machine of our name.
    pub contested: Mutex<bool>,
    pub wake: Arc<Notify>,
    pub watcher: Arc<Watcher>,
}

pub fn storage_failed(error: std::io::Error) -> BridgeError {
    BridgeError::Files(Detail::CrosstalkUnavailable, error)
}

pub fn owner_key(machine: &str) -> String {
    format!("machine:{machine}")
}

impl Gateway {
    pub async fn open(
        bridge: &Arc<Bridge>,
        config: &Config,
        remote: &Remote,
        watcher: &Arc<Watcher>,
    ) -> Result<(Self, StoredRoom, std::fs::File)> {
        let root = Root::at(&config.root);
        [root.remote(), root.spool(), root.sent()]
            .iter()
            .try_for_each(|path| private::directory(path))
            .map_err(storage_failed)?;
        let held = private::try_lock(&root.gateway_lock()).map_err(storage_failed)?.ok_or(Detail::CarriedElsewhere)?;
        let (open, stored) = bridge.open_remote_room(&remote.room).await?;
        let (key, machine, user_id) = (open.key, owner_key(&remote.machine), open.client().user_id().to_owned());
        // The spool is the stored copy, and receivers drop repeats, so what an earlier run left in doubt is just sent again.
        open.journal()
            .write(move |tables| tables.forget_sends(key).and_then(|_| tables.set(&machine, &user_id)))
            .await?;
        let directory = Directory { parley: FORMAT, machine: remote.machine.clone(), ..Directory::read(&root) };
        let gateway = Self {
            config: config.clone(),
            remote: remote.clone(),
            root,
            outbox: Arc::new(Outbox::new(open.clone())),
            open,
            directory: Mutex::new(directory),
            announcer: Mutex::new(Announcer::new(now())),
            contested: Mutex::default(),
            wake: Arc::default(),
            watcher: watcher.clone(),
        };
        watcher.watch(&gateway.root.spool(), &gateway.wake);
        watcher.poll_only(&gateway.root.registry(), &gateway.wake);
        Ok((gateway, stored, held))
    }

    /// What keeps us from sending. Others would refuse an unsigned device's events, so its mail waits on disk.
    pub fn obstacle(&self) -> Option<Detail> {
        let unready = || match (self.open.room.is_encrypted(), self.open.client().device().signed) {
            (false, _) => Some(Detail::RoomNotEncrypted),
            (_, false) => Some(Detail::DeviceUnsigned),
            _ => None,
        };
        self.open.obstacle().or(self.open.fault.get()).or_else(unready)
    }

    pub fn publish(&self, change: impl FnOnce(&mut Directory)) -> Result<()> {
        let mut directory = lock(&self.directory);
        change(&mut directory);
        directory.machines.retain(|_, machine| now() < machine.listed_until);
        files::replace(&self.root.machines(), &*directory).map_err(storage_failed)
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        self.open.tasks.stop();
        [self.root.spool(), self.root.registry()].iter().for_each(|directory| self.watcher.forget(directory));
        // If this fails, the last lease runs out by itself.
        let _ = self.publish(|directory| directory.carried_until = 0);
    }
}
