//! One device's connection to its homeserver: one sync loop for all its rooms, and the requests about them.

mod encryption;
mod files;
mod first_cursor;
mod reader;
mod stream;
mod sync;
mod trust;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::{Notify, OnceCell, watch};

pub use self::reader::{Batch, Origin, Reader};
use super::api::{Api, ApiError};
use super::connection::stream::Subscription;
use super::credentials::Vault;
use super::crypto::Crypto;
use super::journal::Journal;
use super::room::{Membership, Room};
use super::status::{Detail, Doubt};
use crate::backoff::Wait;
use crate::support::lock;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Link {
    #[default]
    Starting,
    /// The last sync succeeded, and every room is read up to it.
    Up,
    Down(Detail),
}

pub struct Connection {
    pub api: Api,
    pub journal: Arc<Journal>,
    subscriptions: watch::Sender<Vec<Arc<Subscription>>>,
    link: watch::Sender<Link>,
    pub wait: Wait,
    /// The token of the last sync that was read to its end.
    position: Mutex<Option<String>>,
    directory: PathBuf,
    vault: Vault,
    /// Unset on the light path; `None` if the device's keys are another client's.
    crypto: OnceCell<Option<Crypto>>,
    /// Events that wait in the journal may be readable now.
    unlocked: Notify,
    doubted: Mutex<BTreeMap<String, Doubt>>,
}

#[derive(Clone, Copy)]
pub enum Direction {
    Forward,
    Backward,
}

#[derive(Deserialize)]
pub struct Page {
    #[serde(default)]
    pub chunk: Vec<Box<RawValue>>,
    /// Absent on the last page.
    pub end: Option<String>,
}

impl Connection {
    pub fn new(api: Api, journal: Arc<Journal>, directory: PathBuf, vault: Vault) -> Self {
        Self {
            api,
            journal,
            subscriptions: watch::Sender::default(),
            link: watch::Sender::default(),
            position: Mutex::default(),
            directory,
            vault,
            wait: Wait::default(),
            crypto: OnceCell::new(),
            unlocked: Notify::new(),
            doubted: Mutex::default(),
        }
    }

    pub fn user_id(&self) -> &str {
        &self.api.session.user_id
    }

    pub fn link(&self) -> Link {
        *self.link.borrow()
    }

    pub fn position(&self) -> Option<String> {
        lock(&self.position).clone()
    }

    /// Waits until the link is up and a sync has covered `room`.
    pub async fn synced(&self, room: &Room) {
        let covered = |link: &Link| *link == Link::Up && room.state().membership != Membership::Unknown;
        let _ = self.link.subscribe().wait_for(covered).await;
    }

    /// What keeps us from reading or sending in `room` right now.
    pub fn obstacle(&self, room: &Room) -> Option<Detail> {
        match self.link() {
            Link::Starting => Some(Detail::ServerUnreachable),
            Link::Down(detail) => Some(detail),
            Link::Up => {
                let state = room.state();
                let locked_out = state.encryption.is_some() && matches!(self.crypto.get(), Some(None));
                state.obstacle().or(locked_out.then_some(Detail::EncryptionNeedsPassword))
            }
        }
    }

    /// The ID of a room given by ID or alias. An alias keeps the meaning that it first had.
    pub async fn pin_room(&self, room: &str) -> Result<String, ApiError> {
        let room_id = self.api.room_id(room, Some(&self.journal)).await?;
        if room_id != room {
            self.journal.write(|tables| tables.pin_alias(room, &room_id))?;
        }
        Ok(room_id)
    }

    pub async fn page(
        &self,
        room: &Room,
        direction: Direction,
        (from, to): (Option<&str>, Option<&str>),
        limit: usize,
    ) -> Result<Page, ApiError> {
        let direction = if matches!(direction, Direction::Forward) { "f" } else { "b" };
        let request = self.api.get(&["rooms", &room.id, "messages"]).query("dir", direction);
        request.query("from", from).query("to", to).query("limit", &*limit.to_string()).json().await
    }

    /// An event from the room's history; `None` if the server does not give it to us.
    pub async fn event(&self, room: &Room, id: &str) -> Result<Option<Box<RawValue>>, ApiError> {
        #[derive(Deserialize)]
        struct Address {
            event_id: String,
            room_id: Option<String>,
        }
        let is_that_event = |raw: &RawValue| {
            serde_json::from_str(raw.get()).is_ok_and(|found: Address| {
                found.event_id == id && found.room_id.is_none_or(|room_id| room_id == room.id)
            })
        };
        match self.api.get(&["rooms", &room.id, "event", id]).json::<Box<RawValue>>().await {
            Ok(raw) => Ok(is_that_event(&raw).then_some(raw)),
            Err(error) if error.is_refusal() => Ok(None),
            Err(error) => Err(error),
        }
    }
}
