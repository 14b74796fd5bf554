//! Serves one conversation for as long as it takes part: its heartbeat, its mail and its receipts.

mod answers;
mod inbound;
mod notices;
mod seat;

use self::seat::Seat;
use super::conversation::Conversation;
use super::mailbox::SET_ASIDE;
use super::receipt::Fate;
use super::service::Crosstalk;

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
                seat.mailbox.quarantine(&name, SET_ASIDE);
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
