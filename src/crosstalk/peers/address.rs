//! Who can be reached, and which of them a name or ref means.

use std::cmp::Reverse;

use super::known::{self, Known};
use super::machines::Directory;
use super::registry::{self, Heartbeat, Peer, Presence};
use super::resting;
use crate::crosstalk::store::identity::Ref;
use crate::crosstalk::store::message::Route;
use crate::crosstalk::store::root::Root;
use crate::support::Millis;
use crate::text;

const MAX_LISTED: usize = 20;

/// `Display` is what the sender reads.
#[derive(Debug, thiserror::Error)]
pub enum AddressError {
    #[error("No session is called \"{address}\". Live sessions: {live}.")]
    Unknown { address: String, live: String },
    #[error("Several live sessions are called \"{address}\". Address one by its ref: {refs}.")]
    Ambiguous { address: String, refs: String },
    #[error("\"{0}\" is this conversation's own address.")]
    Own(String),
}

pub struct Recipient {
    pub name: String,
    pub reference: Ref,
    pub location: Location,
}

pub enum Location {
    Here(Box<Heartbeat>),
    /// Known, and not running.
    Absent,
    /// `carried` tells whether the host that carries mail to other machines is connected.
    Remote {
        route: Route,
        carried: bool,
    },
}

impl From<Heartbeat> for Recipient {
    fn from(heartbeat: Heartbeat) -> Self {
        Self {
            name: heartbeat.peer().name,
            reference: heartbeat.reference.clone(),
            location: Location::Here(Box::new(heartbeat)),
        }
    }
}

impl Recipient {
    /// As of now, which may be long after it was resolved.
    pub fn awaits_approval(&self, root: &Root) -> bool {
        match self.location {
            Location::Remote { .. } => Directory::read(root)
                .peers()
                .any(|(_, peer)| peer.name == self.name && peer.awaiting_approval == Some(true)),
            _ => registry::read(root, &self.reference).is_some_and(|heartbeat| heartbeat.awaiting_approval),
        }
    }
}

/// Every conversation that can be reached, here and on other machines. The busiest come first.
pub fn peers(root: &Root, stale_after: Millis) -> Vec<Peer> {
    let mut local = registry::live(root, stale_after);
    let mut resting = resting::all(root);
    resting.retain(|one| local.iter().all(|other| one.reference != other.reference));
    local.extend(resting);
    let mut all: Vec<_> =
        local.iter().map(Heartbeat::peer).chain(Directory::read(root).peers().map(|(_, peer)| peer)).collect();
    all.sort_by_key(|it| {
        (it.awaiting_approval != Some(true), it.status != Presence::Running, Reverse(it.last_activity))
    });
    all
}

/// The first of those whose name, title, folder or room contains `wanted`, and how many more there are.
pub fn shortlist(mut peers: Vec<Peer>, wanted: &str) -> (Vec<Peer>, usize) {
    let wanted = wanted.trim().to_lowercase();
    peers.retain(|Peer { name, cwd, title, room, .. }| {
        [name, cwd].into_iter().chain(title).chain(room).any(|text| text.to_lowercase().contains(&wanted))
    });
    peers.sort_by_key(|peer| peer.name != wanted);
    let more = peers.len().saturating_sub(MAX_LISTED);
    peers.truncate(MAX_LISTED);
    (peers, more)
}

/// Finds a peer by name or ref. One of ours that is running costs two reads, however many peers there are.
pub fn resolve(root: &Root, stale_after: Millis, address: &str, sender: &Ref) -> Result<Recipient, AddressError> {
    let directory = std::cell::LazyCell::new(|| Directory::read(root));
    // A name with this machine's own name after it is a local one.
    let address =
        address.split_once('@').filter(|(_, machine)| *machine == directory.machine).map_or(address, |(name, _)| name);
    let reference = Ref::parse(address).or_else(|| known::holder(root, address));
    if reference.as_ref() == Some(sender) {
        return Err(AddressError::Own(address.to_owned()));
    }
    let present = |reference| registry::fresh(root, reference, stale_after).or_else(|| resting::find(root, reference));
    if let Some(heartbeat) = reference.as_ref().and_then(present) {
        return Ok(heartbeat.into());
    }
    if let Some((route, name)) = directory.find(address) {
        return Ok(Recipient {
            name,
            reference: route.alias(),
            location: Location::Remote { route, carried: directory.is_carried() },
        });
    }
    let mut named = registry::live(root, stale_after);
    named.retain(|heartbeat| heartbeat.name == address && heartbeat.reference != *sender);
    let absent = reference.and_then(|reference| Known { root, reference: &reference }.identity());
    let address = text::line(address, 128);
    match (&named[..], absent) {
        ([only], _) => Ok(only.clone().into()),
        ([], Some(known)) => Ok(Recipient {
            name: known.alias.unwrap_or(known.name),
            reference: known.reference,
            location: Location::Absent,
        }),
        ([], None) => {
            let others = peers(root, stale_after).into_iter().filter(|peer| peer.reference != sender.as_str());
            Err(AddressError::Unknown { address, live: listing(others.map(|peer| peer.name)) })
        }
        _ => Err(AddressError::Ambiguous {
            address,
            refs: listing(named.iter().map(|heartbeat| heartbeat.reference.to_string())),
        }),
    }
}

fn listing(names: impl Iterator<Item = String>) -> String {
    let names: Vec<String> = names.collect();
    match names.split_at_checked(MAX_LISTED) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ if names.is_empty() => "none".to_owned(),
        _ => names.join(", "),
    }
}
