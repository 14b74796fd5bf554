//! A conversation's incoming mail. It is judged as it arrives, so that a sender hears at once even from a busy
//! peer, and handed over one turn at a time. The file is the stored copy: it goes only when the handoff is settled.

use std::collections::BTreeMap;
use std::sync::Mutex;

use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::label::{self, Style};
use super::registration::{Departure, Registration};
use super::{news, policy};
use crate::crosstalk::ask::{answers, ending, pending};
use crate::crosstalk::send::post::RECEIPT_WAIT;
use crate::crosstalk::send::receipts;
use crate::crosstalk::store::identity::MessageId;
use crate::crosstalk::store::mailbox::{CORRUPT, SET_ASIDE};
use crate::crosstalk::store::message::Message;
use crate::crosstalk::store::receipt::{Fate, Receipt};
use crate::dsh::handoff::{Delivery, Outcome};
use crate::dsh::work::Ledger;
use crate::files::ReadError;
use crate::support::{HOUR, Millis, is_older_than, lock, now};

/// Files that are judged before other conversations get their turn on the thread.
const BATCH: usize = 64;
/// Turns that scripts may open in any hour, unless `maxAgentTurns` is higher.
const SCRIPT_TURNS: u32 = 120;

/// What is remembered of an accepted file. Its text stays on disk.
struct Accepted {
    sent_at: Millis,
    /// Its sender has been told that it is held.
    held: bool,
    from_script: bool,
    /// A person asked for it, so it and all before it pass the loop guard.
    human: bool,
}

struct Inbound<'a> {
    registration: &'a Registration<'a>,
    /// By file name, which is the order of delivery.
    queue: Mutex<BTreeMap<String, Accepted>>,
    admitted: Notify,
    /// Answers that a call has taken, by file name, each with that call's ID.
    taken: Mutex<BTreeMap<String, String>>,
    answered: Notify,
}

pub async fn run(registration: &Registration<'_>) -> Departure {
    let inbound = Inbound {
        registration,
        queue: Mutex::default(),
        admitted: Notify::new(),
        taken: Mutex::default(),
        answered: Notify::new(),
    };
    tokio::select! {
        biased;
        departure = inbound.admit() => departure,
        departure = inbound.deliver() => departure,
        departure = inbound.settle_answers() => departure,
    }
}

impl Inbound<'_> {
    async fn admit(&self) -> Departure {
        loop {
            self.registration.conversation.mail.notified().await;
            let mut fresh = self.registration.mailbox.unread();
            fresh.retain(|name| !lock(&self.queue).contains_key(name) && !lock(&self.taken).contains_key(name));
            for (count, name) in fresh.into_iter().enumerate() {
                match self.read(&name) {
                    Ok(Some(message)) => self.judge(name, &message),
                    Ok(None) => {}
                    // Later mail must not overtake a file that may be readable in a moment.
                    Err(_) => {
                        sleep(self.registration.crosstalk.config.poll).await;
                        self.registration.conversation.mail.notify_one();
                        break;
                    }
                }
                if count % BATCH == BATCH - 1 {
                    tokio::task::yield_now().await;
                }
            }
            self.admitted.notify_one();
        }
    }

    /// `None` if the file is gone or is no message, in which case it is quarantined.
    fn read(&self, name: &str) -> std::io::Result<Option<Message>> {
        match self.registration.mailbox.read(name) {
            Ok(message) => Ok(Some(message)),
            Err(ReadError::Missing) => Ok(None),
            Err(ReadError::Io(error)) if error.kind() != std::io::ErrorKind::PermissionDenied => Err(error),
            Err(why) => {
                tracing::warn!("crosstalk quarantined {name} for {}: {why}", self.registration.me.name);
                self.registration.mailbox.quarantine(name, CORRUPT);
                Ok(None)
            }
        }
    }

    fn judge(&self, name: String, message: &Message) {
        let Registration { crosstalk, conversation, mailbox, me, .. } = self.registration;
        let waited_in_held = || !mailbox.inbox.join(&name).exists();
        let expired =
            (is_older_than(message.sent_at, crosstalk.config.hold) && waited_in_held()).then_some(Fate::Expired);
        let ends_our_wait = message.is_final() && conversation.listeners.call_awaiting(message).is_some();
        let deadlock = (!ends_our_wait && conversation.listeners.would_deadlock(message)).then_some(Fate::Deadlock);
        // Only the peer that we wrote to knows the ID of that message.
        let is_answer = |id: &MessageId| {
            let was_sent = |ledger: &mut Ledger| ledger.pieces.iter().any(|work| work.name == id.to_string());
            crosstalk.dsh.ledger(conversation.handoff.session_id().as_str(), was_sent)
        };
        let allowlist = crosstalk.config.allowlist.as_ref().filter(|_| {
            conversation.listeners.call_awaiting(message).is_none() && !message.reply_to.as_ref().is_some_and(is_answer)
        });
        if let Some(fate) = policy::refusal(message, allowlist, me.uid).or(expired).or(deadlock) {
            self.registration.issue(message, fate);
            return mailbox.remove(&name);
        }
        if message.human {
            conversation.state().agent_turns = Some(0);
        }
        if let Some(call_id) =
            message.taken_by.clone().or_else(|| answers::hand_to_call(self.registration, &name, message))
        {
            lock(&self.taken).insert(name, call_id);
            return self.answered.notify_one();
        }
        let mut queue = lock(&self.queue);
        let mut accepted =
            Accepted { sent_at: message.sent_at, held: false, from_script: message.from.script, human: message.human };
        if self.must_wait(&accepted) {
            self.hold(&name, message, &mut accepted, Fate::LoopGuard);
        } else if conversation.handoff.is_busy()
            && now().saturating_sub(message.sent_at) < RECEIPT_WAIT.as_millis() as Millis
        {
            self.registration.issue(message, Fate::Busy);
        }
        queue.insert(name, accepted);
    }

    async fn settle_answers(&self) -> Departure {
        loop {
            let next = lock(&self.taken).first_key_value().map(|(name, call_id)| (name.clone(), call_id.clone()));
            let Some((name, call_id)) = next else {
                self.answered.notified().await;
                continue;
            };
            if !answers::settle(self.registration, &name, &call_id).await {
                lock(&self.queue)
                    .insert(name.clone(), Accepted { sent_at: now(), held: false, from_script: false, human: false });
                self.admitted.notify_one();
            }
            lock(&self.taken).remove(&name);
        }
    }

    /// Peers are limited by the loop guard. Scripts run with no person near, so they are limited by rate.
    fn must_wait(&self, mail: &Accepted) -> bool {
        let (mut state, limit) =
            (self.registration.conversation.state(), self.registration.crosstalk.config.max_agent_turns);
        if !mail.from_script {
            return state.agent_turns >= Some(limit);
        }
        while state.script_turns.pop_front_if(|time| is_older_than(*time, HOUR)).is_some() {}
        state.script_turns.len() >= SCRIPT_TURNS.max(limit) as usize
    }

    fn next(&self) -> Option<String> {
        let queue = lock(&self.queue);
        let is_released = std::cell::LazyCell::new(|| queue.values().any(|mail| mail.human));
        queue
            .iter()
            .find(|(_, mail)| !self.must_wait(mail) || (!mail.from_script && *is_released))
            .map(|(name, _)| name.clone())
    }

    fn hold(&self, name: &str, message: &Message, accepted: &mut Accepted, fate: Fate) {
        accepted.held = true;
        self.registration.mailbox.hold(name);
        self.registration.issue(message, fate);
        if fate == Fate::LoopGuard {
            news::report_hold(self.registration, message);
        }
    }

    /// Holds all that waits until something changes, and expires what has waited too long.
    async fn stall(&self, fate: Fate) {
        let config = &self.registration.crosstalk.config;
        lock(&self.queue).retain(|name, accepted| {
            let expired = accepted.held && is_older_than(accepted.sent_at, config.hold);
            if (expired || !accepted.held)
                && let Ok(Some(message)) = self.read(name)
            {
                if expired {
                    self.registration.issue(&message, Fate::Expired);
                    self.registration.mailbox.remove(name);
                } else {
                    self.hold(name, &message, accepted, fate);
                }
            }
            !expired
        });
        let _ = timeout(config.heartbeat, self.admitted.notified()).await;
    }

    async fn deliver(&self) -> Departure {
        let Registration { crosstalk, conversation, .. } = self.registration;
        let mut failed_wakes = 0;
        loop {
            while lock(&self.queue).is_empty() {
                self.admitted.notified().await;
            }
            conversation.handoff.free().await;
            if self.next().is_none() {
                self.stall(Fate::LoopGuard).await;
                continue;
            }
            let live = conversation.handoff.is_live();
            let session_id = || conversation.handoff.session_id().to_string();
            if !live && crosstalk.host.wake.call(session_id()).await.is_err() {
                failed_wakes += 1;
                match crosstalk.sessions.inspect.call(session_id()).await {
                    Ok(None) => return Departure::Closed,
                    _ if failed_wakes < crosstalk.config.max_inbox_attempts => sleep(crosstalk.config.poll).await,
                    _ => self.stall(Fate::Asleep).await,
                }
                continue;
            }
            failed_wakes = 0;
            if conversation.state().bare_prompt.is_none()
                && let Ok(Some(facts)) = crosstalk.sessions.inspect.call(session_id()).await
            {
                conversation.state().note_preset(&facts);
            }
            let repeat_warning = conversation.state().bare_prompt.unwrap_or(true);
            let Some(name) = self.next() else { continue };
            match self.read(&name) {
                Ok(Some(message)) => {
                    if self.hand_over(&name, &message, repeat_warning).await == Outcome::Gone {
                        return Departure::Closed;
                    }
                }
                Ok(None) => {}
                Err(_) => {
                    sleep(crosstalk.config.poll).await;
                    continue;
                }
            }
            lock(&self.queue).remove(&name);
        }
    }

    async fn hand_over(&self, name: &str, message: &Message, repeat_warning: bool) -> Outcome {
        let Registration { crosstalk, conversation, mailbox, .. } = self.registration;
        let parcel = label::parcel(message, Style { notify_user: crosstalk.config.notify_user, repeat_warning });
        let Delivery { outcome, ended } =
            conversation.handoff.deliver(&parcel, pending::origin_of(message), message.asker.clone()).await;
        match outcome {
            Outcome::Entered => {
                match message.from.script {
                    true => conversation.state().script_turns.push_back(now()),
                    false if message.human => conversation.state().agent_turns = Some(1),
                    false => *conversation.state().agent_turns.get_or_insert(0) += 1,
                }
                conversation.changed.notify_one();
                self.registration.issue(message, Fate::Delivered);
                mailbox.remove(name);
                if message.waiting.is_none() && message.asker.is_none() {
                    return outcome;
                }
                let turn = tokio::select! {
                    biased;
                    turn = ended => turn.ok(),
                    () = news::report_waits(self.registration, message) => None,
                };
                if message.waiting.is_some()
                    && pending::is_unanswered(turn.as_ref().and_then(|turn| turn.origin.as_ref()))
                {
                    let me = self.registration.sender();
                    let receipt = receipts::new(&message.id, me.shown(), Fate::Unanswered);
                    let ending = turn.map(|turn| Box::new(ending::of(&turn, me, message)));
                    receipts::answer(&crosstalk.root, message, Receipt { ending, ..receipt });
                }
            }
            Outcome::Removed | Outcome::Retracted => {
                self.registration.issue(message, Fate::Removed);
                mailbox.remove(name);
            }
            Outcome::Refused => {
                self.registration.issue(message, Fate::HostRefused);
                mailbox.quarantine(name, SET_ASIDE);
            }
            Outcome::Gone => {}
        }
        outcome
    }
}
