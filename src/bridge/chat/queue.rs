//! What is next in a chat's queue, and what it waits for.

use std::sync::Arc;

use super::actions::{Failure, Next, Seen};
use crate::bridge::conversation::{audience, choice, taken};
use crate::bridge::error::{BridgeError, Result};
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::status::codes::Detail;
use crate::bridge::texts;
use crate::dsh::turn::Turn;
use crate::ids::SessionId;
use crate::journal::record::{Kind, Waiting};
use crate::matrix::room::state::Membership;

pub async fn look(
    room: &Arc<ServedRoom>,
    chat: &Arc<Chat>,
    trigger_is_next: bool,
    show: impl Fn(&BridgeError) -> Failure,
) -> Result<Seen> {
    let (key, id, mut failure) = (room.open.key, chat.id, None);
    // Waiting for later turns could take as long as a goal does, whose rounds leave no pause.
    let is_later = || room.handoff(chat).and_then(|handoff| handoff.turn(Turn::is_later)) == Some(true);
    let next = if room.running_turn(chat).is_some() && !is_later() {
        Next::OwnTurn
    } else {
        if room.takes_conversation(chat) {
            failure = Box::pin(keep_taken(room, chat)).await.err().as_ref().map(show);
        }
        match trigger_is_next {
            true => Next::Trigger,
            false => {
                let read = room.open.journal().read(move |tables| {
                    Ok(match (tables.in_flight(id)?, tables.next_waiting(key, id, 1)?.pop()) {
                        (Some(flight), _) => Next::InFlight(Arc::new(flight)),
                        (None, Some(next)) if next.record.expired => Next::Missed,
                        (None, Some(next)) if next.kind == Kind::Command => Next::Command(Arc::new(next)),
                        (None, Some(_)) => Next::Trigger,
                        (None, None) => Next::Nothing,
                    })
                });
                read.await?
            }
        }
    };
    let is_busy = room.handoff(chat).is_some_and(|handoff| handoff.is_busy());
    Ok(Seen { next, is_ready: room.open.is_ready(), is_busy, failure })
}

async fn keep_taken(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> Result<()> {
    taken::keep_current(&room.context, chat, &room.policy()).await?;
    if room.open.room.membership() == Membership::Joined { choice::own(room, chat).await } else { Ok(()) }
}

pub async fn until_turn_ends(room: &ServedRoom, chat: &Chat) {
    if let Some(handoff) = room.handoff(chat).filter(|_| room.running_turn(chat).is_some()) {
        let _ = handoff.turn_end().await;
    }
}

pub async fn until_boundary(room: &ServedRoom, chat: &Chat) {
    if let Some(handoff) = room.handoff(chat) {
        handoff.free().await;
    }
}

pub async fn prepare(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> Result<Option<SessionId>> {
    audience::leave_if_barred(room, chat, room.place(chat)).await?;
    audience::admit_guests(room, chat).await?;
    let session_id = choice::conversation(room, chat).await?.map(|handoff| handoff.session_id().clone());
    chat.memory().told.take_if(|_| session_id.is_some());
    Ok(session_id)
}

/// The loss of a conversation that was taken from DSH stays in the status until the chat has another.
pub fn recovered(room: &ServedRoom, chat: &Chat) {
    let lost = matches!(chat.fault.get(), Some(Detail::ConversationArchived | Detail::ConversationDeleted));
    if !(lost && room.takes_conversation(chat) && chat.session_id().is_none()) {
        chat.fault.clear();
    }
}

/// Gives the first command that waits. If there is none, the room is told once why its request waits.
pub async fn unblock(room: &Arc<ServedRoom>, chat: &Arc<Chat>, cause: Option<Detail>) -> Result<Option<Waiting>> {
    let (key, id) = (room.open.key, chat.id);
    let read = room
        .open
        .journal()
        .read(move |tables| Ok((tables.next_command(key, id)?, tables.next_waiting(key, id, 1)?.pop())));
    let (command, next) = read.await?;
    let Some(Waiting { record, .. }) = next.filter(|_| command.is_none()) else { return Ok(command) };
    let text = texts::turns::waits(cause, chat.stored().state.new);
    let cause = cause.unwrap_or(Detail::ConversationDeleted);
    if room.policy().gives_notices && chat.memory().told.replace(cause) != Some(cause) {
        room.tell_soon(chat.notice(&text, Some(&record.event_id), record.thread.as_deref()));
    }
    Ok(None)
}
