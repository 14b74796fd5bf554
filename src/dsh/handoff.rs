//! The one path by which either row gives a message to a conversation.
//!
//! DSH's queue survives neither a crash nor a clean shutdown. So the caller stores a [`Parcel`] before it calls
//! [`Handoff::deliver`], and forgets it only when that returns. A parcel's ID is its message ID in DSH's log, which
//! is how a restart learns whether it entered.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, oneshot, watch};
use tokio::time::{sleep, timeout};

use super::blocks;
use super::host::{Call, Entry, MessageRef, Offer, Place, SessionHost, Source, Whereabouts};
use super::origin::Origin;
use super::tracker::{Expected, Tracker};
use super::turn::{ID_ENDINGS, Turn};
use super::work::ID_PREFIX;
use crate::backoff::Backoff;
use crate::ids::SessionId;
use crate::rights::{Asker, Rights};
use crate::support::random_hex;

const MAX_REFUSALS: u32 = 3;
/// Long enough that a host which is shutting down stops us before it has "refused" three times.
const PAUSE_PER_REFUSAL: Duration = Duration::from_secs(2);
/// A cancel or shutdown empties the queue just as a user's removal does, but an interruption follows it.
pub(super) const REMOVAL_GRACE: Duration = Duration::from_secs(1);
/// Looks again even if DSH reports nothing.
const RECHECK: Duration = Duration::from_secs(30);

pub fn new_id(rights: Rights) -> String {
    message_id(&random_hex(32), rights)
}

pub fn message_id(key: &str, rights: Rights) -> String {
    let ending = ID_ENDINGS.into_iter().find(|(marked, _)| *marked == rights).map_or("", |(_, ending)| ending);
    format!("{ID_PREFIX}{key}{ending}")
}

#[derive(Clone, Debug)]
pub struct Parcel {
    pub id: String,
    pub text: String,
    pub source: Source,
    /// DSH is to load these with it. No name in `text` does that.
    pub skills: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// It is in the conversation's flushed log.
    Entered,
    /// The user took it out of DSH's queue.
    Removed,
    /// DSH refused it three times.
    Refused,
    /// The conversation no longer exists.
    Gone,
    /// [`Handoff::retract`] took it back before it entered.
    Retracted,
}

/// Gives a turn once it has ended.
pub type TurnEnd = oneshot::Receiver<Turn>;

pub struct Delivery {
    pub outcome: Outcome,
    /// Gives the message's turn once that has ended, if we saw it begin.
    pub ended: TurnEnd,
}

/// What all handoffs to one conversation share.
#[derive(Default)]
pub struct Entrance {
    pub tracker: watch::Sender<Tracker>,
    /// Held from an offer to its outcome, so that DSH's queue holds one message of ours at a time.
    queue: Mutex<()>,
}

/// The way into one conversation.
#[derive(Clone)]
pub struct Handoff {
    session_id: SessionId,
    host: SessionHost,
    entrance: Arc<Entrance>,
}

impl Handoff {
    pub fn new(session_id: SessionId, host: SessionHost, entrance: Arc<Entrance>) -> Self {
        Self { session_id, host, entrance }
    }

    pub fn session_id(&self) -> &SessionId {
        &self.session_id
    }

    pub fn is_live(&self) -> bool {
        self.entrance.tracker.borrow().live
    }

    pub fn is_busy(&self) -> bool {
        self.entrance.tracker.borrow().busy
    }

    /// Reads the running turn, if there is one.
    pub fn turn<T>(&self, read: impl FnOnce(&Turn) -> T) -> Option<T> {
        self.entrance.tracker.borrow().turn.as_ref().map(read)
    }

    pub fn change_turn(&self, change: impl FnOnce(&mut Turn)) {
        self.note(|tracker| tracker.turn.as_mut().map(change));
    }

    /// The room has been shown the first `count` things that the running turn said, if `wanted` picks that turn.
    pub fn note_shown(&self, wanted: impl Fn(&Turn) -> bool, count: usize) {
        self.entrance.tracker.send_modify(|tracker| {
            if let Some(turn) = tracker.turn.as_mut().filter(|turn| wanted(turn)) {
                turn.shown = count.min(turn.said.len()).max(turn.shown);
            }
        });
    }

    /// Gives the running turn once it has ended, or nothing if there is none.
    pub fn turn_end(&self) -> TurnEnd {
        let (tell, ended) = oneshot::channel();
        self.note(|tracker| {
            // We may have been loaded in the middle of it.
            if tracker.busy {
                tracker.turn.get_or_insert_default();
            }
            tracker.awaiting_end.extend(tracker.turn.is_some().then_some(tell));
        });
        ended
    }

    pub fn is_unreadable(&self) -> bool {
        self.entrance.tracker.borrow().unreadable
    }

    /// Changes the tracker, and wakes nobody.
    pub fn note<T>(&self, change: impl FnOnce(&mut Tracker) -> T) {
        self.entrance.tracker.send_if_modified(|tracker| {
            change(tracker);
            false
        });
    }

    /// Waits until the running turn is one that `wanted` picks.
    pub async fn until_turn(&self, wanted: impl Fn(&Turn) -> bool) {
        let _ = self.entrance.tracker.subscribe().wait_for(|tracker| tracker.turn.as_ref().is_some_and(&wanted)).await;
    }

    /// Waits for the next turn boundary. Not waiting for idleness keeps a busy user from starving us.
    pub async fn free(&self) {
        let mut changes = self.entrance.tracker.subscribe();
        let ended = changes.borrow().turns_ended;
        let _ = changes.wait_for(|tracker| !tracker.busy || tracker.turns_ended > ended).await;
    }

    /// Opens a turn with `parcel`, unless the conversation has it already.
    pub async fn deliver(&self, parcel: &Parcel, origin: Origin, asker: Option<Asker>) -> Delivery {
        let _queue = self.entrance.queue.lock().await;
        let (tell, ended) = oneshot::channel();
        self.note(|tracker| tracker.expected = Some(Expected { id: parcel.id.clone(), origin, asker, ended: tell }));
        let outcome = self.offer_until_settled(parcel).await;
        self.note(|tracker| tracker.expected = None);
        Delivery { outcome, ended }
    }

    async fn offer_until_settled(&self, parcel: &Parcel) -> Outcome {
        let mut changes = self.entrance.tracker.subscribe();
        let mut refusals = 0;
        while refusals < MAX_REFUSALS {
            // Even a zero sleep costs a timer tick, which the first offer must not pay.
            if refusals > 0 {
                sleep(PAUSE_PER_REFUSAL * refusals).await;
            }
            let interruptions = changes.borrow_and_update().interruptions;
            if self.is_retracted(&parcel.id) {
                break;
            }
            let mut found = match self.host.offer.call(self.offer(parcel, Entry::Followup)).await {
                Ok(found) => found,
                Err(error) => {
                    tracing::warn!("DSH did not take message {}: {error}", parcel.id);
                    refusals += 1;
                    continue;
                }
            };
            if found.place == Place::Blocked {
                let _ = timeout(RECHECK, changes.changed()).await;
                continue;
            }
            while matches!(found.place, Place::Queued | Place::Entering) && !self.is_retracted(&parcel.id) {
                let _ = timeout(RECHECK, changes.changed()).await;
                found = self.ask(&self.host.locate, &parcel.id).await;
                // A cancelled or failed turn parks the queue, and only a new offer wakes it.
                if !found.busy {
                    break;
                }
            }
            match found.place {
                Place::Logged => return Outcome::Entered,
                Place::Gone => return Outcome::Gone,
                Place::Absent if self.was_removed(&parcel.id).await => return Outcome::Removed,
                Place::Absent if self.entrance.tracker.borrow().interruptions == interruptions => refusals += 1,
                _ => {}
            }
        }
        match self.recall(&parcel.id).await {
            true => Outcome::Entered,
            false if self.is_retracted(&parcel.id) => Outcome::Retracted,
            false => {
                tracing::warn!("DSH refused message {} three times; it is set aside", parcel.id);
                Outcome::Refused
            }
        }
    }

    /// Asks [`Handoff::deliver`] to take message `id` back. It does so between two calls to DSH, never across one.
    pub fn retract(&self, id: &str) {
        self.entrance.tracker.send_modify(|tracker| tracker.retracted = Some(id.to_owned()));
    }

    fn is_retracted(&self, id: &str) -> bool {
        self.entrance.tracker.borrow().retracted.as_deref() == Some(id)
    }

    /// Gives `parcel` to the conversation's next step, once, with no promise that the step comes.
    pub async fn add_to_step(&self, parcel: &Parcel, entry: Entry) -> Option<Place> {
        let found = self.host.offer.call(self.offer(parcel, entry)).await;
        found
            .inspect_err(|error| tracing::warn!("DSH did not take message {}: {error}", parcel.id))
            .ok()
            .map(|found| found.place)
    }

    /// Where message `id` is now.
    pub async fn place(&self, id: &str) -> Place {
        self.ask(&self.host.locate, id).await.place
    }

    /// Waits until the result of tool call `call_id` is in the flushed log, or its turn has ended without one.
    pub async fn has_result(&self, call_id: &str) -> bool {
        let mut changes = self.entrance.tracker.subscribe();
        let ended = changes.borrow().turns_ended;
        loop {
            let over = changes.borrow_and_update().turns_ended > ended;
            let found = self.ask(&self.host.locate, call_id).await;
            if found.place == Place::Logged || over || !found.busy {
                return found.place == Place::Logged;
            }
            let _ = timeout(RECHECK, changes.changed()).await;
        }
    }

    /// Takes message `id` back if it has not entered, and tells whether it had.
    pub async fn recall(&self, id: &str) -> bool {
        let mut backoff = Backoff::up_to(2);
        loop {
            match self.ask(&self.host.withdraw, id).await.place {
                Place::Logged => return true,
                Place::Absent | Place::Gone => return false,
                _ => backoff.pause().await,
            }
        }
    }

    async fn was_removed(&self, id: &str) -> bool {
        let discarded = self.entrance.tracker.borrow().discarded.clone();
        let Some((_, interruptions)) = discarded.filter(|(discarded, _)| discarded == id) else { return false };
        sleep(REMOVAL_GRACE).await;
        // Silence proves nothing while DSH is too busy to report, or has unloaded us. It must answer first.
        self.place(id).await;
        self.entrance.tracker.send_if_modified(|tracker| tracker.discarded.take().is_some());
        self.entrance.tracker.borrow().interruptions == interruptions
    }

    /// A log that cannot be read proves nothing either way, so this keeps asking.
    async fn ask(&self, question: &Call<MessageRef, Whereabouts>, id: &str) -> Whereabouts {
        let mut backoff = Backoff::up_to(60);
        loop {
            let answer = question.call(MessageRef { session_id: self.session_id.to_string(), id: id.to_owned() }).await;
            self.note(|tracker| tracker.unreadable = answer.is_err());
            match answer {
                Ok(found) => return found,
                Err(error) => tracing::warn!("cannot read the log of {}: {error}", self.session_id),
            }
            backoff.pause().await;
        }
    }

    fn offer(&self, parcel: &Parcel, entry: Entry) -> Offer {
        let mut blocks =
            if parcel.source == Source::User { blocks::split(&parcel.text) } else { vec![parcel.text.clone()] };
        blocks.extend(parcel.skills.iter().map(|skill| format!("\n/{skill}")));
        Offer {
            session_id: self.session_id.to_string(),
            id: parcel.id.clone(),
            blocks,
            source: parcel.source.clone(),
            entry,
        }
    }
}
