//! Serves one conversation for as long as it takes part: its heartbeat, its mail and its receipts.

mod answers;
mod inbound;
mod notices;

use std::fs::File;
use std::io;

use super::conversation::Conversation;
use super::files::{self, FORMAT};
use super::known::{Activity, Known};
use super::mailbox::Mailbox;
use super::message::{Message, Sender};
use super::receipt::{self, Fate};
use super::registry::Heartbeat;
use super::service::Crosstalk;
use crate::host::SessionFacts;
use crate::private;
use crate::support::{Millis, now};

/// A conversation's place in the registry. Dropping it, however the row ends, leaves its mail safe in `held/`.
struct Seat<'a> {
    crosstalk: &'a Crosstalk,
    conversation: &'a Conversation,
    me: Sender,
    mailbox: Mailbox,
    _lock: File,
}

enum Departure {
    /// Archived or deleted: its mail is refused and its name is freed.
    Closed,
    /// Cold, and quiet for longer than `recallDays`.
    Dormant,
}

pub async fn serve(crosstalk: &Crosstalk, conversation: &Conversation) {
    let Some(seat) = take_seat(crosstalk, conversation).await else { return };
    conversation.announce(seat.me.clone());
    let departure = tokio::select! {
        // Mail first, so that a heartbeat's write does not delay it.
        biased;
        departure = inbound::run(&seat) => departure,
        departure = notices::run(&seat) => departure,
        departure = seat.keep_beating() => departure,
    };
    if matches!(departure, Departure::Closed) {
        for name in seat.mailbox.unread() {
            if let Ok(message) = seat.mailbox.read(&name) {
                seat.issue(&message, Fate::Closed);
                seat.mailbox.quarantine(&name, super::mailbox::SET_ASIDE);
            }
        }
        seat.known().forget();
    }
}

/// Waits until the conversation has had a turn and no other process serves it. `None` if it never can take part.
async fn take_seat<'a>(crosstalk: &'a Crosstalk, conversation: &'a Conversation) -> Option<Seat<'a>> {
    let session_id = conversation.line.session_id();
    let mut warned = false;
    loop {
        let facts = crosstalk.sessions.inspect.call(session_id.to_owned()).await;
        let facts = facts.inspect_err(|error| tracing::warn!("crosstalk cannot read {session_id}: {error}")).ok()??;
        if facts.archived || facts.subagent {
            return None;
        }
        if facts.started {
            match Seat::take(crosstalk, conversation, facts) {
                Ok(Some(seat)) => return Some(seat),
                Err(error) if !std::mem::replace(&mut warned, true) => {
                    tracing::warn!("crosstalk cannot register {session_id}: {error}")
                }
                _ => {}
            }
        } else if !conversation.state().live {
            return None;
        }
        conversation.changed.notified().await;
    }
}

impl<'a> Seat<'a> {
    fn take(crosstalk: &'a Crosstalk, conversation: &'a Conversation, facts: SessionFacts) -> io::Result<Option<Self>> {
        let Crosstalk { root, config, .. } = crosstalk;
        let reference = &conversation.reference;
        let known = Known { root, reference };
        let Some(lock) = known.try_serve()? else { return Ok(None) };
        let cwd = config.cwd.clone().or(facts.cwd).unwrap_or_default();
        let name = known.name(&cwd, config)?;
        {
            let mut state = conversation.state();
            state.agent_turns.get_or_insert_with(|| known.activity().map_or(0, |activity| activity.agent_turns));
            state.last_activity = state.last_activity.max(facts.last_event_at.unwrap_or_default() as Millis);
            state.bare_prompt = facts.preset.as_deref() == Some("minimal");
        }
        let me = Sender {
            name,
            reference: reference.clone(),
            cwd,
            session_id: Some(facts.session_id),
            uid: private::uid(),
            script: false,
            remote: None,
        };
        let seat = Self { crosstalk, conversation, me, mailbox: Mailbox::of(root, reference), _lock: lock };
        seat.beat(true)?;
        Ok(Some(seat))
    }

    fn known(&self) -> Known<'_> {
        Known { root: &self.crosstalk.root, reference: &self.me.reference }
    }

    fn issue(&self, message: &Message, fate: Fate) {
        receipt::issue(&self.crosstalk.root, message, &self.me.name, fate);
    }

    fn activity(&self) -> Activity {
        let state = self.conversation.state();
        let (last_activity, agent_turns) = (state.last_activity, state.agent_turns.unwrap_or(0));
        Activity { parley: FORMAT, last_activity, agent_turns, hold_ms: self.crosstalk.config.hold }
    }

    async fn keep_beating(&self) -> Departure {
        let mut recorded = None;
        let mut failing = false;
        loop {
            let activity = self.activity();
            if recorded.as_ref() != Some(&activity) && self.known().record(&activity).is_ok() {
                recorded = Some(activity.clone());
            }
            self.conversation.changed.notified().await;
            let (archived, live) = {
                let state = self.conversation.state();
                (state.archived, state.live)
            };
            if archived {
                return Departure::Closed;
            }
            if !live && now() - activity.last_activity > self.crosstalk.config.recall {
                return Departure::Dormant;
            }
            let beaten = self.beat(false);
            if let (Err(error), false) = (&beaten, failing) {
                tracing::warn!("crosstalk cannot write the heartbeat of {}: {error}", self.me.name);
            }
            failing = beaten.is_err();
        }
    }

    fn beat(&self, first: bool) -> io::Result<()> {
        let Crosstalk { root, config, watcher, started_at, .. } = self.crosstalk;
        let heartbeat = Heartbeat {
            last_activity: Some(self.activity().last_activity),
            stale_after_ms: Some(config.stale_after),
            awaiting_approval: self.conversation.awaits_person(),
            ..Heartbeat::of(&self.me, self.conversation.presence(), *started_at)
        };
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

impl Drop for Seat<'_> {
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
