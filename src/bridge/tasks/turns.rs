//! When a task may have its next turn.

use std::sync::Arc;
use std::time::Duration;

use super::end;
use crate::bridge::error::Result;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::{MAX_RUNNING_TASKS, ServedRoom};
use crate::bridge::texts::catalogue::words;
use crate::dsh::peers::RenameError;
use crate::journal::task::Phase;

/// Waits for a free slot, and for the outcome of a merge. Tells whether the chat still is what it was.
pub async fn wait_for_turn(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> Result<bool> {
    match chat.task().map(|task| task.phase) {
        None => return Ok(true),
        // Its request was deleted or dropped before it had started.
        Some(Phase::Starting) => return end::abandon(room, chat).await.map(|()| false),
        Some(_) => {}
    }
    if chat.memory().slot.is_none() {
        if room.task_slots.available_permits() == 0 {
            room.tell_soon(chat.notice(&words!(room.language(), "task-waits", count = MAX_RUNNING_TASKS), None, None));
        }
        let slot = room.task_slots.clone().acquire_owned().await.ok();
        chat.memory().slot = slot;
    }
    let mut changes = room.waiting.subscribe();
    while chat.task().is_some_and(|task| task.phase != Phase::Open) && changes.changed().await.is_ok() {}
    if chat.stored().state.new {
        room.spawn(name_peer(room.clone(), chat.clone()));
    }
    Ok(chat.task().is_some())
}

/// Crosstalk knows a conversation only once its first turn has begun.
async fn name_peer(room: Arc<ServedRoom>, chat: Arc<Chat>) {
    for pause in (0..10).map(|step| Duration::from_millis(50 << step)) {
        tokio::time::sleep(pause).await;
        let Some((peers, name)) = room.context.conversations.peers().zip(chat.name()) else { return };
        if room.session_id(&chat).is_some_and(|id| peers.rename(&id, &name) != Err(RenameError::Unknown)) {
            return;
        }
    }
}
