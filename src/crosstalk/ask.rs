//! Asking a peer and waiting for its answer: what the asker waits for, and what the peer owes.

use std::collections::HashMap;
use std::sync::Mutex;

use tokio::sync::{mpsc, watch};

use super::identity::{MessageId, Ref};
use super::message::Message;
use super::receipt::Fate;
use crate::host::{Happening, SessionEvent};
use crate::support::lock;

/// Progress reports that one wait takes in. Later ones arrive as turns.
const MAX_PROGRESS: usize = 20;
const MAX_CHAIN: usize = 16;

/// News of a message that was sent.
pub enum Word {
    Fate(Fate),
    Reply(Box<Message>),
}

struct Listener {
    tell: mpsc::Sender<Word>,
    /// Set while the send waits for an answer.
    wait: Option<Wait>,
}

#[derive(Clone)]
pub struct Wait {
    pub peer: Ref,
    /// The tool call whose result will carry the answer.
    pub call_id: String,
}

/// One conversation's sends that still wait for word.
#[derive(Default)]
pub struct Listeners(Mutex<HashMap<MessageId, (Listener, usize)>>);

impl Listeners {
    /// Word of message `id`, for as long as the receiver is open.
    pub fn listen(&self, id: &MessageId, wait: Option<Wait>) -> mpsc::Receiver<Word> {
        let (tell, words) = mpsc::channel(MAX_PROGRESS * 2);
        let mut listeners = lock(&self.0);
        listeners.retain(|_, (listener, _)| !listener.tell.is_closed());
        listeners.insert(id.clone(), (Listener { tell, wait }, 0));
        words
    }

    /// Gives `word` to the send that waits for it, and tells whether there was one.
    pub fn tell(&self, id: &MessageId, word: Word) -> bool {
        let mut listeners = lock(&self.0);
        let Some((listener, replies)) = listeners.get_mut(id) else { return false };
        if let Word::Reply(reply) = &word {
            *replies += 1;
            listener.wait.take_if(|_| reply.is_final());
        }
        listener.tell.try_send(word).is_ok()
    }

    /// The call that waits for `reply`. Only the peer that was asked can answer.
    pub fn call_awaiting(&self, reply: &Message) -> Option<String> {
        let listeners = lock(&self.0);
        let (listener, replies) = listeners.get(reply.reply_to.as_ref()?)?;
        let wait =
            listener.wait.as_ref().filter(|wait| wait.peer == reply.from.reference && !listener.tell.is_closed())?;
        (reply.is_final() || *replies < MAX_PROGRESS).then(|| wait.call_id.clone())
    }

    /// Whether we wait for the sender of `ask`, or for anyone who waits for it. Neither could then go on.
    pub fn would_deadlock(&self, ask: &Message) -> bool {
        let Some(waiting) = &ask.waiting else { return false };
        lock(&self.0)
            .values()
            .filter(|(listener, _)| !listener.tell.is_closed())
            .filter_map(|(listener, _)| listener.wait.as_ref())
            .any(|wait| wait.peer == ask.from.reference || waiting.contains(&wait.peer))
    }
}

struct Owed {
    parcel_id: String,
    ask: MessageId,
    /// The asker, and whoever waits for it in turn.
    chain: Vec<Ref>,
    in_turn: bool,
    answered: bool,
}

/// The ask that opened a conversation's turn.
#[derive(Default)]
pub struct Debt(watch::Sender<Option<Owed>>);

impl Debt {
    /// Called before the ask is offered as message `parcel_id`.
    pub fn incur(&self, parcel_id: &str, ask: &Message) {
        let chain =
            [&ask.from.reference].into_iter().chain(ask.waiting.iter().flatten()).take(MAX_CHAIN).cloned().collect();
        self.0.send_replace(Some(Owed {
            parcel_id: parcel_id.to_owned(),
            ask: ask.id.clone(),
            chain,
            in_turn: false,
            answered: false,
        }));
    }

    pub fn observe(&self, event: &SessionEvent) {
        self.0.send_if_modified(|owed| {
            let Some(owed) = owed else { return false };
            match event.kind {
                Happening::Message if event.id.as_ref() == Some(&owed.parcel_id) => owed.in_turn = true,
                Happening::TurnEnd | Happening::Idle | Happening::Disposed => owed.in_turn = false,
                _ => return false,
            }
            true
        });
    }

    pub fn repay(&self, ask: &MessageId) {
        self.0
            .send_modify(|owed| owed.iter_mut().filter(|owed| owed.ask == *ask).for_each(|owed| owed.answered = true));
    }

    /// Who is held up for as long as this turn is.
    pub fn chain(&self) -> Vec<Ref> {
        self.0
            .borrow()
            .as_ref()
            .filter(|owed| owed.in_turn && !owed.answered)
            .map(|owed| owed.chain.clone())
            .unwrap_or_default()
    }

    /// Waits for the end of the ask's turn, and tells whether it was answered.
    pub async fn close(&self) -> bool {
        let _ = self.0.subscribe().wait_for(|owed| owed.as_ref().is_none_or(|owed| !owed.in_turn)).await;
        self.0.send_replace(None).is_some_and(|owed| owed.answered)
    }
}
