//! The typing indicator and the read receipt. Nothing waits for them, and a request that fails is not tried again.

use std::sync::Arc;
use std::time::Duration;

use ruma::EventId;
use serde_json::json;
use tokio::time::timeout;

use crate::bridge::served::room::ServedRoom;

/// After a crash the server clears it this much later.
const LASTS: Duration = Duration::from_secs(15);
const RENEWED: Duration = Duration::from_secs(10);

/// The room shows typing while any of its chats holds one.
pub struct Typing(Arc<ServedRoom>);

impl Typing {
    pub fn begin(room: &Arc<ServedRoom>, read: &EventId) -> Option<Self> {
        if !room.policy().typing {
            return None;
        }
        room.typing.send_modify(|turns| *turns += 1);
        let (open, read) = (room.open.clone(), read.to_owned());
        room.spawn(async move {
            let _ = open
                .client()
                .api
                .post(&["rooms", open.room.id.as_str(), "receipt", "m.read", read.as_str()], &json!({}))
                .send()
                .await;
        });
        Some(Self(room.clone()))
    }
}

impl Drop for Typing {
    fn drop(&mut self) {
        self.0.typing.send_modify(|turns| *turns -= 1);
    }
}

pub async fn show(room: &ServedRoom) {
    let mut turns = room.typing.subscribe();
    while turns.wait_for(|turns| *turns > 0).await.is_ok() {
        while *turns.borrow_and_update() > 0 {
            set(room, true).await;
            let _ = timeout(RENEWED, turns.changed()).await;
        }
        set(room, false).await;
    }
}

pub async fn set(room: &ServedRoom, typing: bool) {
    let body = json!({"typing": typing, "timeout": LASTS.as_millis()});
    let _ = room
        .open
        .client()
        .api
        .put(&["rooms", room.open.room.id.as_str(), "typing", room.me().as_str()], &body)
        .send()
        .await;
}
