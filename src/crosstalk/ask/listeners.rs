//! The asker's side of an ask: the sends that wait for a receipt or an answer.

use std::collections::HashMap;
use std::sync::Mutex;

use tokio::sync::mpsc;

use crate::crosstalk::store::identity::{MessageId, Ref};
use crate::crosstalk::store::message::Message;
use crate::crosstalk::store::receipt::{Ending, Fate, Receipt};
use crate::support::lock;

/// Progress reports that one wait takes in. Later ones arrive as turns.
const MAX_PROGRESS: usize = 20;

/// News of a message that was sent.
pub enum Update {
    Fate(Fate),
    /// The turn has ended with no answer.
    Ending(Box<Ending>),
    Reply(Box<Message>),
}

impl From<&Receipt> for Update {
    fn from(receipt: &Receipt) -> Self {
        receipt.ending.clone().map_or(Self::Fate(receipt.fate), Self::Ending)
    }
}

struct Listener {
    tell: mpsc::Sender<Update>,
    /// Set while the send waits for an answer.
    wait: Option<Wait>,
    replies: usize,
}

#[derive(Clone)]
pub struct Wait {
    pub peer: Ref,
    /// The tool call whose result will carry the answer.
    pub call_id: String,
}

/// One conversation's sends that still wait for word.
#[derive(Default)]
pub struct Listeners(Mutex<HashMap<MessageId, Listener>>);

impl Listeners {
    /// Update of message `id`, for as long as the receiver is open.
    pub fn listen(&self, id: &MessageId, wait: Option<Wait>) -> mpsc::Receiver<Update> {
        let (tell, words) = mpsc::channel(MAX_PROGRESS * 2);
        let mut listeners = lock(&self.0);
        listeners.retain(|_, listener| !listener.tell.is_closed());
        listeners.insert(id.clone(), Listener { tell, wait, replies: 0 });
        words
    }

    /// Gives `word` to the send that waits for it, and tells whether there was one.
    pub fn tell(&self, id: &MessageId, word: Update) -> bool {
        let mut listeners = lock(&self.0);
        let Some(listener) = listeners.get_mut(id) else { return false };
        if let Update::Reply(reply) = &word {
            listener.replies += 1;
            listener.wait.take_if(|_| reply.is_final());
        }
        listener.tell.try_send(word).is_ok()
    }

    pub fn waits_for(&self, id: &MessageId) -> bool {
        lock(&self.0).get(id).is_some_and(|listener| listener.wait.is_some() && !listener.tell.is_closed())
    }

    /// The call that waits for `reply`. Only the peer that was asked can answer.
    pub fn call_awaiting(&self, reply: &Message) -> Option<String> {
        let listeners = lock(&self.0);
        let listener = listeners.get(reply.reply_to.as_ref()?)?;
        let wait =
            listener.wait.as_ref().filter(|wait| wait.peer == reply.from.reference && !listener.tell.is_closed())?;
        (reply.is_final() || listener.replies < MAX_PROGRESS).then(|| wait.call_id.clone())
    }

    /// Whether we wait for the sender of `ask`, or for anyone who waits for it. Neither could then go on.
    pub fn would_deadlock(&self, ask: &Message) -> bool {
        let Some(waiting) = &ask.waiting else { return false };
        lock(&self.0)
            .values()
            .filter(|listener| !listener.tell.is_closed())
            .filter_map(|listener| listener.wait.as_ref())
            .any(|wait| wait.peer == ask.from.reference || waiting.contains(&wait.peer))
    }
}
