//! The typing indicator. It is a courtesy, so a request that fails is not tried again.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::matrix::bound::BoundRoom;

/// After a crash the server clears it this much later.
const LASTS: Duration = Duration::from_secs(15);
const RENEWED: Duration = Duration::from_secs(10);

pub async fn show(bound: &BoundRoom, mut wanted: watch::Receiver<bool>) {
    while bound.settings.typing && wanted.wait_for(|typing| *typing).await.is_ok() {
        while *wanted.borrow_and_update() {
            set(bound, true).await;
            let _ = timeout(RENEWED, wanted.changed()).await;
        }
        set(bound, false).await;
    }
}

pub async fn set(bound: &BoundRoom, typing: bool) {
    if bound.settings.typing {
        let (api, body) = (&bound.connection.api, json!({"typing": typing, "timeout": LASTS.as_millis()}));
        let _ = api.put(&["rooms", &bound.room.id, "typing", &api.session.user_id], &body).json::<Value>().await;
    }
}
