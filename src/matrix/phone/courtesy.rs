//! The typing indicator and the read receipt. Nothing waits for them, and a request that fails is not tried again.

use std::time::Duration;

use serde_json::json;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::matrix::bound::BoundRoom;

/// After a crash the server clears it this much later.
const LASTS: Duration = Duration::from_secs(15);
const RENEWED: Duration = Duration::from_secs(10);

pub async fn show_typing(bound: &BoundRoom, mut wanted: watch::Receiver<bool>) {
    while bound.settings.typing && wanted.wait_for(|typing| *typing).await.is_ok() {
        while *wanted.borrow_and_update() {
            set_typing(bound, true).await;
            let _ = timeout(RENEWED, wanted.changed()).await;
        }
        set_typing(bound, false).await;
    }
}

pub async fn set_typing(bound: &BoundRoom, typing: bool) {
    if bound.settings.typing {
        let (api, body) = (&bound.connection.api, json!({"typing": typing, "timeout": LASTS.as_millis()}));
        let _ = api.put(&["rooms", &bound.room.id, "typing", &api.session.user_id], &body).send().await;
    }
}

pub fn mark_read(bound: &BoundRoom, event_id: String) {
    if bound.settings.typing {
        let (connection, room) = (bound.connection.clone(), bound.room.clone());
        tokio::spawn(async move {
            connection.api.post(&["rooms", &room.id, "receipt", "m.read", &event_id], &json!({})).send().await
        });
    }
}
