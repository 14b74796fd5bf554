//! When a task may have its next turn.

use std::sync::Arc;

use super::end;
use crate::bridge::error::Result;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::{MAX_RUNNING_TASKS, ServedRoom};
use crate::bridge::texts::catalogue::words;
use crate::journal::task::Phase;

/// Waits for a free slot, and for the outcome of a merge. False if the task has ended meanwhile.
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
    Ok(chat.task().is_some())
}
