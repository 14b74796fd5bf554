//! Tells which events are new although they sort behind events that were read.
//!
//! A sync gives events in the order of their arrival, and pages give them by their depth in the room. What another
//! server wrote while it was out of reach therefore lies among old events, and so does history that was never for us.

use std::collections::HashMap;

use ruma::{OwnedEventId, OwnedServerName};

use crate::bridge::open_room::OpenRoom;
use crate::matrix::api::Direction;
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::{Event, id_of};
use crate::matrix::sync::first_cursor::page_start;
use crate::matrix::sync::pages::Pages;
use crate::support::Millis;

/// Synapse fetches this many events from another server at a time.
pub const PAGE_SIZE: usize = 100;
/// Each event is one deeper than one before it. So after this many old events in a row no more late ones follow.
const MARGIN: usize = 20;
/// The journal remembers at least this many events. Behind them, one that it does not know may have been read.
const REMEMBERED: usize = 2000;

#[derive(Default)]
pub struct Late {
    /// What was written before this is history.
    floor: Option<Millis>,
    /// Of what has arrived since the cursor, the event that sorts first, until the search has passed it.
    lowest: Option<OwnedEventId>,
    is_lowest_checked: bool,
    /// For each other server, when it wrote the first event that has arrived since the cursor.
    since: HashMap<OwnedServerName, Millis>,
    /// The homeserver may lack events that came before those.
    pub may_lack_some: bool,
    margin: usize,
    /// How many old events the search has passed: in all, and in a row.
    old: usize,
    run: usize,
}

impl Late {
    pub fn new(floor: Option<Millis>, federated: bool) -> Self {
        Self { floor, margin: if federated { MARGIN } else { 0 }, ..Self::default() }
    }

    /// Asks for the first page between two syncs, which begins where the deepest-lying of their events is.
    pub async fn ask(&mut self, open: &OpenRoom, synced: &str, until: &str) -> Result<(), MatrixError> {
        let Some(floor) = self.floor.filter(|_| self.margin > 0 && synced != until) else { return Ok(()) };
        let mut pages = Pages::new(Direction::Forward, page_start(synced), Some(until));
        let page = pages.next(&open.client().api, &open.room.id, PAGE_SIZE).await?;
        // With nothing to give, Dendrite gives history that it fetches from other servers.
        for event in page.iter().filter_map(|raw| Event::read(raw)).filter(|event| event.time >= floor) {
            if event.sender.server_name() != open.client().user_id().server_name() {
                self.since.entry(event.sender.server_name().to_owned()).or_insert(event.time);
                self.may_lack_some = true;
            }
            self.lowest.get_or_insert(event.id);
        }
        Ok(())
    }

    /// After a long split a server sends only its newest events. Synapse fetches the others when a client pages by
    /// their place, and waits for them only if that page is not full. So this asks for an empty one.
    pub async fn have_fetched(&mut self, open: &OpenRoom, at: &str) {
        if self.may_lack_some {
            let empty = open.client().api.page(&open.room.id, Direction::Backward, (Some(at), Some(at)), PAGE_SIZE);
            self.may_lack_some = !matches!(empty.await, Err(MatrixError::Interrupted));
        }
    }

    /// Whether an event has arrived that the search has not met yet.
    pub fn awaits_one(&self) -> bool {
        self.lowest.is_some()
    }

    pub fn meet(&mut self, id: Option<&OwnedEventId>) {
        if self.lowest.take_if(|lowest| Some(&*lowest) == id).is_some() {
            self.run = 0;
        }
    }

    /// Judges the next event behind the newest one that was read. `unread` is `None` for one that was read too.
    pub fn is_new(&mut self, unread: Option<Event>) -> bool {
        let is_new = unread.is_some_and(|event| {
            let follows_arrival = self.since.get(event.sender.server_name()).is_some_and(|first| event.time >= *first);
            self.floor.is_some_and(|floor| event.time >= floor) && (self.old < REMEMBERED || follows_arrival)
        });
        (self.old, self.run) = if is_new { (self.old, 0) } else { (self.old + 1, self.run + 1) };
        is_new
    }

    /// Whether nothing new lies further back.
    pub async fn is_done(&mut self, open: &OpenRoom) -> Result<bool, MatrixError> {
        if self.run < self.margin {
            return Ok(false);
        }
        // Some servers page past `to`. Then the event has come after the gap, and the search would never meet it.
        if self.awaits_one() && !std::mem::replace(&mut self.is_lowest_checked, true) {
            let mut newest = Pages::new(Direction::Backward, None, None);
            let page = newest.next(&open.client().api, &open.room.id, MARGIN).await?;
            self.lowest.take_if(|lowest| page.iter().any(|raw| id_of(raw).as_ref() == Some(lowest)));
        }
        Ok(!self.awaits_one())
    }
}

#[cfg(test)]
#[test]
fn behind_what_the_journal_remembers_only_a_server_that_was_late_has_new_events() {
    let event = |sender: &str, time: Millis| {
        Event::from_value(
            serde_json::json!({"event_id": "$e", "type": "t", "sender": sender, "origin_server_ts": time}),
        )
    };
    let mut late = Late::new(Some(100), true);
    late.since.insert("late.test".try_into().unwrap(), 500);
    let cases = [("@a:late.test", 500), ("@a:late.test", 499), ("@a:other.test", 600), ("@a:late.test", 99)];
    assert_eq!(cases.map(|(sender, time)| late.is_new(event(sender, time))), [true, true, true, false]);
    (0..REMEMBERED).for_each(|_| assert!(!late.is_new(None)));
    assert_eq!(cases.map(|(sender, time)| late.is_new(event(sender, time))), [true, false, false, false]);
}
