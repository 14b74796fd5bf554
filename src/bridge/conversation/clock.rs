//! The date, time and zone that each turn is told. An envelope has them in its first line, and any other turn in a notice.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use napi_derive::napi;

use crate::bridge::context::Context;
use crate::bridge::policy::resolve::Role;
use crate::support::{Millis, now};

/// As often as DSH 0.2.1 tells a long turn the time.
const LASTS: u32 = 10 * 60_000;

#[napi(object, object_from_js = false)]
pub struct Clock {
    pub text: String,
    /// What DSH's view shows of it.
    pub summary: String,
    /// For so many milliseconds a turn need not be told again.
    pub lasts: u32,
}

pub fn reading(time: Millis, zone: &TimeZone) -> String {
    let local = Timestamp::from_millisecond(time).unwrap_or_default().to_zoned_datetime(zone.clone());
    local.strftime("now %A %F %R %:z, the user's time zone is %:Q").to_string()
}

/// For a person, and without the date if that is today's.
pub fn short(time: Millis, now: Millis, zone: &TimeZone) -> String {
    let [time, now] =
        [time, now].map(|it| Timestamp::from_millisecond(it).unwrap_or_default().to_zoned_datetime(zone.clone()));
    time.strftime(if time.date() == now.date() { "%R" } else { "%F %R" }).to_string()
}

impl Context {
    /// `None` unless the conversation is a chat's, or still has work of one.
    pub fn clock(&self, session_id: &str) -> Option<Clock> {
        // DSH can open a schedule's turn before the chats are loaded, and the ledger is known by then.
        let chat = match self.chats.of_session(session_id) {
            Some(chat) => Some(chat),
            None => self.chats.get(self.conversations.ledger(session_id, |ledger| {
                let askers = ledger.pieces.iter().filter(|work| work.run.is_some()).flat_map(|work| &work.asker);
                askers.rev().find(|asker| asker.session_id.as_str() == session_id).map(|asker| asker.chat)
            })?),
        };
        let room = chat.as_ref().map(|chat| chat.memory().room_id.clone());
        let zone = match chat.and_then(|chat| chat.memory().settings.clone()) {
            Some(policy) => policy.time_zone(),
            None => self.settings().for_room(room.as_slice(), Role::default()).time_zone(),
        };
        let text = format!("[dsh-matrix {}]", reading(now(), &zone));
        Some(Clock { text, summary: "the date and time".into(), lasts: LASTS })
    }
}

#[cfg(test)]
#[test]
fn the_day_and_the_offset_are_those_of_the_zone() {
    let at =
        |time: &str, zone| reading(time.parse::<Timestamp>().unwrap().as_millisecond(), &TimeZone::get(zone).unwrap());
    assert_eq!(
        at("2026-12-31T17:05:00Z", "Asia/Shanghai"),
        "now Friday 2027-01-01 01:05 +08:00, the user's time zone is Asia/Shanghai"
    );
    assert!(at("2026-07-01T03:00:00Z", "America/New_York").starts_with("now Tuesday 2026-06-30 23:00 -04:00"));
}
