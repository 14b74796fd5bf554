//! Marks a message that has to wait behind a turn, for as long as it waits.

use std::sync::Arc;

use ruma::OwnedEventId;
use serde_json::json;

use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::matrix::events::event::REACTION;

/// For each chat. Each mark costs two events of the account's allowance.
const MAX_SHOWN: usize = 10;

pub fn show_waiting(room: &Arc<ServedRoom>, chat: &Arc<Chat>, event_id: OwnedEventId) {
    if chat.memory().shown_waiting < MAX_SHOWN {
        chat.memory().shown_waiting += 1;
        let (tasks, room, mark) = (&room.open.tasks, room.clone(), Mark(chat.clone()));
        tasks.spawn(async move {
            mark_while_waiting(&room, &event_id).await;
            drop(mark);
        });
    }
}

async fn mark_while_waiting(room: &ServedRoom, event_id: &OwnedEventId) {
    let (open, mut changes) = (&room.open, room.waiting.subscribe());
    let waits = || {
        let (key, event_id) = (open.key, event_id.clone());
        open.journal().read(move |tables| tables.is_waiting(key, &event_id))
    };
    open.client().scheduler.until_spare().await;
    if !waits().await.unwrap_or(false) {
        return;
    }
    let content = json!({"m.relates_to": {"rel_type": "m.annotation", "event_id": event_id, "key": "⏳"}});
    let Some(mark) = open.client().send_once(&open.room, REACTION, content).await else { return };
    while waits().await.unwrap_or(false) && changes.changed().await.is_ok() {}
    open.client().tidy_up(&open.room, || open.client().redact_once(&open.room, &mark)).await;
}

/// Frees its place however its task ends.
struct Mark(Arc<Chat>);

impl Drop for Mark {
    fn drop(&mut self) {
        self.0.memory().shown_waiting -= 1;
    }
}
