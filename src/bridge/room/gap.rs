//! What a room has missed between its cursor and a sync, page by page and oldest first.

use std::collections::VecDeque;

use serde_json::value::RawValue;

use super::anchor::{self, End, Part};
use super::cursor::Cursor;
use super::late::Late;
use super::patience::Patience;
use crate::bridge::error::Result;
use crate::bridge::open_room::OpenRoom;
use crate::matrix::api::Direction;
use crate::matrix::events::event::Event;
use crate::matrix::sync::first_cursor::{BEGINNING, page_start};
use crate::matrix::sync::pages::Pages;
use crate::support::Millis;

pub const PAGE_SIZE: usize = 200;

pub struct Gap {
    pub until: String,
    /// Where the search has not found the gap's beginning, the stored position must do.
    forward: Option<Pages>,
    parts: VecDeque<Part>,
    /// The position before the first of the parts.
    searched_to: String,
    /// The positions between which the server gives nothing.
    pub hole: Option<(String, String)>,
    floor: Option<Millis>,
}

/// A position that does not come from a sync may lie in history.
pub fn drop_history(events: &mut Vec<Box<RawValue>>, floor: Option<Millis>) {
    events.retain(|raw| Event::read(raw).zip(floor).is_none_or(|(event, floor)| event.time >= floor));
}

impl Gap {
    /// `is_quiet` says that the newest event of the sync was read. `None` if there is no gap.
    pub async fn find(
        open: &OpenRoom,
        (cursor, until): (&Cursor, &str),
        (floor, is_quiet): (Option<Millis>, bool),
        patience: &mut Patience,
    ) -> Result<Option<Self>> {
        let mut late = Late::new(floor, open.room.state().federated);
        let asked = patience.or_give_up(late.ask(open, &cursor.synced, until).await)?;
        // That spares a start the search in each quiet room. In the middle of a gap, the newest may have been a late one.
        if is_quiet && cursor.page == cursor.synced && asked.is_some() && !late.awaits_one() {
            return Ok(None);
        }
        let (key, from_beginning) = (open.key, cursor.page == BEGINNING);
        let (mut parts, end) = if from_beginning || open.journal().read(move |tables| tables.has_seen_any(key)).await? {
            anchor::find(open, until, late, patience).await?
        } else {
            (VecDeque::new(), End::TooFar)
        };
        let searched_to = match end {
            End::Anchored => None,
            End::Beginning if from_beginning => None,
            End::Failed(position) => Some(position),
            End::Beginning | End::TooFar => {
                parts.clear();
                Some(until.to_owned())
            }
        };
        let forward =
            searched_to.is_some().then(|| Pages::new(Direction::Forward, page_start(&cursor.page), Some(until)));
        let searched_to = searched_to.unwrap_or_default();
        Ok(Some(Self { until: until.to_owned(), forward, parts, searched_to, hole: None, floor }))
    }

    pub fn is_read(&self) -> bool {
        self.forward.is_none() && self.parts.is_empty()
    }

    /// For a reader that is full, and may stay so for long.
    pub fn release(&mut self) {
        self.parts.iter_mut().for_each(Part::release);
    }

    /// The next events, and the cursor after them if they move it.
    pub async fn next(
        &mut self,
        open: &OpenRoom,
        patience: &mut Patience,
    ) -> Result<(Vec<Box<RawValue>>, Option<Cursor>)> {
        let Some(mut pages) = self.forward.take() else {
            let Some(mut part) = self.parts.pop_front() else { return Ok((Vec::new(), None)) };
            let before = part.before.take().filter(|_| self.hole.is_none());
            let mut events = part.events(open).await?;
            drop_history(&mut events, self.floor.filter(|_| self.hole.is_some()));
            return Ok((events, before.map(|page| Cursor::within(&page, &self.until))));
        };
        let page = patience.or_give_up(pages.next(&open.client().api, &open.room.id, PAGE_SIZE).await)?;
        let reached = pages.from.clone().unwrap_or_default();
        let Some(mut events) = page else {
            self.hole = Some((reached, self.searched_to.clone()));
            return Ok((Vec::new(), None));
        };
        drop_history(&mut events, self.floor);
        if pages.ended {
            self.parts.clear();
        } else {
            self.forward = Some(pages);
        }
        Ok((events, Some(Cursor::within(&reached, &self.until))))
    }
}
