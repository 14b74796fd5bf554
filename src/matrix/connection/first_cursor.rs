//! Where a room that was never read is read from: the moment at which a person chose it, which may be well before
//! our first sync.

use serde_json::Value;
use serde_json::value::RawValue;

use super::{Connection, Direction};
use crate::matrix::api::ApiError;
use crate::matrix::room::Room;
use crate::support::{Millis, now};

/// The cursor before a room's first event.
pub const BEGINNING: &str = "";
const PAGE_SIZE: usize = 100;
const MAX_PAGES: usize = 100;

impl Connection {
    /// Pages back from `next`. Gives a cursor before all that was sent since `chosen` and since we joined, and the IDs of the older events
    /// that follow that cursor too.
    pub(super) async fn first_cursor(
        &self,
        room: &Room,
        chosen: Millis,
        next: &str,
    ) -> Result<(String, Vec<String>), ApiError> {
        let mut cursor = next.to_owned();
        for _ in 0..MAX_PAGES {
            let asked = now();
            let page = match self.page(room, Direction::Backward, (Some(&cursor), None), PAGE_SIZE).await {
                Err(ApiError::Refused { status: 400 | 403, .. }) => break,
                page => page?,
            };
            let answered = now();
            let read = |raw: &RawValue| serde_json::from_str::<Value>(raw.get()).ok();
            let events: Vec<Value> = page.chunk.iter().filter_map(|raw| read(raw)).collect();
            let newer = events
                .iter()
                .take_while(|event| sent_at(event, asked, answered) >= chosen && !is_join(event, self.user_id()))
                .count();
            let older: Vec<String> =
                events[newer..].iter().filter_map(|event| Some(event["event_id"].as_str()?.to_owned())).collect();
            if newer == 0 && !older.is_empty() {
                break;
            }
            cursor = page.end.unwrap_or_else(|| BEGINNING.to_owned());
            if !older.is_empty() || cursor == BEGINNING {
                return Ok((cursor, older));
            }
        }
        Ok((cursor, Vec::new()))
    }
}

/// A change of name is a `join` too.
fn is_join(event: &Value, user_id: &str) -> bool {
    event["type"] == "m.room.member"
        && event["state_key"] == user_id
        && event["content"]["membership"] == "join"
        && event["unsigned"]["prev_content"]["membership"] != "join"
}

/// By our clock. The server's may be far off, but the age that it gives an event is true between `asked` and `answered`.
fn sent_at(event: &Value, asked: Millis, answered: Millis) -> Millis {
    let stamp = event["origin_server_ts"].as_i64().unwrap_or_default();
    let age = event["unsigned"]["age"].as_i64();
    age.map_or(stamp, |age| stamp.max(asked.saturating_sub(age)).min(answered.saturating_sub(age)))
}

#[cfg(test)]
#[test]
fn a_server_clock_counts_only_where_it_agrees_with_the_age() {
    for (stamp, expected) in [(950, 950), (5, 900), (99_999, 1000)] {
        let event = serde_json::json!({"origin_server_ts": stamp, "unsigned": {"age": 100}});
        assert_eq!(sent_at(&event, 1000, 1100), expected);
    }
}
