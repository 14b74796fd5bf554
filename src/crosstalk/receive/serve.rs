//! Serves one conversation for as long as it takes part: its heartbeat, its mail and its receipts.

use super::registration::{Departure, Registration};
use super::{inbound, notices};
use crate::crosstalk::conversation::Conversation;
use crate::crosstalk::peers::known::Known;
use crate::crosstalk::service::Crosstalk;
use crate::crosstalk::store::mailbox::SET_ASIDE;
use crate::crosstalk::store::receipt::Fate;

/// Tells whether the conversation was left resting, as `peers/resting.rs` describes.
pub async fn serve(crosstalk: &Crosstalk, conversation: &Conversation) -> bool {
    let Some(registration) = register(crosstalk, conversation).await else {
        crosstalk.resting.remove(&conversation.reference);
        return false;
    };
    conversation.announce(registration.me.clone());
    let departure = tokio::select! {
        // Mail first, so that a heartbeat's write does not delay it.
        biased;
        departure = inbound::run(&registration) => departure,
        departure = notices::run(&registration) => departure,
        departure = registration.keep_beating() => departure,
    };
    if matches!(departure, Departure::Closed) {
        for name in registration.mailbox.unread() {
            if let Ok(message) = registration.mailbox.read(&name) {
                registration.issue(&message, Fate::Closed);
                registration.mailbox.quarantine(&name, SET_ASIDE);
            }
        }
        registration.known().forget();
    }
    matches!(departure, Departure::Resting)
}

/// Waits until the conversation has had a turn and no other process serves it. `None` if it never can take part.
async fn register<'a>(crosstalk: &'a Crosstalk, conversation: &'a Conversation) -> Option<Registration<'a>> {
    let session_id = conversation.handoff.session_id();
    let mut warned = false;
    loop {
        let facts = crosstalk.sessions.summarize.call(session_id.to_string()).await;
        let facts = facts.inspect_err(|error| tracing::warn!("crosstalk cannot read {session_id}: {error}")).ok()??;
        // One that was archived while it rested still has a name to free, and perhaps mail to refuse.
        if facts.archived && crosstalk.resting.has(&conversation.reference) {
            conversation.state().archived = true;
            conversation.changed.notify_one();
        } else if facts.archived || facts.subagent {
            return None;
        }
        let is_known = || Known { root: &crosstalk.root, reference: &conversation.reference }.identity().is_some();
        if facts.started || conversation.state().is_admitted || is_known() {
            match Registration::take(crosstalk, conversation, facts) {
                Ok(Some(registration)) => return Some(registration),
                Err(error) if !std::mem::replace(&mut warned, true) => {
                    tracing::warn!("crosstalk cannot register {session_id}: {error}")
                }
                _ => {}
            }
        } else if !conversation.handoff.is_live() {
            return None;
        }
        conversation.changed.notified().await;
    }
}
