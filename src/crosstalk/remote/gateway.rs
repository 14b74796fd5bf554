//! Crosstalk between machines, through one encrypted Matrix room.
//!
//! The gateway stands between the two rows and is the only code that knows both. To crosstalk it is one more process
//! that reads and writes files; to the connection it is one more room's reader. So policy, receipts, asks and the loop
//! guard need nothing of their own for remote mail.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use tokio::sync::Notify;

use super::config::Remote;
use super::inbound;
use super::presence::Announcer;
use crate::backoff::Backoff;
use crate::crosstalk::config::Config;
use crate::crosstalk::peers::machines::Directory;
use crate::crosstalk::peers::registry::Peer;
use crate::crosstalk::store::files::{self, FORMAT};
use crate::crosstalk::store::root::Root;
use crate::crosstalk::store::spool::Item;
use crate::crosstalk::store::watcher::Watcher;
use crate::matrix::Bridge;
use crate::matrix::api::ApiError;
use crate::matrix::connection::Connection;
use crate::matrix::outbox::Outbox;
use crate::matrix::room::Room;
use crate::matrix::status::{Detail, RemoteStatus};
use crate::private;
use crate::support::{Millis, lock, now};

/// The type of our events, which shows only inside the ciphertext.
pub const EVENT_TYPE: &str = "dsh-parley.crosstalk";
const CURSOR: &str = "remote";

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
    pub connection: Arc<Connection>,
    pub room: Arc<Room>,
    pub outbox: Arc<Outbox>,
    pub directory: Mutex<Directory>,
    pub announcer: Mutex<Announcer>,
    /// Another user has announced a machine of our name.
    pub contested: Mutex<bool>,
    pub wake: Arc<Notify>,
    pub watcher: Arc<Watcher>,
}

/// Carries mail until it is dropped, and keeps the bridge's status told.
pub async fn carry(bridge: &Bridge, config: Config, watcher: Arc<Watcher>) {
    let Some(remote) = config.remote.clone() else { return };
    let reporter = Reporter { bridge, machine: remote.machine.clone() };
    let mut backoff = Backoff::up_to(15);
    reporter.report(Some(Detail::ServerUnreachable), Vec::new(), false);
    loop {
        let error = match Gateway::open(bridge, &config, &remote, &watcher).await {
            Ok((gateway, _lock)) => gateway.run(&reporter).await,
            Err(error) => error,
        };
        reporter.report(Some(error.detail()), Vec::new(), true);
        backoff.pause().await;
    }
}

pub struct Reporter<'a> {
    bridge: &'a Bridge,
    machine: String,
}

impl Reporter<'_> {
    pub fn report(&self, detail: Option<Detail>, machines: Vec<String>, log: bool) {
        let before =
            lock(&self.bridge.remote).replace(RemoteStatus { machine: self.machine.clone(), detail, machines });
        if let Some(detail) = detail.filter(|detail| log && before.is_none_or(|before| before.detail != Some(*detail)))
        {
            tracing::warn!("remote crosstalk is not working: {detail}");
        }
    }
}

impl Drop for Reporter<'_> {
    fn drop(&mut self) {
        lock(&self.bridge.remote).take();
    }
}

pub fn storage_failed(error: std::io::Error) -> ApiError {
    Detail::CrosstalkUnavailable.unless_disk_full(&error).into()
}

impl Gateway {
    async fn open(
        bridge: &Bridge,
        config: &Config,
        remote: &Remote,
        watcher: &Arc<Watcher>,
    ) -> Result<(Arc<Self>, std::fs::File), ApiError> {
        let root = Root::at(&config.root);
        [root.remote(), root.spool(), root.sent()]
            .iter()
            .try_for_each(|path| private::directory(path))
            .map_err(storage_failed)?;
        let held = private::try_lock(&root.gateway_lock()).map_err(storage_failed)?.ok_or(Detail::CarriedElsewhere)?;
        let (connection, room_id) = bridge.lend_connection(&remote.room).await?;
        connection.journal.write(|tables| {
            tables.aim(CURSOR, connection.user_id(), &room_id)?;
            tables.set(&inbound::owner_key(&remote.machine), &connection.user_id())
        })?;
        let room = Arc::new(Room::new(&room_id));
        let directory = Directory { parley: FORMAT, machine: remote.machine.clone(), ..Directory::read(&root) };
        let gateway = Arc::new(Self {
            config: config.clone(),
            remote: remote.clone(),
            root,
            outbox: Arc::new(Outbox::new(connection.clone(), room.clone())),
            connection,
            room,
            directory: Mutex::new(directory),
            announcer: Mutex::new(Announcer::new(now())),
            contested: Mutex::default(),
            wake: Arc::default(),
            watcher: watcher.clone(),
        });
        // The spool is the stored copy, and receivers drop repeats, so what an earlier run left in doubt is just sent again.
        gateway.connection.journal.write(|tables| tables.forget_sends(&room_id))?;
        let reader = Arc::downgrade(&gateway);
        gateway.connection.subscribe(CURSOR, gateway.room.clone(), reader)?;
        watcher.watch(&gateway.root.spool(), &gateway.wake);
        watcher.poll_only(&gateway.root.registry(), &gateway.wake);
        Ok((gateway, held))
    }

    /// What keeps us from sending. Others would refuse an unsigned device's events, so its mail waits on disk.
    pub fn obstacle(&self) -> Option<Detail> {
        let unready = || match (self.room.is_encrypted(), self.connection.device().signed) {
            (false, _) => Some(Detail::RoomNotEncrypted),
            (_, false) => Some(Detail::DeviceUnsigned),
            _ => None,
        };
        self.connection.obstacle(&self.room).or_else(unready)
    }

    pub fn publish(&self, change: impl FnOnce(&mut Directory)) -> Result<(), ApiError> {
        let mut directory = lock(&self.directory);
        change(&mut directory);
        directory.machines.retain(|_, machine| now() < machine.listed_until);
        files::replace(&self.root.machines(), &*directory).map_err(storage_failed)
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        self.connection.unsubscribe(&self.room);
        [self.root.spool(), self.root.registry()].iter().for_each(|directory| self.watcher.forget(directory));
        // If this fails, the last lease runs out by itself.
        let _ = self.publish(|directory| directory.carried_until = 0);
    }
}
