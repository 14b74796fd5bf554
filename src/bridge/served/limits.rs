//! How often one member may make the bridge or the agent do something in a room. A restart begins each count anew.

use std::collections::VecDeque;
use std::sync::Mutex;

use crate::support::{HOUR, Millis, lock, now};

#[derive(Clone, Copy, PartialEq)]
pub enum Limit {
    GuestTurn,
    /// The notice that a guest has reached that limit.
    GuestTurnNotice,
    GuestVoiceNote,
    /// Why an answer or a command did not count, or where a request waits.
    Hint,
    GuestHint,
    /// The same for all guests together.
    RoomHint,
    /// Advice on a lasting problem, such as a session that is not verified.
    Remedy,
    /// Such advice, where it takes the place of an answer that someone waits for.
    RemedyAgain,
    /// The notice of an outage. Only one of ten minutes gets it, so no two can end closer together.
    Outage,
}

impl Limit {
    fn allowance(self) -> (usize, Millis) {
        match self {
            Self::GuestTurn | Self::GuestVoiceNote => (20, HOUR),
            Self::GuestTurnNotice | Self::Remedy => (1, HOUR),
            Self::RemedyAgain => (1, HOUR / 60),
            Self::Outage => (1, HOUR / 6),
            Self::Hint => (20, HOUR / 6),
            Self::GuestHint => (3, HOUR / 6),
            Self::RoomHint => (10, HOUR / 6),
        }
    }
}

struct Use {
    limit: Limit,
    who: String,
    event_id: Option<String>,
    until: Millis,
}

#[derive(Default)]
pub struct Limits(Mutex<VecDeque<Use>>);

impl Limits {
    /// Counts one use, unless it is past the limit. An event that is read again is counted once.
    pub fn admit(&self, limit: Limit, who: &str, event_id: Option<&str>) -> bool {
        self.admit_at(now(), limit, who, event_id)
    }

    fn admit_at(&self, now: Millis, limit: Limit, who: &str, event_id: Option<&str>) -> bool {
        let ((most, period), mut uses) = (limit.allowance(), lock(&self.0));
        uses.retain(|used| used.until > now);
        let own = || uses.iter().filter(|used| used.limit == limit && used.who == who);
        if event_id.is_some() && own().any(|used| used.event_id.as_deref() == event_id) {
            return true;
        }
        let admitted = own().count() < most;
        uses.extend(admitted.then(|| Use {
            limit,
            who: who.to_owned(),
            event_id: event_id.map(Into::into),
            until: now + period,
        }));
        admitted
    }
}

#[cfg(test)]
#[test]
fn a_guest_has_twenty_turns_in_any_hour_and_uses_up_nobody_elses() {
    let limits = Limits::default();
    let admit = |time, who, event: i64| limits.admit_at(time, Limit::GuestTurn, who, Some(&event.to_string()));
    assert_eq!((0..25).filter(|at| admit(*at, "bo", *at)).count(), 20);
    assert!(admit(30, "bo", 3) && admit(30, "cy", 30));
    assert_eq!([admit(HOUR, "bo", 40), admit(HOUR, "bo", 41)], [true, false]);
}
