//! The row's life: which conversations it serves, and the timers that they share.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::{MissedTickBehavior, interval};

use super::peers::known::{Activity, Known};
use super::peers::resting::MAX_AWAKE;
use super::peers::sweep;
use super::receive::serve::serve;
use super::service::Crosstalk;
use super::store::identity::Ref;
use crate::backoff::Backoff;
use crate::files::FORMAT;
use crate::support::{Millis, lock, now, survive};

const LEFTOVER_SWEEP: Duration = Duration::from_secs(3600);

impl Crosstalk {
    pub async fn run(self: Arc<Self>) {
        let mut backoff = Backoff::up_to(300);
        while let Err(error) = self.root.create() {
            tracing::warn!("crosstalk cannot use its homeDir {}: {error}", self.config.root.display());
            backoff.pause().await;
        }
        tokio::join!(
            async {
                self.learn_profile().await;
                self.recall().await;
            },
            self.receive_arrivals(),
            every(self.config.poll, || self.poll()),
            every(self.config.heartbeat, || self.beat()),
            every(self.config.heartbeat, || sweep::stale(&self.root, &self.config)),
            every(LEFTOVER_SWEEP, || sweep::leftovers(&self.root)),
        );
    }

    fn beat(&self) {
        let mut conversations: Vec<_> = lock(&self.conversations).values().cloned().collect();
        conversations.sort_by_cached_key(|conversation| Reverse(conversation.state().last_activity));
        for (rank, conversation) in conversations.iter().enumerate() {
            conversation.state().may_rest = rank >= MAX_AWAKE && self.lets_rest();
            conversation.changed.notify_one();
        }
        if self.lets_rest() {
            self.resting.beat(&self.config);
        }
    }

    fn poll(&self) {
        self.watcher.poll();
        if self.lets_rest() && self.root.resting().exists() {
            let addressed = Ref::all_in(&self.root.all_held()).chain(Ref::all_in(&self.root.all_receipts()));
            addressed.filter(|it| self.resting.has(it) && self.has_post(it)).for_each(|it| self.end_rest(&it));
        }
    }

    async fn learn_profile(&self) {
        self.transient.store(!self.host.has_workspaces.call(()).await.unwrap_or(true), Ordering::Relaxed);
    }

    async fn receive_arrivals(self: &Arc<Self>) {
        loop {
            for conversation in std::mem::take(&mut *lock(&self.arrivals)) {
                let crosstalk = self.clone();
                tokio::spawn(async move {
                    let session_id = conversation.handoff.session_id().as_str();
                    let rests = survive(serve(&crosstalk, &conversation)).await.unwrap_or_else(|| {
                        tracing::warn!("crosstalk stopped serving {session_id} on an internal error");
                        false
                    });
                    lock(&crosstalk.conversations).remove(session_id);
                    match rests {
                        false => conversation.retire(),
                        // A turn may have begun at that very moment.
                        true if conversation.handoff.is_busy() => drop(crosstalk.conversation(session_id)),
                        true => {}
                    }
                });
            }
            self.arrived.notified().await;
        }
    }

    /// Lists the workspaces' recent conversations as `ready`, newest first so that it gets a configured name.
    async fn recall(&self) {
        if self.config.recall == 0 {
            return;
        }
        let ids = self.host.list_sessions.call(()).await;
        let Ok(ids) = ids.inspect_err(|error| tracing::warn!("crosstalk cannot list conversations: {error}")) else {
            return;
        };
        let mut recent = Vec::new();
        for id in ids {
            recent.extend(
                self.last_activity(&id).await.filter(|time| now() - time <= self.config.recall).map(|time| (time, id)),
            );
        }
        recent.sort_unstable();
        let mut resting: HashSet<_> = self.resting.refs().filter(|_| self.lets_rest()).collect();
        for (rank, (_, id)) in recent.iter().rev().enumerate() {
            let may_rest = rank >= MAX_AWAKE && self.lets_rest();
            if resting.remove(&Ref::of(id)) && may_rest {
                continue;
            }
            let conversation = self.conversation(id);
            let _ = tokio::time::timeout(Duration::from_secs(1), conversation.address()).await;
            if may_rest {
                conversation.state().may_rest = true;
                conversation.changed.notify_one();
            }
        }
        for gone in resting {
            self.resting.remove(&gone);
        }
        self.beat();
    }

    /// Asking DSH can be slow, so its answer is kept: an old conversation costs one small read at each start.
    async fn last_activity(&self, session_id: &str) -> Option<Millis> {
        let known = Known { root: &self.root, reference: &Ref::of(session_id) };
        if let Some(activity) = known.activity() {
            return Some(activity.last_activity);
        }
        let facts = self.sessions.summarize.call(session_id.into()).await.ok()??;
        let last_activity = facts.last_event_at.filter(|_| facts.is_eligible())? as Millis;
        if known.activity().is_none() {
            let _ = known.record(&Activity {
                parley: FORMAT,
                last_activity,
                agent_turns: 0,
                hold_ms: self.config.hold,
                transient: false,
            });
        }
        Some(last_activity)
    }
}

async fn every(period: Duration, job: impl Fn()) {
    let mut ticks = interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        job();
    }
}
