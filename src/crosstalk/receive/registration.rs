//! Being present: a conversation's lock, name, heartbeat and watched directories.

use std::fs::File;
use std::io;
use std::sync::atomic::Ordering;

use crate::crosstalk::conversation::Conversation;
use crate::crosstalk::peers::known::{Activity, Known};
use crate::crosstalk::peers::registry::Heartbeat;
use crate::crosstalk::peers::resting::Entry;
use crate::crosstalk::send::receipts;
use crate::crosstalk::service::Crosstalk;
use crate::crosstalk::store::mailbox::Mailbox;
use crate::crosstalk::store::message::{Message, Sender};
use crate::crosstalk::store::receipt::Fate;
use crate::dsh::host::SessionFacts;
use crate::files::{self, FORMAT};
use crate::private;
use crate::support::{Millis, now};

pub enum Departure {
    /// Archived or deleted: its mail is refused and its name is freed.
    Closed,
    /// Cold, and quiet for longer than `recallDays`.
    Dormant,
    Resting,
}

/// A conversation's place in the registry. Dropping it, however the row ends, leaves its mail safe in `held/`.
pub struct Registration<'a> {
    pub crosstalk: &'a Crosstalk,
    pub conversation: &'a Conversation,
    /// As it was at the start. A person may have renamed it since.
    pub me: Sender,
    pub mailbox: Mailbox,
    _lock: File,
}

impl<'a> Registration<'a> {
    pub fn take(
        crosstalk: &'a Crosstalk,
        conversation: &'a Conversation,
        facts: SessionFacts,
    ) -> io::Result<Option<Self>> {
        let Crosstalk { root, config, .. } = crosstalk;
        let reference = &conversation.reference;
        let known = Known { root, reference };
        let Some(lock) = known.try_serve()? else { return Ok(None) };
        let cwd = config.cwd.clone().or(facts.cwd.clone()).unwrap_or_default();
        let name = known.name(&cwd, config)?;
        {
            let mut state = conversation.state();
            state.agent_turns.get_or_insert_with(|| known.activity().map_or(0, |activity| activity.agent_turns));
            // One that was named before its first turn has no time in its log.
            let last = facts.last_event_at.map(|time| time as Millis).or_else(|| Some(known.activity()?.last_activity));
            state.last_activity = state.last_activity.max(last.unwrap_or_default());
            if conversation.handoff.is_live() && facts.preset.is_some() {
                state.note_preset(&facts);
            }
        }
        crosstalk.dsh.note_title(&facts.session_id, facts.title.as_deref());
        let alias = known.identity().and_then(|identity| identity.alias);
        let me = Sender { alias, session_id: Some(facts.session_id), ..Sender::local(name, reference.clone(), cwd) };
        let registration = Self { crosstalk, conversation, me, mailbox: Mailbox::of(root, reference), _lock: lock };
        registration.beat(true)?;
        crosstalk.resting.remove(reference);
        Ok(Some(registration))
    }

    pub fn known(&self) -> Known<'_> {
        Known { root: &self.crosstalk.root, reference: &self.me.reference }
    }

    pub fn sender(&self) -> Sender {
        self.conversation.sender().unwrap_or_else(|| self.me.clone())
    }

    pub fn issue(&self, message: &Message, fate: Fate) {
        receipts::issue(&self.crosstalk.root, message, self.sender().shown(), fate);
    }

    fn activity(&self) -> Activity {
        let state = self.conversation.state();
        let (last_activity, agent_turns) = (state.last_activity, state.agent_turns.unwrap_or(0));
        let transient = self.crosstalk.transient.load(Ordering::Relaxed);
        Activity { parley: FORMAT, last_activity, agent_turns, hold_ms: self.crosstalk.config.hold, transient }
    }

    pub(super) async fn keep_beating(&self) -> Departure {
        let mut recorded = None;
        let mut failing = false;
        loop {
            let activity = self.activity();
            if recorded.as_ref() != Some(&activity) && self.known().record(&activity).is_ok() {
                recorded = Some(activity.clone());
            }
            self.conversation.changed.notified().await;
            let (archived, live) = (self.conversation.state().archived, self.conversation.handoff.is_live());
            if archived {
                return Departure::Closed;
            }
            if !live && now() - activity.last_activity > self.crosstalk.config.recall {
                return Departure::Dormant;
            }
            if self.begins_rest() {
                return Departure::Resting;
            }
            let beaten = self.beat(false);
            if let (Err(error), false) = (&beaten, failing) {
                tracing::warn!("crosstalk cannot write the heartbeat of {}: {error}", self.me.name);
            }
            failing = beaten.is_err();
        }
    }

    /// One that a person has named stays in the registry, which is all that other machines are told of.
    fn begins_rest(&self) -> bool {
        let Self { crosstalk, conversation, .. } = self;
        let may_rest =
            conversation.state().may_rest && !conversation.handoff.is_busy() && self.sender().alias.is_none();
        let entry = || Entry { session_id: conversation.handoff.session_id().to_string(), heartbeat: self.heartbeat() };
        let rests = may_rest && !crosstalk.has_post(&self.me.reference) && crosstalk.resting.put(&entry()).is_ok();
        if rests {
            crosstalk.resting.beat(&crosstalk.config);
        }
        rests
    }

    fn heartbeat(&self) -> Heartbeat {
        let Crosstalk { config, started_at, dsh, .. } = self.crosstalk;
        let session_id = self.conversation.handoff.session_id().as_str();
        Heartbeat {
            last_activity: Some(self.activity().last_activity),
            stale_after_ms: Some(config.stale_after),
            awaiting_approval: self.conversation.awaits_person(),
            title: dsh.title(session_id),
            room: dsh.observers().iter().find_map(|row| row.room_of(session_id)),
            allowlist_is_off: config.allowlist_is_off,
            ..Heartbeat::of(&self.sender(), self.conversation.presence(), *started_at)
        }
    }

    fn beat(&self, first: bool) -> io::Result<()> {
        let (Crosstalk { root, watcher, .. }, heartbeat) = (self.crosstalk, self.heartbeat());
        // The heartbeat comes first, because a sweep removes an inbox that has none.
        files::within(&root.registry(), || files::refresh(&root.heartbeat(&self.me.reference), &heartbeat))?;
        // A peer sweeps these away while this process is paused.
        if first || !self.mailbox.inbox.exists() {
            let Conversation { mail, receipts, .. } = self.conversation;
            for (directory, wake) in [(&self.mailbox.inbox, mail), (&root.receipts(&self.me.reference), receipts)] {
                private::directory(directory)?;
                watcher.watch(directory, wake);
                wake.notify_one();
            }
            watcher.poll_only(&self.mailbox.held, mail);
        }
        Ok(())
    }
}

impl Drop for Registration<'_> {
    fn drop(&mut self) {
        let Crosstalk { root, watcher, .. } = self.crosstalk;
        let receipts = root.receipts(&self.me.reference);
        [&self.mailbox.inbox, &self.mailbox.held, &receipts]
            .into_iter()
            .for_each(|directory| watcher.forget(directory));
        if self.known().identity().is_some() {
            let _ = self.known().record(&self.activity());
        }
        // Closed before the heartbeat goes, or the original plugin's sweep could destroy what is in it.
        self.mailbox.close();
        let _ = std::fs::remove_file(root.heartbeat(&self.me.reference));
        let _ = std::fs::remove_dir(receipts);
    }
}
