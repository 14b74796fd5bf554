//! Finds a gap's events by paging back to those that we have read, since a stored position cannot be trusted: a restored
//! homeserver gives old positions to new events, and servers differ in whether a page includes the event at one.

use std::collections::{HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use ruma::OwnedEventId;
use serde_json::value::RawValue;

use super::late::{self, Late};
use super::patience::Patience;
use crate::bridge::error::Result;
use crate::bridge::open_room::OpenRoom;
use crate::matrix::api::Direction;
use crate::matrix::events::event::{Event, id_of};
use crate::matrix::sync::pages::Pages;

/// Most gaps are short, and a short page is much cheaper.
const FIRST_PAGE_SIZE: usize = 50;
const PAGE_SIZE: usize = 500;
const MAX_EVENTS: usize = 100_000;
/// Some servers give no more than 100 events a page.
const MAX_PAGES: usize = MAX_EVENTS / 100;
/// What the search has fetched is kept up to this size. The newer part of a larger gap is fetched again.
const MAX_KEPT_BYTES: usize = 8 << 20;
/// Late events may have moved some of a page's events to the pages behind it.
const MAX_PAGES_AGAIN: usize = 20;

/// The new events of one page.
pub struct Part {
    from: String,
    /// Newest first. Those that are not kept are in `released`.
    events: Vec<Box<RawValue>>,
    released: HashSet<u64>,
    /// The position before the page, unless events that were read lie after that.
    pub before: Option<String>,
}

/// How the search has ended.
pub enum End {
    /// At events that were read. The parts are the whole gap.
    Anchored,
    /// At the room's beginning, without meeting any.
    Beginning,
    TooFar,
    /// The server gives nothing behind this position.
    Failed(String),
}

fn fingerprint(raw: &RawValue) -> u64 {
    let mut hasher = DefaultHasher::new();
    id_of(raw).hash(&mut hasher);
    hasher.finish()
}

impl Part {
    fn bytes(&self) -> usize {
        self.events.iter().map(|event| event.get().len()).sum()
    }

    pub fn release(&mut self) {
        self.released.extend(std::mem::take(&mut self.events).iter().map(|raw| fingerprint(raw)));
    }

    /// Oldest first.
    pub async fn events(mut self, open: &OpenRoom) -> Result<Vec<Box<RawValue>>> {
        let mut pages = Pages::new(Direction::Backward, Some(&self.from), None);
        for _ in 0..MAX_PAGES_AGAIN {
            if self.released.is_empty() || pages.ended {
                break;
            }
            let size = self.released.len().max(FIRST_PAGE_SIZE);
            let page = pages.next(&open.client().api, &open.room.id, size).await?;
            self.events.extend(page.into_iter().filter(|raw| self.released.remove(&fingerprint(raw))));
        }
        self.events.reverse();
        Ok(self.events)
    }
}

/// Pages back from `until`, and gives what is unread, oldest first.
pub async fn find(
    open: &OpenRoom,
    until: &str,
    mut late: Late,
    patience: &mut Patience,
) -> Result<(VecDeque<Part>, End)> {
    let mut pages = Pages::new(Direction::Backward, Some(until), None);
    let (mut parts, mut anchored, mut count) = (VecDeque::<Part>::new(), false, 0);
    for number in 0..MAX_PAGES {
        let (began, from) = (tokio::time::Instant::now(), pages.from.clone().unwrap_or_default());
        late.have_fetched(open, &from).await;
        let size = match number {
            0 => FIRST_PAGE_SIZE,
            _ if late.may_lack_some => late::PAGE_SIZE,
            _ => PAGE_SIZE,
        };
        let Some(page) = patience.or_give_up(pages.next(&open.client().api, &open.room.id, size).await)? else {
            return Ok((parts, if anchored && !late.awaits_one() { End::Anchored } else { End::Failed(from) }));
        };
        count += page.len();
        let mut events = Vec::new();
        for ((id, seen), raw) in look_up(open, &page).await?.into_iter().zip(page) {
            anchored |= seen;
            if !anchored || late.is_new((!seen).then(|| Event::read(&raw)).flatten()) {
                events.push(raw);
            }
            late.meet(id.as_ref());
        }
        if !events.is_empty() {
            let before = pages.from.clone().filter(|_| !anchored && !pages.ended);
            parts.push_front(Part { from, events, released: HashSet::new(), before });
            let mut bytes = 0;
            for part in parts.iter_mut().take_while(|part| !part.events.is_empty()) {
                bytes += part.bytes();
                if bytes > MAX_KEPT_BYTES {
                    part.release();
                }
            }
        }
        if pages.ended
            || count >= MAX_EVENTS
            || (anchored && patience.or_give_up(late.is_done(open).await)? == Some(true))
        {
            break;
        }
        open.give_way(began).await;
    }
    let unanchored = if pages.ended { End::Beginning } else { End::TooFar };
    Ok((parts, if anchored { End::Anchored } else { unanchored }))
}

/// Each event's ID, and whether it was read.
async fn look_up(open: &OpenRoom, page: &[Box<RawValue>]) -> Result<Vec<(Option<OwnedEventId>, bool)>> {
    let (key, ids): (_, Vec<_>) = (open.key, page.iter().map(|raw| id_of(raw)).collect());
    let found = open.journal().read(move |tables| {
        let seen = |id: &Option<OwnedEventId>| id.as_ref().map_or(Ok(false), |id| tables.has_seen(key, id.as_str()));
        ids.into_iter().map(|id| seen(&id).map(|seen| (id, seen))).collect()
    });
    Ok(found.await?)
}
