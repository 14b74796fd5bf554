//! In a room where the agent must be addressed, only one event of a request addresses it. This finds the others.

use ruma::EventId;

use crate::bridge::error::Result;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::journal::inbox::Arrival;
use crate::journal::record::{Kind, Record};
use crate::matrix::events::event::Event;
use crate::matrix::events::message::Message;

/// Whether the event goes on with a request of its sender's that has no answer yet. `arrivals` are not stored yet.
pub async fn continues_request(
    room: &ServedRoom,
    thread_chat: Option<&EventId>,
    (event, record): (&Event, &Record),
    arrivals: &[Arrival],
) -> Result<bool> {
    let policy = room.policy();
    let is_for_nobody_else = Message::of(event).is_some_and(|message| !message.mentions_others(&event.sender));
    let may_continue = policy.gives_notices && policy.attachments && is_for_nobody_else;
    let Some(chat) = room.existing_chat(thread_chat).filter(|_| may_continue) else { return Ok(false) };
    let is_request =
        |it: &&Arrival| it.chat == chat.id && it.kind == Kind::Trigger && it.record.sender == record.sender;
    Ok(match arrivals.iter().rfind(is_request) {
        Some(arrival) => arrival.record.is_continued_by(record),
        None => unanswered(room, &chat, &record.sender).await?.is_some_and(|last| last.is_continued_by(record)),
    })
}

/// The sender's last trigger that waits, or else the last of the running turn.
async fn unanswered(room: &ServedRoom, chat: &Chat, sender: &str) -> Result<Option<Record>> {
    let (key, id, sender) = (room.open.key, chat.id, sender.to_owned());
    if *room.waiting.borrow() > 0
        && let Some(waiting) = room.open.journal().read(move |tables| tables.last_trigger_of(key, id, &sender)).await?
    {
        return Ok(Some(waiting.record));
    }
    let request = chat.memory().request.clone();
    let is_running = |id: &str| room.handoff(chat).and_then(|it| it.turn(|turn| turn.is_opened_by(id))) == Some(true);
    Ok(request.filter(|request| is_running(&request.message_id)).map(|request| request.last.clone()))
}
