//! Gives a running turn the rest of its request. Text never waits for the photo that may follow it, so the photo has to
//! catch up: DSH then takes one more step, and the room gets one answer.

use std::sync::Arc;

use super::delivery::{self, Launch};
use crate::bridge::conversation::audience;
use crate::bridge::error::Result;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::dsh::handoff::{Handoff, Outcome, Parcel};
use crate::dsh::host::{Entry, Source};
use crate::journal::database::Flush;

/// What the turn does not take stays in the inbox, and gets a turn of its own.
pub async fn join(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> Result<()> {
    let (key, id, journal, policy) = (room.open.key, chat.id, room.open.journal(), room.policy());
    let Some(request) = chat.memory().request.clone().filter(|_| policy.posts_answers()) else { return Ok(()) };
    let is_running = |handoff: &Handoff| handoff.turn(|turn| turn.is_opened_by(&request.message_id)) == Some(true);
    let Some(handoff) = room.handoff(chat).filter(is_running) else { return Ok(()) };
    let next = journal.read(move |tables| tables.next_waiting(key, id, 1)).await?.pop();
    // The settings may have been tightened since the turn began.
    let keeps_rights = room.running_turn(chat).is_some_and(|it| it.rights <= policy.rights_of(&it.user_id, true));
    if !keeps_rights || !next.is_some_and(|next| next.joins(&request.last)) {
        return Ok(());
    }
    audience::admit_guests(room, chat).await?;
    let (session_id, last) = (handoff.session_id().clone(), Launch::After(request.last.clone()));
    let launch = journal.commit(Flush::Later, move |tables| last.store(tables, (key, id), session_id, &policy));
    let Some((flight, last)) = launch.await? else { return Ok(()) };
    chat.memory().offering = Some(handoff.clone());
    journal.flush().await?;

    // Unlike a steer, this opens no turn if the running one has just ended.
    let parcel = Parcel {
        id: flight.id.clone(),
        text: flight.text.clone(),
        source: Source::User,
        skills: flight.skills.clone(),
    };
    if is_running(&handoff) && handoff.add_to_step(&parcel, Entry::Inject).await.is_some() && is_running(&handoff) {
        tokio::select! {
            _ = handoff.has_result(&flight.id) => {}
            () = until_retracted(room, &handoff, &flight.id) => {}
        }
    }
    let outcome = delivery::recall(room, chat, &flight).await;
    if outcome == Outcome::Entered {
        handoff.change_turn(|turn| {
            if turn.is_opened_by(&request.message_id) {
                turn.triggers.extend(flight.triggers.iter().cloned());
            }
        });
        flight.triggers.iter().for_each(|event_id| chat.note_acted_on(event_id.clone()));
        chat.note_request(&request.message_id, last);
    }
    delivery::conclude(room, chat, Arc::new(flight), outcome, Vec::new()).await.map(drop)
}

/// Whoever takes an envelope back also counts anew what waits.
async fn until_retracted(room: &ServedRoom, handoff: &Handoff, message_id: &str) {
    let (mut changes, mut is_retracted) = (room.waiting.subscribe(), false);
    loop {
        handoff.note(|tracker| is_retracted = tracker.retracted.as_deref() == Some(message_id));
        if is_retracted || changes.changed().await.is_err() {
            return;
        }
    }
}
