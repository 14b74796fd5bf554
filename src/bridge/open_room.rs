//! A room that we read and write, for a chat or for remote crosstalk. Its tasks and its health are its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use crate::bridge::account::Account;
use crate::bridge::status::codes::Detail;
use crate::bridge::status::fault::Fault;
use crate::ids::RoomKey;
use crate::journal::room::StoredRoom;
use crate::journal::store::Journal;
use crate::matrix::client::{Client, Link};
use crate::matrix::events::event::Event;
use crate::matrix::room::state::{Membership, Room};
use crate::tasks::Tasks;

pub struct OpenRoom {
    account: Arc<Account>,
    pub room: Arc<Room>,
    pub key: RoomKey,
    pub tasks: Tasks,
    /// Why its events cannot be read now.
    pub fault: Fault,
    /// Newer events stay on the server until its reader has room.
    pub backlogged: AtomicBool,
    /// The position up to which it has been read. Set once it has been read as far as it can be.
    pub read_until: watch::Sender<Option<String>>,
}

impl OpenRoom {
    pub fn new(account: Arc<Account>, stored: &StoredRoom, tasks: Tasks) -> Self {
        let room = account.client.room(&stored.id);
        if let Some(encryption) = &stored.facts.encryption {
            room.state().encryption.get_or_insert_with(|| encryption.clone());
        }
        Self {
            account,
            room,
            key: stored.key,
            tasks,
            fault: Fault::default(),
            backlogged: AtomicBool::new(false),
            read_until: watch::Sender::default(),
        }
    }

    pub fn client(&self) -> &Client {
        &self.account.client
    }

    pub fn journal(&self) -> &Journal {
        &self.account.journal
    }

    pub fn is_ready(&self) -> bool {
        self.read_until.borrow().is_some() && self.client().link().is_up()
    }

    pub async fn until_ready(&self) {
        let _ = self.read_until.subscribe().wait_for(Option::is_some).await;
        self.client().until_up().await;
    }

    pub fn is_read_to_end(&self) -> bool {
        let position = self.room.state().position().map(str::to_owned);
        position.is_some() && *self.read_until.borrow() == position && !self.backlogged.load(Ordering::Relaxed)
    }

    /// Called after each page of missed events. All rooms share one thread and one journal, so a room that catches up
    /// leaves most of the time to rooms where someone waits for an answer.
    pub async fn give_way(&self, page_began: Instant) {
        if self.client().is_live_elsewhere(&self.room.id) {
            sleep((page_began.elapsed() * 5).min(Duration::from_millis(100))).await;
        }
    }

    /// What keeps us from sending to the room right now.
    pub fn obstacle(&self) -> Option<Detail> {
        let state = self.room.state();
        match (self.client().link(), state.membership) {
            (Link::Down(error), _) => Some((&error).into()),
            (Link::Starting, _) | (_, Membership::Unknown) => Some(Detail::ServerUnreachable),
            (_, Membership::Outside | Membership::Invited) => Some(Detail::RoomNotJoined),
            (_, Membership::Removed) => Some(Detail::RemovedFromRoom),
            _ if state.tombstone.is_some() => Some(Detail::RoomUpgraded),
            _ => (state.encryption.is_some() && self.client().has_foreign_keys())
                .then_some(Detail::EncryptionNeedsPassword),
        }
    }

    /// Whether the event was taken for an answer or a command. If the journal cannot say, it may have been.
    pub async fn hides(&self, event: &Event) -> bool {
        let (key, id) = (self.key, event.id.clone());
        self.journal().read(move |tables| tables.is_hidden(key, id.as_str())).await.unwrap_or(true)
    }
}
