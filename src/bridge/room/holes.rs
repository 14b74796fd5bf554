//! Stretches of a room that the homeserver would not give. The room reads on, and asks for them again in between.

use std::sync::Arc;
use std::time::Duration;

use ruma::OwnedEventId;
use serde_json::value::RawValue;
use tokio::time::{Instant, sleep_until};

use super::beginning;
use super::gap::{PAGE_SIZE, drop_history};
use super::reading::{Hole, Reading};
use crate::bridge::error::Result;
use crate::bridge::open_room::OpenRoom;
use crate::bridge::served::limits::Limit;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::catalogue::words;
use crate::journal::room::Start;
use crate::matrix::api::Direction;
use crate::matrix::events::event::Event;
use crate::matrix::sync::first_cursor::page_start;
use crate::matrix::sync::pages::Pages;
use crate::support::{HOUR, Millis, is_older_than, now};

const MAX_HOLES: usize = 16;
const LIFE: Millis = 7 * 24 * HOUR;
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const MAX_PAUSE: Duration = Duration::from_secs(900);

pub fn report(room: &Arc<ServedRoom>) {
    if room.policy().gives_notices && room.limits.admit(Limit::RoomHint, "", None) {
        room.tell_soon(room.own_chat.notice(&words!(room.language(), "missed-some"), None, None));
    }
}

/// `read` are the newest events up to `to`, which a sync has given.
pub fn add(reading: &mut Reading, (from, to): (String, String), read: &[Box<RawValue>]) {
    let read = read.iter().filter_map(|raw| id_and_time(raw)).collect();
    reading.holes.push(Hole { from, to, read, opened: now(), start: None });
    reading.holes.drain(..reading.holes.len().saturating_sub(MAX_HOLES));
}

/// What lies between a `start` and the position `to`, which is as far back as the search for it has got. All from there
/// up to the sync's `newest` event is read at once.
pub fn before(to: &str, start: Start, newest: Option<&RawValue>) -> Hole {
    let read = Vec::from_iter(newest.and_then(id_and_time));
    Hole { from: to.into(), to: to.into(), read, opened: now(), start: Some(start) }
}

fn id_and_time(raw: &RawValue) -> Option<(OwnedEventId, Millis)> {
    Event::read(raw).map(|event| (event.id, event.time))
}

/// When to ask next.
pub struct Retries {
    due: Instant,
    pause: Duration,
}

impl Default for Retries {
    fn default() -> Self {
        Self { due: Instant::now() + FIRST_PAUSE, pause: FIRST_PAUSE }
    }
}

impl Retries {
    /// Waits until the server gives a page of a hole, or one is too old. Gives the new events, and what is left to ask
    /// for after them. It may be cancelled.
    pub async fn next(&mut self, open: &OpenRoom, mut reading: Reading) -> (Vec<Box<RawValue>>, Reading) {
        loop {
            sleep_until(self.due).await;
            open.client().until_up().await;
            for at in 0..reading.holes.len() {
                let mut hole = reading.holes[at].clone();
                let (mut events, is_left) = match page(open, &mut hole, &mut reading.floor).await {
                    Ok(page) => page,
                    Err(_) if is_older_than(hole.opened, LIFE) => (Vec::new(), false),
                    Err(_) => continue,
                };
                drop_history(&mut events, reading.floor);
                reading.holes.splice(at..=at, is_left.then_some(hole));
                return (events, reading);
            }
            self.put_off();
        }
    }

    pub fn put_off(&mut self) {
        self.pause = (self.pause * 2).min(MAX_PAUSE);
        self.due = Instant::now() + self.pause;
    }
}

/// Also tells whether more is left. A hole whose start is found moves the room's `floor` there.
async fn page(open: &OpenRoom, hole: &mut Hole, floor: &mut Option<Millis>) -> Result<(Vec<Box<RawValue>>, bool)> {
    if let Some(start) = hole.start.take() {
        let first = beginning::search(open, start, &hole.to, None).await;
        first.failure.map_or(Ok(()), Err)?;
        (hole.from, *floor) = (first.cursor, Some(first.floor));
        return Ok((Vec::from_iter(first.next_event), hole.from != hole.to));
    }
    let mut pages = Pages::new(Direction::Forward, page_start(&hole.from), Some(&hole.to));
    let page = pages.next(&open.client().api, &open.room.id, PAGE_SIZE).await?;
    hole.from = pages.from.unwrap_or_default();
    let (mut events, mut newest) = (Vec::new(), None);
    for (event, raw) in page.into_iter().filter_map(|raw| Some((Event::read(&raw)?, raw))) {
        // Some servers page past `to`, into events that the journal may have forgotten by now.
        if newest.is_some_and(|time| event.time > time) {
            return Ok((events, false));
        }
        match hole.read.iter().position(|(id, _)| *id == event.id) {
            Some(at) if at + 1 == hole.read.len() => newest = hole.read.iter().map(|(_, time)| *time).max(),
            Some(_) => {}
            None => events.push(raw),
        }
    }
    Ok((events, !pages.ended))
}
