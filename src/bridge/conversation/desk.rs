//! Gives a conversation back to the desk. Its thread stays, and a message there takes the conversation again.

use std::sync::Arc;

use crate::bridge::error::Result;
use crate::bridge::served::away::{self, Away};
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::Rooms;
use crate::bridge::texts::catalogue::words;
use crate::journal::tables::Tables;

/// `notice` is the ID of what its thread is told. Without one, the thread is no longer owed the desk's turns either.
pub async fn give_back(room: &ServedRoom, chat: &Arc<Chat>, notice: Option<&str>) -> Result<()> {
    let Some(desk) = chat.desk().filter(|desk| chat.memory().stored.session_id.as_ref() == Some(desk)) else {
        return Ok(());
    };
    let (key, id, drops_turns) = (room.open.key, chat.id, notice.is_none());
    let notices = Vec::from_iter(notice.map(|id| chat.notice(&words!(room.language(), id), None, None)));
    let give = move |tables: Tables<'_>| {
        for (_, due) in tables.replies_due(key)?.into_iter().filter(|(chat, _)| *chat == id && drops_turns) {
            if due.is_from_desk {
                tables.clear_reply(id, &due.message_id)?;
            }
        }
        Ok(tables.has_session(id, &desk)? && tables.set_session(id, None).map(|()| true)?)
    };
    room.commit_and_post(chat, notices, give).await
}

/// A thread keeps its conversation while that works on something that was asked there.
pub async fn end_away(rooms: &Rooms) -> Result<()> {
    rooms.account.journal.write(|tables| tables.set(away::KEY, &None::<Away>)).await?;
    rooms.context.away.0.send_replace(None);
    for chat in rooms.context.chats.all().into_iter().filter(|chat| chat.desk().is_some()) {
        let Some(room) = rooms.room_of(&chat) else { continue };
        if room.running_turn(&chat).is_none_or(|asker| Some(asker.event_id) == chat.thread) {
            room.handoff(&chat).inspect(|it| it.change_turn(|turn| (turn.origin, turn.asker) = (None, None)));
            give_back(&room, &chat, None).await?;
        }
    }
    Ok(())
}
