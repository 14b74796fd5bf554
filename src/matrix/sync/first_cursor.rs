//! Where a room that was never read is read from, which may be well before our first sync of it.

use ruma::{RoomId, UserId};
use serde_json::Value;
use serde_json::value::RawValue;

use super::pages::Pages;
use crate::matrix::address;
use crate::matrix::api::{Api, Direction};
use crate::matrix::error::MatrixError;
use crate::matrix::events::event;
use crate::support::{Millis, now};

/// The cursor before a room's first event.
pub const BEGINNING: &str = "";
const PAGE_SIZE: usize = 100;
const MAX_PAGES: usize = 1000;

#[derive(Clone, Copy)]
pub enum Start {
    /// This moment, or our joining if that came later.
    At(Millis),
    Invitation,
    Creation,
}

#[derive(Default)]
pub struct FirstCursor {
    /// Before all that was sent since the start.
    pub cursor: String,
    /// The first event after that cursor, if a page has ended with it. Some servers leave it out of a forward page.
    pub next_event: Option<Box<RawValue>>,
    /// The IDs of the newest events before the start, which may follow that cursor too.
    pub history: Vec<String>,
    /// What was written before this is history.
    pub floor: Millis,
    /// The search has ended before it reached the start, and why, unless that was too far back.
    pub is_cut_short: bool,
    pub failure: Option<MatrixError>,
    /// The pages have ended at this position, and the start was not in them.
    pub ended_at: Option<String>,
}

pub fn page_start(cursor: &str) -> Option<&str> {
    Some(cursor).filter(|cursor| *cursor != BEGINNING)
}

impl FirstCursor {
    /// All up to a sync and its `newest` event is history.
    pub fn after(position: &str, newest: Option<&RawValue>, me: &UserId) -> Self {
        Self::behind(position, newest.and_then(|raw| event::parse(raw.get())).as_slice(), me)
    }

    fn behind(cursor: &str, history: &[Value], me: &UserId) -> Self {
        let ids = history.iter().filter_map(|event| Some(event["event_id"].as_str()?.to_owned())).collect();
        let floor = history.iter().map(|event| stamp(event, me).saturating_add(1)).max().unwrap_or_else(now);
        Self { cursor: cursor.to_owned(), history: ids, floor, ..Self::default() }
    }
}

impl Api {
    /// Pages back from a sync's position and its `newest` event, which some servers leave out of that page.
    pub async fn first_cursor(
        &self,
        room: &RoomId,
        start: Start,
        next: &str,
        newest: Option<&RawValue>,
    ) -> FirstCursor {
        let (me, mut pages) = (&self.session.user_id, Pages::new(Direction::Backward, Some(next), None));
        let mut newest = newest.and_then(|raw| event::parse(raw.get()));
        if matches!((start, &newest), (Start::At(time), Some(newest)) if arrived_before(newest, time, me)) {
            return FirstCursor::behind(next, newest.as_slice(), me);
        }
        let mut found = FirstCursor::behind(next, &[], me);
        for _ in 0..MAX_PAGES {
            let asked = now();
            let page = pages.next(self, room, PAGE_SIZE).await;
            let answered = now();
            let mut events: Vec<Value> = page.iter().flatten().filter_map(|raw| event::parse(raw.get())).collect();
            let left_out = newest.take().filter(|newest| events.iter().all(|it| it["event_id"] != newest["event_id"]));
            events.splice(..0, left_out);
            let is_new = |event: &&Value| match start {
                Start::At(time) => sent_at(event, asked, answered) >= time && !begins(event, me, "join"),
                Start::Invitation => !begins(event, me, "invite"),
                Start::Creation => event["type"] != "m.room.create",
            };
            let (newer, older) = events.split_at(events.iter().take_while(is_new).count());
            if newer.is_empty() && !older.is_empty() {
                let next_event = found.next_event;
                return FirstCursor { next_event, ..FirstCursor::behind(&found.cursor, &older[..1], me) };
            }
            found.cursor = pages.from.clone().filter(|_| !pages.ended).unwrap_or_else(|| BEGINNING.to_owned());
            if !older.is_empty() {
                return FirstCursor::behind(&found.cursor, older, me);
            }
            found.floor = newer.iter().map(|event| stamp(event, me)).fold(found.floor, Millis::min);
            match page {
                Ok(mut page) => found.next_event = page.pop().or(found.next_event),
                Err(error) => found.failure = Some(error),
            }
            if pages.ended || found.failure.is_some() {
                break;
            }
        }
        FirstCursor { is_cut_short: !pages.ended, ended_at: pages.from.filter(|_| pages.ended), ..found }
    }
}

fn is_from_home(event: &Value, me: &UserId) -> bool {
    event["sender"].as_str().is_some_and(|sender| address::server_of(sender) == me.server_name())
}

/// Another server could name any time.
fn stamp(event: &Value, me: &UserId) -> Millis {
    let stamp = event["origin_server_ts"].as_i64().unwrap_or_default();
    if is_from_home(event, me) { stamp } else { stamp.min(now()) }
}

/// Only where that is sure. Another server's event may have arrived long after it was written.
fn arrived_before(event: &Value, time: Millis, me: &UserId) -> bool {
    is_from_home(event, me) && event["unsigned"]["age"].as_i64().is_some_and(|age| now().saturating_sub(age) < time)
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

#[cfg(test)]
#[test]
fn only_the_age_of_an_event_from_our_own_server_spares_the_search() {
    let hour = crate::support::HOUR;
    for (sender, age, expected) in [
        ("@a:home", Some(2 * hour), true),
        ("@a:home", Some(5), false),
        ("@a:home", None, false),
        ("@a:far", Some(2 * hour), false),
    ] {
        let event = serde_json::json!({"sender": sender, "origin_server_ts": 1, "unsigned": {"age": age}});
        assert_eq!(arrived_before(&event, now() - hour, ruma::user_id!("@me:home")), expected, "{event}");
    }
}
