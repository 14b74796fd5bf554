//! Marks a message that has to wait behind a turn, for as long as it waits.

use ruma::OwnedEventId;
use serde_json::json;

use super::in_room::InRoom;
use crate::matrix::events::event::REACTION;
use crate::support::random_hex;

/// For each chat. Each mark costs two events of the account's allowance.
const MAX_SHOWN: usize = 10;

impl InRoom {
    pub fn show_waiting(&self, event_id: OwnedEventId) {
        if self.chat.memory().shown_waiting < MAX_SHOWN {
            self.chat.memory().shown_waiting += 1;
            let mark = Mark(self.clone());
            self.room.open.tasks.spawn(async move {
                mark.0.mark_while_waiting(&event_id).await;
                drop(mark);
            });
        }
    }

    async fn mark_while_waiting(&self, event_id: &OwnedEventId) {
        let (open, mut changes) = (&self.room.open, self.room.waiting.subscribe());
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
        open.client().scheduler.until_spare().await;
        let path = ["rooms", open.room.id.as_str(), "redact", mark.as_str(), &random_hex(32)];
        let _ = open.client().api.put(&path, &json!({})).send().await;
    }
}

/// Frees its place however its task ends.
struct Mark(InRoom);

impl Drop for Mark {
    fn drop(&mut self) {
        self.0.chat.memory().shown_waiting -= 1;
    }
}
