//! Crosstalk's side of other machines: the files that every local process shares with the one host that carries
//! their mail. Nothing here touches the network.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::files::{self, FORMAT, Root};
use super::identity::Ref;
use super::mailbox::{CORRUPT, MAX_DEPTH};
use super::message::{Message, Route};
use super::receipt::{self, Fate, Receipt};
use super::registry::{Peer, Presence};
use crate::support::{Millis, now};

/// With a machine's list of peers beside it, this fits one encrypted event.
pub const MAX_MESSAGE_BYTES: usize = 30_000;

/// `remote/outbox/<key>.json`, a stored format, and also what travels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub parley: u32,
    pub to: Route,
    pub cargo: Cargo,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cargo {
    /// `name` is the recipient's, for a notice to the sender.
    Mail {
        message: Box<Message>,
        name: String,
    },
    Receipt(Receipt),
}

impl Item {
    /// Names its file, so that mail sorts in the order sent, and marks it against replay.
    pub fn key(&self) -> String {
        match &self.cargo {
            Cargo::Mail { message, .. } => message.id.to_string(),
            Cargo::Receipt(receipt) => format!("{}.{:?}", receipt.id, receipt.fate),
        }
    }
}

pub fn is_full(root: &Root) -> bool {
    files::json_names(&root.spool()).nth(MAX_DEPTH - 1).is_some()
}

pub fn put(root: &Root, to: &Route, cargo: Cargo) -> io::Result<()> {
    let (item, directory) = (Item { parley: FORMAT, to: to.clone(), cargo }, root.spool());
    files::within(&directory, || files::store(&directory.join(format!("{}.json", item.key())), &item))
}

/// `None` if the file is gone or is no item, in which case it is quarantined.
pub fn read(path: &Path) -> Option<Item> {
    let item = files::read(path);
    if let Err(files::ReadError::Invalid(_)) = item {
        quarantine(path);
    }
    item.ok()
}

pub fn quarantine(path: &Path) {
    let _ = fs::rename(path, path.with_extension(format!("json.{CORRUPT}")));
}

/// Drops what has waited in `directory` for longer than `hold`, and tells its sender.
pub fn expire(root: &Root, directory: &Path, hold: Millis) {
    for path in files::json_names(directory).map(|name| directory.join(name)) {
        if files::age(&path).is_some_and(|age| age > hold) {
            if let Some(Item { cargo: Cargo::Mail { message, name }, .. }) = read(&path) {
                receipt::issue(root, &message, &name, Fate::Expired);
            }
            let _ = fs::remove_file(path);
        }
    }
}

/// `remote/machines.json`, a stored format: what the other machines last said of themselves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Directory {
    pub parley: u32,
    /// This machine's name.
    pub machine: String,
    /// Until when the carrying host counts as connected.
    pub carried_until: Millis,
    pub machines: BTreeMap<String, Machine>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Machine {
    /// By that machine's clock. An older list never replaces a newer one.
    pub sent_at: Millis,
    /// Until when its statuses are believed, and until when it is listed at all.
    pub current_until: Millis,
    pub listed_until: Millis,
    pub peers: Vec<Peer>,
    /// Those who have written and are not in `peers`, so that they can be answered.
    pub correspondents: Vec<(String, Ref)>,
}

impl Directory {
    pub fn read(root: &Root) -> Self {
        files::read(&root.machines()).unwrap_or_default()
    }

    pub fn is_carried(&self) -> bool {
        now() < self.carried_until
    }

    fn listed(&self) -> impl Iterator<Item = (&String, &Machine)> {
        self.machines.iter().filter(|(_, machine)| now() < machine.listed_until)
    }

    /// The remote peers as this machine names them.
    pub fn peers(&self) -> impl Iterator<Item = (Route, Peer)> {
        self.listed().flat_map(move |(name, machine)| {
            let current = self.is_carried() && now() < machine.current_until;
            machine.peers.iter().filter_map(move |peer| {
                let route = Route { machine: name.clone(), reference: Ref::parse(&peer.reference)? };
                let peer = Peer {
                    name: format!("{}@{name}", peer.name),
                    reference: route.alias().to_string(),
                    status: if current { peer.status } else { Presence::Ready },
                    awaiting_approval: peer.awaiting_approval.filter(|_| current),
                    ..peer.clone()
                };
                Some((route, peer))
            })
        })
    }

    /// The route and the name of the remote peer with this name or ref.
    pub fn find(&self, address: &str) -> Option<(Route, String)> {
        let correspondents = self.listed().flat_map(|(machine, known)| {
            known.correspondents.iter().rev().map(move |(name, reference)| {
                (Route { machine: machine.clone(), reference: reference.clone() }, format!("{name}@{machine}"))
            })
        });
        let mut all = self.peers().map(|(route, peer)| (route, peer.name)).chain(correspondents);
        all.find(|(route, name)| name == address || route.alias().as_str() == address)
    }
}
