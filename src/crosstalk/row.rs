//! The row's life: which conversations it serves, and the timers that they share.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::{MissedTickBehavior, interval};

use super::peers::known::{Activity, Known};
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
        let beat = || {
            let conversations: Vec<_> = lock(&self.conversations).values().cloned().collect();
            conversations.iter().for_each(|conversation| conversation.changed.notify_one());
        };
        tokio::join!(
            self.recall(),
            self.learn_profile(),
            self.receive_arrivals(),
            every(self.config.poll, || self.watcher.poll()),
            every(self.config.heartbeat, beat),
            every(self.config.heartbeat, || sweep::stale(&self.root, &self.config)),
            every(LEFTOVER_SWEEP, || sweep::leftovers(&self.root)),
        );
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
                    if survive(serve(&crosstalk, &conversation)).await.is_none() {
                        tracing::warn!("crosstalk stopped serving {session_id} on an internal error");
                    }
                    lock(&crosstalk.conversations).remove(session_id);
                    conversation.retire();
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
        let mut recent = Vec::new();
        for id in
            ids.inspect_err(|error| tracing::warn!("crosstalk cannot list conversations: {error}")).unwrap_or_default()
        {
            recent.extend(
                self.last_activity(&id).await.filter(|time| now() - time <= self.config.recall).map(|time| (time, id)),
            );
        }
        recent.sort_unstable();
        for (_, id) in recent.iter().rev() {
            let conversation = self.conversation(id);
            let _ = tokio::time::timeout(Duration::from_secs(1), conversation.address()).await;
        }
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
