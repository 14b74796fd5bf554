//! The other machines and their peers, as the host that carries remote mail writes them down for every local process.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::registry::{Peer, Presence};
use crate::crosstalk::store::identity::Ref;
use crate::crosstalk::store::message::Route;
use crate::crosstalk::store::root::Root;
use crate::files;
use crate::support::{Millis, now};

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
