//! A room's task: gives its events to its reader once and in order, from the room's own cursor.
//!
//! What the sync loop kept is used only if it follows the cursor without a gap. In every other case (a start, a gap, a
//! failure, a reader that was full) the events are paged back to the cursor, so no case needs its own logic.

use std::collections::HashSet;
use std::sync::atomic::Ordering;

use futures_util::future::OptionFuture;
use serde_json::value::RawValue;
use tokio::time::{Instant, sleep_until};

use super::beginning;
use super::cursor::Cursor;
use super::decoder::Decoder;
use super::gap::{Gap, drop_history};
use super::holes::{self, Retries};
use super::patience::Patience;
use super::reader::{Arrived, Reader};
use super::reading::Reading;
use crate::backoff::Backoff;
use crate::bridge::error::Result;
use crate::bridge::open_room::OpenRoom;
use crate::journal::database::Flush;
use crate::journal::room::StoredRoom;
use crate::matrix::events::event::id_of;
use crate::matrix::room::state::{Membership, Unread, keep_recent};
use crate::matrix::sync::first_cursor::FirstCursor;
use crate::support::Millis;

struct Stream<'a, R> {
    open: &'a OpenRoom,
    reader: &'a R,
    /// Runs ahead of the stored cursor over stretches that hold no event.
    cursor: Option<Cursor>,
    /// Unset until it is read from the journal.
    reading: Option<Reading>,
    /// The last events that syncs have given, until they are read.
    recent: Vec<Box<RawValue>>,
    /// Events may have passed by since the cursor.
    behind: bool,
    decoder: Decoder<'a, R>,
    encryption_stored: bool,
    /// What is left of the gap in which the reader became full.
    gap: Option<Gap>,
    retries: Retries,
    patience: Patience,
    /// Apart from the other, since it is asked for with every sync.
    patience_for_keys: Patience,
}

pub async fn read(open: &OpenRoom, stored: StoredRoom, reader: &impl Reader) {
    let encrypted = stored.facts.encryption.is_some();
    let mut stream = Stream {
        open,
        reader,
        cursor: stored.cursor.as_deref().map(Cursor::read),
        reading: None,
        recent: Vec::new(),
        behind: true,
        decoder: Decoder::new(open, reader, encrypted),
        encryption_stored: encrypted,
        gap: None,
        retries: Retries::default(),
        patience: Patience::default(),
        patience_for_keys: Patience::default(),
    };
    let (mut keys, mut new_keys) = (open.client().new_keys.subscribe(), true);
    let mut backoff = Backoff::up_to(30);
    loop {
        if !open.client().link().is_up() {
            open.client().until_up().await;
            stream.patience.reset();
            stream.patience_for_keys.reset();
        }
        if open.room.membership() != Membership::Unknown {
            new_keys |= keys.borrow_and_update().has_changed();
            if let Err(error) = stream.catch_up(new_keys).await {
                stream.behind = true;
                open.fault.set(format_args!("reading the room {}", open.room.id), &error);
                backoff.pause_at_least(error.retry_after()).await;
                continue;
            }
            new_keys = false;
            open.fault.clear();
            backoff.reset();
            stream.patience.reset();
        }
        let may_read = !stream.behind && !reader.is_full();
        let with_holes = stream.reading.clone().filter(|reading| may_read && !reading.holes.is_empty());
        let has_holes = with_holes.is_some();
        let overdue_at = stream.decoder.overdue_at().filter(|_| open.room.membership() != Membership::Unknown);
        tokio::select! {
            () = open.room.synced.notified() => {}
            _ = keys.changed(), if stream.decoder.awaits_keys => new_keys = true,
            Some(()) = OptionFuture::from(overdue_at.map(sleep_until)) => new_keys = true,
            () = reader.has_room(), if open.backlogged.load(Ordering::Relaxed) => {}
            (events, left) = stream.retries.next(open, with_holes.unwrap_or_default()), if has_holes => {
                if stream.fill_hole(&events, left).await.is_err() {
                    stream.retries.put_off();
                }
            }
        }
    }
}

impl<R: Reader> Stream<'_, R> {
    async fn catch_up(&mut self, new_keys: bool) -> Result<()> {
        let open = self.open;
        let (Unread { until, newest, events, is_whole }, joined, encryption, upgraded) = {
            let mut state = open.room.state();
            (
                state.take_unread(),
                state.membership == Membership::Joined,
                state.encryption.clone(),
                state.tombstone.is_some(),
            )
        };
        self.behind |= !keep_recent(&mut self.recent, events, is_whole);
        let encrypted = encryption.is_some();
        if encrypted && !self.encryption_stored {
            let id = open.room.id.clone();
            // Anything that is sent to the room is flushed first, and this with it.
            open.journal()
                .commit(Flush::Later, move |tables| tables.change_room(&id, |facts| facts.encryption = encryption))
                .await?;
            self.encryption_stored = true;
        }
        if joined {
            match open.client().prepare_keys(&open.room).await {
                Ok(()) => self.patience_for_keys.reset(),
                // Nobody can write to a device that has published no keys. Without the members' keys we can still read.
                Err(error) if open.client().has_published_keys() && self.patience_for_keys.gives_up(&error) => {}
                Err(error) => return Err(error.into()),
            }
        }
        if new_keys && self.decoder.awaits_keys {
            self.decoder.retry(self.cursor.as_ref(), encrypted, &mut self.patience).await?;
        }
        let left_with_news = !self.behind && !self.recent.is_empty();
        self.behind = match until.as_deref().filter(|_| joined || left_with_news) {
            Some(until) => !self.advance(until, newest, encrypted).await?,
            None => true,
        };
        open.read_until.send_replace(Some(until.unwrap_or_default()));
        // Its successor waits until it has been read to its end.
        if upgraded {
            open.client().mark_changed(&open.room.id);
        }
        Ok(())
    }

    /// Reads up to `until`, and tells whether it got there.
    async fn advance(&mut self, until: &str, newest: Option<Box<RawValue>>, encrypted: bool) -> Result<bool> {
        let (open, key) = (self.open, self.open.key);
        if self.cursor.is_none() {
            self.place_cursor(until, newest.as_deref(), encrypted).await?;
        } else if self.reading.is_none() {
            self.reading = Some(open.journal().read(move |tables| Reading::load(tables, key)).await?);
        }
        if self.behind {
            if !self.read_gaps(until, newest.as_deref()).await? {
                return Ok(false);
            }
        } else if !self.recent.is_empty() {
            if self.is_full() {
                return Ok(false);
            }
            let events = std::mem::take(&mut self.recent);
            self.deliver(&events, Cursor::at(until), Arrived::Live).await.inspect_err(|_| self.recent = events)?;
        }
        (self.cursor, self.decoder.is_encrypted) = (Some(Cursor::at(until)), encrypted);
        self.recent.clear();
        // A cursor that an earlier release has placed has no floor yet.
        if self.floor().is_none() {
            let floor = FirstCursor::after(until, newest.as_deref(), open.client().user_id()).floor;
            self.store(Reading { floor: Some(floor), ..self.reading.clone().unwrap_or_default() }).await?;
        }
        Ok(true)
    }

    /// First what is left of an earlier gap, and then the one up to `until`.
    async fn read_gaps(&mut self, until: &str, newest: Option<&RawValue>) -> Result<bool> {
        loop {
            let (open, is_quiet) = (self.open, self.has_seen(newest).await?);
            let cursor = self.cursor.clone().unwrap_or_else(|| Cursor::at(until));
            if self.gap.is_none() && cursor == Cursor::at(until) && (is_quiet || newest.is_none()) {
                return Ok(true);
            }
            if self.is_full() {
                return Ok(false);
            }
            let mut gap = self.gap.take();
            if gap.is_none() {
                gap = Gap::find(open, (&cursor, until), (self.floor(), is_quiet), &mut self.patience).await?;
            }
            let Some(gap) = gap else { return Ok(true) };
            let is_last = gap.until == until;
            if !self.read_gap(gap, newest.filter(|_| is_last), is_last).await? {
                return Ok(false);
            }
            if is_last {
                return Ok(true);
            }
        }
    }

    /// The sync's own events come at the end of the `last` gap, since a page may lack them.
    async fn read_gap(&mut self, mut gap: Gap, mut newest: Option<&RawValue>, is_last: bool) -> Result<bool> {
        loop {
            let began = Instant::now();
            let (mut events, cursor) = gap.next(self.open, &mut self.patience).await?;
            let ids: HashSet<_> = events.iter().map(|raw| id_of(raw)).collect();
            self.recent.retain(|raw| !ids.contains(&id_of(raw)));
            newest.take_if(|raw| ids.contains(&id_of(raw)));
            if gap.is_read() {
                let mut synced = if is_last { self.recent.clone() } else { Vec::new() };
                drop_history(&mut synced, self.floor());
                synced.extend(newest.map(ToOwned::to_owned));
                if let Some(hole) = gap.hole.filter(|(from, to)| from != to) {
                    self.note_hole(hole, &synced, newest).await?;
                }
                events.extend(synced);
                return self.deliver(&events, Cursor::at(&gap.until), Arrived::Missed).await.map(|()| true);
            }
            if let Some(cursor) = cursor.or_else(|| self.cursor.clone()) {
                self.deliver(&events, cursor, Arrived::Missed).await?;
            }
            if self.is_full() {
                gap.release();
                self.gap = Some(gap);
                return Ok(false);
            }
            self.open.give_way(began).await;
        }
    }

    async fn note_hole(
        &mut self,
        hole: (String, String),
        read: &[Box<RawValue>],
        newest: Option<&RawValue>,
    ) -> Result<()> {
        let mut reading = self.reading.clone().unwrap_or_default();
        holes::add(&mut reading, hole, read);
        self.store(reading).await?;
        self.retries = Retries::default();
        if !self.has_seen(newest).await? {
            self.report_missed();
        }
        Ok(())
    }

    fn report_missed(&self) {
        tracing::warn!("the homeserver does not give some events of {}; reading on without them", self.open.room.id);
        self.reader.has_missed_some();
    }

    async fn fill_hole(&mut self, events: &[Box<RawValue>], left: Reading) -> Result<()> {
        if let Some(cursor) = self.cursor.clone() {
            self.deliver(events, cursor, Arrived::Missed).await?;
        }
        self.store(left).await
    }

    async fn store(&mut self, reading: Reading) -> Result<()> {
        let (key, stored) = (self.open.key, reading.clone());
        self.open.journal().write_together(move |tables| stored.store(tables, key)).await?;
        self.reading = Some(reading);
        Ok(())
    }

    fn floor(&self) -> Option<Millis> {
        self.reading.as_ref()?.floor
    }

    fn is_full(&self) -> bool {
        let full = self.reader.is_full();
        self.open.backlogged.store(full, Ordering::Relaxed);
        full
    }

    async fn has_seen(&self, event: Option<&RawValue>) -> Result<bool> {
        let (key, Some(id)) = (self.open.key, event.and_then(id_of)) else { return Ok(false) };
        Ok(self.open.journal().read(move |tables| tables.has_seen(key, id.as_str())).await?)
    }

    async fn place_cursor(&mut self, until: &str, newest: Option<&RawValue>, encrypted: bool) -> Result<()> {
        let (open, id) = (self.open, self.open.room.id.clone());
        let start = open.journal().read(move |tables| tables.room(&id)).await?.facts.start;
        let first = match start {
            None => FirstCursor::after(until, newest, open.client().user_id()),
            Some(start) => beginning::search(open, start, until, newest).await,
        };
        let has_failed = self.patience.or_give_up(first.failure.map_or(Ok(()), Err))?.is_none();
        let hole = start.filter(|_| has_failed).map(|start| holes::before(&first.cursor, start, newest));
        let holes = Vec::from_iter(hole);
        let (cursor, reading) = (Cursor::within(&first.cursor, until), Reading { floor: Some(first.floor), holes });
        self.decoder.is_encrypted = encrypted;
        if first.is_cut_short {
            // No history was met, so this is the event that the search for the gap can stop at. Its commit places the
            // cursor, which would otherwise stand past it after a crash. From then on the search must not be repeated:
            // one that succeeded would drop the hole, and the gap would still stop at this event.
            self.store(reading.clone()).await?;
            self.deliver(first.next_event.as_slice(), cursor.clone(), Arrived::Missed).await?;
            self.report_missed();
        }
        let (id, placed, stored) = (open.room.id.clone(), cursor.text(), reading.clone());
        let place = open.journal().write_together(move |tables| {
            let key = tables.change_room(&id, |facts| facts.start = None)?.key;
            tables.mark_seen(key, first.history)?;
            stored.store(tables, key)?;
            tables.move_cursor(key, Some(&placed))
        });
        place.await?;
        (self.cursor, self.reading) = (Some(cursor), Some(reading));
        self.recent.clear();
        Ok(())
    }

    async fn deliver(&mut self, raws: &[Box<RawValue>], cursor: Cursor, arrived: Arrived) -> Result<()> {
        self.decoder.deliver(raws, &cursor, arrived, &mut self.patience).await?;
        self.cursor = Some(cursor);
        Ok(())
    }
}
