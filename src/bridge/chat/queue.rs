//! What is next in a chat's queue, and what it waits for.

use std::sync::Arc;

use serde_json::json;

use super::actions::{Failure, Next, Seen};
use crate::bridge::conversation::envelope::{self, MAX_RECORDS};
use crate::bridge::conversation::{audience, choice, naming, taken};
use crate::bridge::error::{BridgeError, Result};
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::status::codes::Detail;
use crate::bridge::tasks;
use crate::bridge::texts::catalogue::words;
use crate::bridge::work::cap;
use crate::dsh::turn::Turn;
use crate::ids::{ChatId, RoomKey, SessionId};
use crate::journal::record::{Kind, Waiting};
use crate::journal::tables::Tables;
use crate::matrix::room::state::Membership;
use crate::support::lock;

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
                        (None, Some(_)) => unfinished(tables, key, id)?.unwrap_or(Next::Trigger),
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

/// Nobody else's message ever waits for a file's caption.
fn unfinished(tables: Tables<'_>, room: RoomKey, chat: ChatId) -> crate::journal::error::Result<Option<Next>> {
    let Some(Waiting { position, record, .. }) = tables.last_waiting(room, chat)?.filter(|it| it.record.bare) else {
        return Ok(None);
    };
    let triggers = envelope::next_triggers(tables.next_waiting(room, chat, MAX_RECORDS)?, None);
    let is_next = triggers.last().is_some_and(|last| last.position == position);
    Ok(is_next.then_some(Next::Unfinished { position, sender: record.sender }))
}

/// A voice note that is being transcribed is as good as typing. A server that cannot say holds nothing up.
pub async fn is_writing(room: &ServedRoom, sender: &str) -> bool {
    let is_speaking = || lock(&room.speaker).as_ref().is_some_and(|speaker| speaker == sender);
    is_speaking()
        || room.open.client().api.is_typing(&room.open.room.id, sender).await.unwrap_or(false)
        || is_speaking()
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
    if !tasks::turns::wait_for_turn(room, chat).await? || !cap::admits_next(room, chat).await? {
        return Ok(None);
    }
    audience::leave_if_barred(room, chat, room.place(chat)).await?;
    audience::admit_guests(room, chat).await?;
    let session_id = choice::conversation(room, chat).await?.map(|handoff| handoff.session_id().clone());
    chat.memory().told.take_if(|_| session_id.is_some());
    naming::follow(room, chat).await?;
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
    if cause.is_none() && cap::holds_up(room, chat).await? {
        return Ok(None);
    }
    let why = match cause {
        None => json!("no-conversation"),
        Some(Detail::ConversationNotCreated) if !chat.stored().state.new => json!("permissions"),
        Some(code) => json!(code),
    };
    let text = words!(room.language(), "message-waits", cause = why.as_str());
    let cause = cause.unwrap_or(Detail::ConversationDeleted);
    if room.policy().gives_notices && chat.memory().told.replace(cause) != Some(cause) {
        room.tell_soon(room.alert_about(chat, &record, &text));
    }
    Ok(None)
}
