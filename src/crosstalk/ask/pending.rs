//! The asked peer's side of an ask: the answer that its turn owes, and who is held up meanwhile.

use crate::crosstalk::store::identity::{MessageId, Ref};
use crate::crosstalk::store::message::Message;
use crate::dsh::handoff::Handoff;
use crate::dsh::origin::{Origin, PendingAnswer};
use crate::rights::Kind;

const MAX_CHAIN: usize = 16;

pub fn origin_of(message: &Message) -> Origin {
    let pending = |waiting: &Vec<Ref>| {
        let chain = [&message.from.reference].into_iter().chain(waiting).take(MAX_CHAIN);
        PendingAnswer { ask: message.id.to_string(), waiting: chain.map(|peer| peer.as_str().to_owned()).collect() }
    };
    if message.from.script && message.waiting.is_none() {
        return Origin::Script;
    }
    let answers = message.reply_to.iter().map(MessageId::to_string).chain([message.from.reference.as_str().to_owned()]);
    Origin::Peer {
        addresses: [message.from.shown().to_owned(), message.from.reference.to_string()],
        pending: message.waiting.as_ref().map(pending),
        answers: answers.filter(|_| message.waiting.is_none()).collect(),
        is_script: message.from.script,
    }
}

/// Mail that comes back continues the running turn's work, whether or not it names the message.
pub fn note_sent(handoff: &Handoff, message: &MessageId, to: &Ref) {
    handoff.change_turn(|turn| {
        turn.started_work.extend([message.to_string(), to.as_str().to_owned()].map(|name| (Kind::Mail, name)))
    });
}

/// Who is held up for as long as the running turn is.
pub fn waiting(handoff: &Handoff) -> Vec<Ref> {
    let waiting = handoff.turn(|turn| match &turn.origin {
        Some(Origin::Peer { pending: Some(pending), .. }) => pending.waiting.clone(),
        _ => Vec::new(),
    });
    waiting.into_iter().flatten().filter_map(|peer| Ref::try_from(peer).ok()).collect()
}

pub fn mark_answered(handoff: &Handoff, ask: &MessageId) {
    handoff.change_turn(|turn| {
        if let Some(Origin::Peer { pending, .. }) = &mut turn.origin {
            pending.take_if(|pending| pending.ask == ask.to_string());
        }
    });
}

pub fn is_unanswered(origin: Option<&Origin>) -> bool {
    !matches!(origin, Some(Origin::Peer { pending: None, .. }))
}
