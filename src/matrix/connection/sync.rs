//! The sync loop. It asks for our rooms alone, and goes on for as long as a sign-in is possible.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;
use tokio::time::{Instant, sleep_until};

use super::stream::Subscription;
use super::{Connection, Link};
use crate::backoff::Backoff;
use crate::matrix::api::{ApiError, uncached_presence_filter};
use crate::matrix::event::Event;
use crate::matrix::room::{Membership, STATE_TYPES};
use crate::support::lock;

const POLL: Duration = Duration::from_secs(25);
/// While a reader is full, how soon we look whether it has room again.
const BACKLOG_POLL: Duration = Duration::from_secs(1);
/// A poll that is this late is taken for dead.
const POLL_GRACE: Duration = Duration::from_secs(10);
const FIRST_SYNC_TIMEOUT: Duration = Duration::from_secs(120);
/// Keeps a server that answers every poll at once with nothing from spinning us.
const EMPTY_POLL_FLOOR: Duration = Duration::from_millis(250);
const TIMELINE_LIMIT: usize = 50;
const MAX_BACKOFF_SECONDS: u64 = 30;

#[derive(Deserialize)]
struct Response {
    next_batch: String,
    #[serde(default)]
    rooms: Rooms,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Rooms {
    join: HashMap<String, Update>,
    leave: HashMap<String, Update>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Update {
    state: Events,
    pub timeline: Events,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Events {
    pub events: Vec<Box<RawValue>>,
    pub limited: bool,
}

impl Connection {
    pub async fn run(self: Arc<Self>) {
        tokio::join!(self.keep_syncing(), self.maintain_keys());
    }

    async fn keep_syncing(&self) {
        let mut retry_sealed = true;
        let mut changes = self.subscriptions.subscribe();
        let mut backoff = Backoff::up_to(MAX_BACKOFF_SECONDS);
        let mut since = None;
        let mut rooms = changes.borrow_and_update().clone();
        let mut filter = sync_filter(&rooms, false);
        loop {
            let started = Instant::now();
            let response = tokio::select! {
                response = self.poll(&rooms, &filter, since.as_deref(), retry_sealed), if !rooms.is_empty() => response,
                () = self.unlocked.notified() => {
                    retry_sealed = true;
                    continue;
                }
                _ = changes.changed() => {
                    // Only a sync from the start brings the new room's state.
                    (rooms, since) = (changes.borrow_and_update().clone(), None);
                    filter = sync_filter(&rooms, false);
                    continue;
                }
            };
            let read = match response {
                Ok(body) => self.read(&rooms, since.as_deref(), &body, &mut retry_sealed).await,
                Err(error) => Err(error),
            };
            match read {
                Ok(next) => {
                    *lock(&self.position) = Some(next.clone());
                    self.report(Link::Up);
                    backoff.reset();
                    if since.replace(next.clone()) == Some(next) {
                        sleep_until(started + EMPTY_POLL_FLOOR).await;
                    }
                }
                Err(error) => {
                    self.report(Link::Down(error.detail()));
                    if error.detail().is_final() {
                        return;
                    }
                    // The server may no longer know our token. The cursors make a new start lose nothing.
                    if error.is_refusal() {
                        since = None;
                    }
                    self.wait.begin(error.retry_after());
                    backoff.pause_at_least(error.retry_after()).await;
                }
            }
        }
    }

    pub fn report(&self, link: Link) {
        match (self.link.send_replace(link), link) {
            (before, Link::Down(detail)) if before != link => tracing::warn!("Matrix connection is down: {detail}"),
            (Link::Down(_), Link::Up) => tracing::info!("Matrix connection is up again"),
            _ => {}
        }
    }

    async fn poll(
        &self,
        rooms: &[Arc<Subscription>],
        filter: &str,
        since: Option<&str>,
        hurry: bool,
    ) -> Result<Vec<u8>, ApiError> {
        let wait = match self.link() {
            _ if hurry => Duration::ZERO,
            Link::Up if rooms.iter().any(|subscription| subscription.room.state().backlogged) => BACKLOG_POLL,
            Link::Up => POLL,
            _ => Duration::ZERO,
        };
        let (filter, timeout) = match since {
            Some(_) => (filter, wait + POLL_GRACE),
            None => (&*sync_filter(rooms, true), FIRST_SYNC_TIMEOUT),
        };
        let request = self.api.get(&["sync"]).query("filter", filter).query("since", since);
        request.query("timeout", &*wait.as_millis().to_string()).within(timeout).body().await
    }

    /// Reads every room up to the response's position, and gives that position.
    async fn read(
        &self,
        rooms: &[Arc<Subscription>],
        since: Option<&str>,
        body: &[u8],
        retry_sealed: &mut bool,
    ) -> Result<String, ApiError> {
        let mut response: Response = serde_json::from_slice(body).or(Err(ApiError::Malformed))?;
        let mut updates = Vec::new();
        for subscription in rooms {
            let id = &subscription.room.id;
            let joined = response.rooms.join.remove(id).map(|update| (Membership::Joined, update));
            let update = joined.or_else(|| Some((Membership::Removed, response.rooms.leave.remove(id)?)));
            updates.push(self.apply_state(subscription, update, since.is_none())?);
        }
        *retry_sealed |= since.is_none();
        // If this fails after it has stored keys, the repeated response will not announce them again.
        *retry_sealed |= self.receive_keys(rooms, body, since.is_none()).await.inspect_err(|_| *retry_sealed = true)?;
        for (subscription, update) in rooms.iter().zip(updates) {
            if *retry_sealed {
                self.retry_sealed(subscription).await?;
            }
            self.advance(subscription, since, &response.next_batch, update.timeline).await?;
        }
        *retry_sealed = false;
        Ok(response.next_batch)
    }

    fn apply_state(
        &self,
        subscription: &Subscription,
        update: Option<(Membership, Update)>,
        first: bool,
    ) -> Result<Update, ApiError> {
        let mut state = subscription.room.state();
        let Some((membership, update)) = update else {
            if first {
                state.membership = Membership::Outside;
            }
            return Ok(Update::default());
        };
        let was_encrypted = state.encryption.is_some();
        if first {
            state.roster = Default::default();
        }
        state.membership = membership;
        let changes = update.state.events.iter().chain(&update.timeline.events);
        changes
            .filter(|raw| raw.get().contains("\"state_key\""))
            .filter_map(|raw| Event::read(raw))
            .for_each(|event| state.apply(&event));
        if !was_encrypted && let Some(encryption) = &state.encryption {
            self.journal.write(|tables| tables.set(&subscription.encryption_key(), encryption))?;
        }
        Ok(update)
    }
}

/// Passes nothing but our rooms' messages and the state that we read. A `first` sync is for that state alone.
fn sync_filter(rooms: &[Arc<Subscription>], first: bool) -> String {
    let nothing = json!({"not_types": ["*"]});
    let ids: Vec<&str> = rooms.iter().map(|subscription| subscription.room.id.as_str()).collect();
    let (presence, limit) = if first { (uncached_presence_filter(), 1) } else { (nothing.clone(), TIMELINE_LIMIT) };
    let room = json!({
        "rooms": ids, "ephemeral": nothing, "account_data": nothing, "state": {"types": STATE_TYPES},
        "timeline": {"limit": limit},
    });
    json!({"presence": presence, "account_data": nothing, "room": room}).to_string()
}
