//! The sync loop. It goes on for as long as a sign-in is possible.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::filter::Scope;
use crate::backoff::Backoff;
use crate::matrix::client::{Client, Link};
use crate::matrix::error::MatrixError;
use crate::matrix::http::request::Request;
use crate::support::{Millis, is_older_than, now};

const POLL: Duration = Duration::from_secs(25);
/// A poll that is this late is taken for dead.
const POLL_GRACE: Duration = Duration::from_secs(10);
const FIRST_SYNC_TIMEOUT: Duration = Duration::from_secs(120);
/// Keeps a server that answers every poll at once with nothing from spinning us.
const EMPTY_POLL_FLOOR: Duration = Duration::from_millis(250);
/// As after a laptop's sleep, which fails only one request.
const OUTAGE: Millis = 60_000;
const MAX_BACKOFF_SECONDS: u64 = 30;

impl Client {
    pub async fn run(&self) {
        self.link.send_replace(Link::Starting);
        tokio::join!(self.keep_syncing(), self.maintain_keys());
    }

    async fn keep_syncing(&self) {
        let mut scopes = self.scope.subscribe();
        let mut backoff = Backoff::up_to(MAX_BACKOFF_SECONDS);
        let (mut since, mut failures, mut synced_at) = (None, 0, now());
        let mut scope = scopes.borrow_and_update().clone();
        let mut next_sync = self.sync_request(&scope, false);
        loop {
            let request = if since.is_some() { next_sync.clone() } else { self.sync_request(&scope, true) };
            let started = Instant::now();
            let response = tokio::select! {
                response = self.poll(request, since.as_deref()), if scope != Scope::default() => response,
                _ = scopes.changed() => {
                    // Only a sync from the start brings the new rooms' state.
                    (scope, since) = (scopes.borrow_and_update().clone(), None);
                    next_sync = self.sync_request(&scope, false);
                    continue;
                }
            };
            let applied = match response {
                Ok(body) => self.apply(&scope, &body, since.is_none()).await,
                Err(error) => Err(error),
            };
            match applied {
                Ok(next) => {
                    self.report(Link::Up);
                    backoff.reset();
                    (failures, synced_at) = (0, now());
                    if since.replace(next.clone()) == Some(next) {
                        sleep_until(started + EMPTY_POLL_FLOOR).await;
                    }
                }
                Err(error) => {
                    self.wait.begin(error.retry_after());
                    self.report(Link::Down(error.clone()));
                    if error.is_rejection() {
                        return;
                    }
                    // The server may no longer know our position, and after an outage it may have been restored from a backup,
                    // which it does not say. The rooms' cursors make a new start lose nothing.
                    failures += u32::from(!matches!(error, MatrixError::RateLimited(_)));
                    if error.is_refusal() || failures > 1 || is_older_than(synced_at, OUTAGE) {
                        since = None;
                    }
                    backoff.pause_at_least(error.retry_after()).await;
                }
            }
        }
    }

    fn report(&self, link: Link) {
        self.link.send_if_modified(|before| {
            match (&*before, &link) {
                (Link::Up, Link::Up) => return false,
                (Link::Down(before), Link::Down(error))
                    if std::mem::discriminant(before) == std::mem::discriminant(error) => {}
                (_, Link::Down(error)) => tracing::warn!("Matrix connection is down: {error}"),
                (Link::Down(_), Link::Up) => tracing::info!("Matrix connection is up again"),
                _ => {}
            }
            *before = link;
            true
        });
    }

    fn sync_request(&self, scope: &Scope, first: bool) -> Request<'_> {
        self.api.get(&["sync"]).query("filter", &*scope.filter(first))
    }

    async fn poll(&self, request: Request<'_>, since: Option<&str>) -> Result<Vec<u8>, MatrixError> {
        let wait = if since.is_some() && self.link().is_up() { POLL } else { Duration::ZERO };
        let timeout = if since.is_some() { wait + POLL_GRACE } else { FIRST_SYNC_TIMEOUT };
        request.query("since", since).query("timeout", &*wait.as_millis().to_string()).within(timeout).body().await
    }
}
