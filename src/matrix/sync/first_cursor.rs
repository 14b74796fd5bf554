//! Where a room that was never read is read from, which may be well before our first sync of it.

use ruma::{RoomId, UserId};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::matrix::api::{Api, Direction};
use crate::matrix::error::MatrixError;
use crate::support::{Millis, now};

/// The cursor before a room's first event.
pub const BEGINNING: &str = "";
const PAGE_SIZE: usize = 100;
const MAX_PAGES: usize = 100;

#[derive(Clone, Copy)]
pub enum Start {
    /// This moment, or our joining if that came later.
    At(Millis),
    Invitation,
}

impl Api {
    /// Pages back from `next`. Gives a cursor before all that was sent since `start`, and the IDs of the older events
    /// that follow that cursor too.
    pub async fn first_cursor(
        &self,
        room: &RoomId,
        start: Start,
        next: &str,
    ) -> Result<(String, Vec<String>), MatrixError> {
        let me = &self.session.user_id;
        let mut cursor = next.to_owned();
        for _ in 0..MAX_PAGES {
            let asked = now();
            let page = match self.page(room, Direction::Backward, (Some(&cursor), None), PAGE_SIZE).await {
                Err(MatrixError::Refused { status: 400 | 403, .. }) => break,
                page => page?,
            };
            let answered = now();
            let read = |raw: &RawValue| serde_json::from_str::<Value>(raw.get()).ok();
            let events: Vec<Value> = page.chunk.iter().filter_map(|raw| read(raw)).collect();
            let is_new = |event: &&Value| match start {
                Start::At(time) => sent_at(event, asked, answered) >= time && !begins(event, me, "join"),
                Start::Invitation => !begins(event, me, "invite"),
            };
            let newer = events.iter().take_while(is_new).count();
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

/// Whether the event gives the user this membership. A change of name only repeats it.
fn begins(event: &Value, user_id: &UserId, membership: &str) -> bool {
    event["type"] == "m.room.member"
        && event["state_key"] == user_id.as_str()
        && event["content"]["membership"] == membership
        && event["unsigned"]["prev_content"]["membership"] != membership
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
