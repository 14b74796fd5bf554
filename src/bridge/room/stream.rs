//! A room's task: gives its events to its reader once and in order, from the room's own cursor.
//!
//! What the sync loop kept is used only if it follows the cursor without a gap. In every other case (a start, a gap, a
//! failure, a reader that was full) the events are paged back to the cursor, so no case needs its own logic.

use std::collections::HashSet;
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde_json::value::RawValue;
use tokio::time::{Instant, sleep_until};

use super::cursor::Cursor;
use super::gap::{Gap, drop_history};
use super::holes::{self, Retries};
use super::patience::Patience;
use super::reader::{Arrived, Batch, Progress, Reader};
use super::reading::Reading;
use crate::backoff::Backoff;
use crate::bridge::error::Result;
use crate::bridge::open_room::OpenRoom;
use crate::journal::database::Flush;
use crate::journal::room::{Start, StoredRoom};
use crate::matrix::crypto::rooms::Opened;
use crate::matrix::crypto::status::Unreadable;
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::{Event, id_of};
use crate::matrix::room::state::{Membership, Unread, keep_recent};
use crate::matrix::sync::first_cursor::{self, BEGINNING, FirstCursor};
use crate::support::{Millis, digest};

/// A key that is this late is unlikely to come.
const KEY_GRACE: Duration = Duration::from_secs(15);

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
    /// Messages from before the room turned encrypted count, although we read them afterwards.
    encrypted_at_cursor: bool,
    encryption_stored: bool,
    /// Events may be waiting for their keys.
    undecrypted: bool,
    /// When those that still wait are to be reported.
    overdue_at: Option<Instant>,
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
        encrypted_at_cursor: encrypted,
        encryption_stored: encrypted,
        undecrypted: true,
        overdue_at: Some(Instant::now() + KEY_GRACE),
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
        tokio::select! {
            () = open.room.synced.notified() => {}
            _ = keys.changed(), if stream.undecrypted => new_keys = true,
            () = sleep_until(stream.overdue_at.unwrap_or_else(Instant::now)), if stream.undecrypted && stream.overdue_at.is_some() && open.room.membership() != Membership::Unknown => new_keys = true,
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
        if new_keys && self.undecrypted {
            self.undecrypted = encrypted;
            self.retry_undecrypted().await?;
            self.overdue_at.take_if(|at| *at <= Instant::now());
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
        (self.cursor, self.encrypted_at_cursor) = (Some(Cursor::at(until)), encrypted);
        self.recent.clear();
        // An earlier release has placed the cursor.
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
        let look_back = |start| open.client().api.first_cursor(&open.room.id, start, until, newest);
        let first = match open.journal().read(move |tables| tables.room(&id)).await?.facts.start {
            None => FirstCursor::after(until, newest, open.client().user_id()),
            Some(Start::Beginning) => FirstCursor { cursor: BEGINNING.into(), ..FirstCursor::default() },
            Some(Start::Invitation) => look_back(first_cursor::Start::Invitation).await,
            Some(Start::At(time)) => look_back(first_cursor::Start::At(time)).await,
        };
        self.patience.bear(first.failure.map_or(Ok(()), Err))?;
        let (cursor, reading) =
            (Cursor::within(&first.cursor, until), Reading { floor: Some(first.floor), holes: Vec::new() });
        let (id, placed, stored) = (open.room.id.clone(), cursor.text(), reading.clone());
        let place = open.journal().write_together(move |tables| {
            let key = tables.change_room(&id, |facts| facts.start = None)?.key;
            tables.mark_seen(key, first.history)?;
            stored.store(tables, key)?;
            tables.move_cursor(key, Some(&placed))
        });
        place.await?;
        (self.cursor, self.reading, self.encrypted_at_cursor) = (Some(cursor), Some(reading), encrypted);
        self.recent.clear();
        if first.is_cut_short {
            self.report_missed();
        }
        Ok(())
    }

    /// Tries again the events that wait for their keys.
    async fn retry_undecrypted(&mut self) -> Result<()> {
        let (key, Some(cursor)) = (self.open.key, self.cursor.clone().filter(|_| self.undecrypted)) else {
            return Ok(());
        };
        let mut position = 0;
        loop {
            let next = self.open.journal().commit(Flush::Later, move |tables| {
                tables.give_up_on_keys(key).and_then(|()| tables.awaiting_keys(key, position))
            });
            let (positions, raws): (Vec<_>, Vec<_>) = next.await?.into_iter().unzip();
            let Some(last) = positions.last() else {
                self.undecrypted = position > 0;
                return Ok(());
            };
            position = *last;
            self.deliver(&raws, cursor.clone(), Arrived::Late).await?;
        }
    }

    async fn deliver(&mut self, raws: &[Box<RawValue>], cursor: Cursor, arrived: Arrived) -> Result<()> {
        let (open, late) = (self.open, arrived == Arrived::Late);
        let mut progress = Progress {
            room: open.key,
            cursor: cursor.text(),
            seen: Vec::new(),
            undecrypted: Vec::new(),
            settled: Vec::new(),
            unreadable: Vec::new(),
        };
        let count = raws.len();
        let mut outers: Vec<_> = raws.iter().filter_map(|raw| Some((Event::read(raw)?, &**raw))).collect();
        progress.unreadable.resize(count - outers.len(), Unreadable::Damaged);
        let (mut failures, overdue) = (Vec::new(), late && self.overdue_at.is_some_and(|at| at <= Instant::now()));
        if !late {
            progress.seen = self.drop_repeats(&mut outers).await?;
        }
        let (mut events, mut encrypted) = (Vec::new(), self.encrypted_at_cursor);
        for (outer, raw) in outers {
            encrypted |= outer.kind == "m.room.encryption" && outer.state_key.as_deref() == Some("");
            let (id, wanted) = (outer.id.clone(), self.reader.wants(&outer.sender));
            let (heading, relation) = (outer.heading(), outer.content["m.relates_to"].clone());
            let sketch = || Event { content: serde_json::json!({"m.relates_to": relation}), ..heading };
            // Element sends these in the clear, which the emoji make safe.
            self.take_verification(&outer).await;
            let opened = match self.decrypt(raw, outer, encrypted, wanted).await {
                // It waits like one whose key is late, and is tried again with those.
                Err(error) if late || matches!(error, MatrixError::KeyStore(_)) || self.patience.gives_up(&error) => {
                    if !late {
                        tracing::warn!("an event of {} cannot be read yet: {error}", open.room.id);
                    }
                    Opened::Undecrypted(Unreadable::NoKey)
                }
                opened => opened?,
            };
            match opened {
                Opened::Undecrypted(reason) => {
                    progress.undecrypted.extend((wanted && (!late || overdue)).then(|| (id, raw.to_owned(), reason)));
                    failures.extend(
                        (wanted && (overdue || (!late && reason != Unreadable::NoKey))).then(|| (sketch(), reason)),
                    );
                }
                Opened::Unreadable(reason) => {
                    progress.unreadable.extend(wanted.then_some(reason));
                    failures.extend(wanted.then(|| (sketch(), reason)));
                    progress.settled.extend(late.then_some(id));
                }
                opened => {
                    if let Opened::Event(event @ Event { encryption: Some(_), .. }) = &opened {
                        self.take_verification(event).await;
                    }
                    events.extend(opened.event().map(|event| Event { late, ..event }));
                    progress.settled.extend(late.then_some(id));
                }
            }
        }
        progress.settled.extend(events.iter().filter_map(|event| event.redacts.clone()));
        self.undecrypted |= !progress.undecrypted.is_empty();
        if !late && !progress.undecrypted.is_empty() {
            self.overdue_at = Some(Instant::now() + KEY_GRACE);
        }

        if !(progress.seen.is_empty()
            && progress.settled.is_empty()
            && progress.undecrypted.is_empty()
            && progress.unreadable.is_empty())
        {
            self.reader.read(Batch { events, arrived, progress, failures }).await?;
        }
        (self.cursor, self.encrypted_at_cursor) = (Some(cursor), encrypted);
        Ok(())
    }

    /// Gives the marks by which the events that stay are known from now on.
    async fn drop_repeats(&self, events: &mut Vec<(Event, &RawValue)>) -> Result<Vec<String>> {
        // A server could repeat a ciphertext under a new event ID.
        let marks = |event: &Event| {
            [event.id.to_string()]
                .into_iter()
                .chain(event.content["ciphertext"].as_str().map(|text| digest(text, 32)))
                .collect()
        };
        let (key, marks): (_, Vec<Vec<String>>) =
            (self.open.key, events.iter().map(|(event, _)| marks(event)).collect());
        let sort = self.open.journal().read(move |tables| {
            let (mut in_batch, mut fresh, mut kept) = (HashSet::new(), Vec::new(), Vec::new());
            for marks in marks {
                let mut repeated = false;
                for mark in &marks {
                    repeated |= !in_batch.insert(mark.clone()) || tables.has_seen(key, mark)?;
                }
                kept.push(!repeated);
                fresh.extend(marks.into_iter().filter(|_| !repeated));
            }
            Ok((fresh, kept))
        });
        let (fresh, kept) = sort.await?;
        let mut kept = kept.into_iter();
        events.retain(|_| kept.next().unwrap_or(false));
        Ok(fresh)
    }

    /// If a step fails, the other client times out, and the person starts again.
    async fn take_verification(&self, event: &Event) {
        if let Err(error) = self.open.client().take_verification(&self.open.room, event).await {
            tracing::warn!("a step of a verification failed: {error}");
        }
    }

    async fn decrypt(
        &self,
        raw: &RawValue,
        outer: Event,
        encrypted: bool,
        wanted: bool,
    ) -> std::result::Result<Opened, MatrixError> {
        match self.open.client().decrypt(&self.open.room, raw, outer, encrypted).await? {
            Opened::Event(event) if self.reader.needs_proof() => self.prove(event, wanted).await,
            opened => Ok(opened),
        }
    }

    async fn prove(&self, event: Event, wanted: bool) -> std::result::Result<Opened, MatrixError> {
        let client = self.open.client();
        if !wanted || event.encryption.is_none() || client.is_from_this_device(&event) {
            return Ok(Opened::Void);
        }
        let doubt = client.doubt(&self.open.room, &event).await?;
        client.note_doubt(&event.sender, doubt);
        Ok(if doubt.is_none() { Opened::Event(event) } else { Opened::Undecrypted(Unreadable::WrongSender) })
    }
}
