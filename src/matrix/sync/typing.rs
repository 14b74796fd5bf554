//! Who is typing. The sync loop does not ask for that, since it would then wake for every message twice more.

use std::time::Duration;

use ruma::RoomId;
use serde_json::{Value, json};

use super::filter::uncached_presence_filter;
use crate::matrix::api::Api;
use crate::matrix::error::MatrixError;

const TIMEOUT: Duration = Duration::from_secs(3);

impl Api {
    /// Only a sync with no `since` shows typing that began earlier. It acknowledges nothing, so the sync loop still gets
    /// every key.
    pub async fn is_typing(&self, room: &RoomId, user_id: &str) -> Result<bool, MatrixError> {
        let nothing = json!({"not_types": ["*"], "limit": 1});
        let filter = json!({
            "presence": uncached_presence_filter(), "account_data": nothing,
            "room": {"rooms": [room], "ephemeral": {"types": ["m.typing"]}, "account_data": nothing, "state": nothing, "timeline": nothing},
        });
        let request = self.get(&["sync"]).query("filter", &*filter.to_string()).query("timeout", "0");
        let answer: Value = request.within(TIMEOUT).json().await?;
        let events = answer["rooms"]["join"][room.as_str()]["ephemeral"]["events"].as_array().into_iter().flatten();
        let typing = events.filter(|event| event["type"] == "m.typing");
        Ok(typing.filter_map(|event| event["content"]["user_ids"].as_array()).flatten().any(|id| id == user_id))
    }
}
