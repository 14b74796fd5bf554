//! From the spool to the room. Whatever waits goes in one event, so a server's rate limit makes batches, not a backlog.

use std::fs;
use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::gateway::{EVENT_TYPE, Gateway, Wire};
use super::reporter::Reporter;
use crate::backoff::Backoff;
use crate::bridge::error::BridgeError;
use crate::bridge::outbox::queue::Draft;
use crate::bridge::outbox::retry::{SendError, Sent};
use crate::bridge::status::codes::Detail;
use crate::crosstalk::peers::registry::{self, Peer};
use crate::crosstalk::peers::sweep;
use crate::crosstalk::store::spool::{self, Cargo, Item};
use crate::files::{self, FORMAT};
use crate::support::{fits_within, lock, now};

const MAX_PEER_BYTES: usize = 14_000;
const MAX_ITEM_BYTES: usize = spool::MAX_MESSAGE_BYTES + 2000;
const PATIENCE: Duration = Duration::from_secs(60);
/// How soon an obstacle is looked at again.
const RECHECK: Duration = Duration::from_millis(250);

impl Gateway {
    /// Returns only when the crosstalk directory fails.
    pub(super) async fn run(&self, reporter: &Reporter<'_>) -> BridgeError {
        let mut backoff = Backoff::up_to(30);
        let mut published: Option<Instant> = None;
        // The first sync and the device's signature take a moment, and are no fault until they have had it.
        let started = Instant::now();
        loop {
            let obstacle = self.obstacle();
            let machines = lock(&self.directory).machines.keys().cloned().collect();
            let contested = lock(&self.contested).then_some(Detail::MachineNameTaken);
            reporter.report(obstacle.or(contested), machines, started.elapsed() > self.config.heartbeat);
            let lease_is_wrong = lock(&self.directory).is_carried() != obstacle.is_none();
            if lease_is_wrong || published.is_none_or(|published| published.elapsed() >= self.config.heartbeat) {
                if let Err(error) = self.expire_and_publish(obstacle.is_none()) {
                    return error;
                }
                published = Some(Instant::now());
            }
            let pause = match obstacle {
                Some(_) => RECHECK,
                None => match self.send_next().await {
                    Ok(true) => continue,
                    Ok(false) => {
                        backoff.reset();
                        self.config.heartbeat
                    }
                    Err(error) => {
                        tracing::warn!("remote mail was not sent, and waits: {error}");
                        backoff.pause().await;
                        continue;
                    }
                },
            };
            let _ = timeout(pause, self.wake.notified()).await;
        }
    }

    fn expire_and_publish(&self, connected: bool) -> Result<(), BridgeError> {
        sweep::expire_spooled(&self.root, &self.root.spool(), self.config.remote_hold());
        // Only now do we know that no receipt waits on the homeserver.
        if connected {
            sweep::expire_spooled(&self.root, &self.root.sent(), self.config.remote_hold());
        }
        self.publish(|directory| directory.carried_until = if connected { now() + self.config.stale_after } else { 0 })
    }

    /// Sends one event if there is anything to say, and tells whether there was.
    async fn send_next(&self) -> Result<bool, SendError> {
        let (items, peers) = (self.next_items(), self.local_peers());
        if items.is_empty() && !lock(&self.announcer).is_due(&peers, now()) {
            return Ok(false);
        }
        lock(&self.announcer).tell(&peers, items.is_empty(), now());
        let (machine, hello) = (self.remote.machine.clone(), lock(&self.directory).machines.is_empty());
        let wire =
            Wire { parley: FORMAT, machine, sent_at: now(), hold_ms: self.config.remote_hold(), hello, peers, items };
        let sent = self
            .outbox
            .send(Draft { kind: EVENT_TYPE, content: json!(wire), chat: None }, PATIENCE, &CancellationToken::new())
            .await;
        if !matches!(sent, Ok(Sent::Done { .. })) {
            lock(&self.announcer).owe();
            return Err(sent.err().unwrap_or(SendError::Behind));
        }
        for item in &wire.items {
            let name = item.file_name();
            // Mail is kept until its machine answers, so that its sender can be told if that never happens.
            let _ = match item.cargo {
                Cargo::Mail { .. } => fs::rename(self.root.spool().join(&name), self.root.sent().join(&name)),
                Cargo::Receipt(_) => fs::remove_file(self.root.spool().join(name)),
            };
        }
        Ok(true)
    }

    /// The oldest items that fit one event.
    fn next_items(&self) -> Vec<Item> {
        let spool = self.root.spool();
        let items = files::in_order(|| files::json_names(&spool)).into_iter().filter_map(|name| {
            let item = spool::read(&spool.join(&name))?;
            let size = json!(item).to_string().len() + 1;
            // No sender of ours writes such a file, and it could never be cleared.
            if size > MAX_ITEM_BYTES || name != item.file_name() {
                spool::quarantine(&spool.join(name));
                return None;
            }
            Some((item, size))
        });
        let mut fits = fits_within(MAX_ITEM_BYTES);
        items.take_while(|(_, size)| fits(*size)).map(|(item, _)| item).collect()
    }

    /// The most recently active conversations that fit, by name. The original plugin's could not answer, and are left out.
    fn local_peers(&self) -> Vec<Peer> {
        let live = registry::live(&self.root, self.config.stale_after);
        let ours = live.iter().filter(|heartbeat| heartbeat.parley.is_some()).map(registry::Heartbeat::peer);
        let mut peers: Vec<Peer> = ours.map(super::presence::abridged).collect();
        peers.sort_by_key(|peer| std::cmp::Reverse(peer.last_activity));
        let mut fits = fits_within(MAX_PEER_BYTES);
        peers.retain(|peer| fits(json!(peer).to_string().len() + 1));
        peers.sort_by(|a, b| a.name.cmp(&b.name));
        peers
    }
}
