//! A room's task: gives its events to its reader once and in order, from the room's own cursor.
//!
//! What the sync loop kept is used only if it follows the cursor without a gap. In every other case (a start, a gap, a
//! failure, a reader that was full) the events are paged from the cursor, so no case needs its own logic.

use std::collections::{HashSet, VecDeque};
use std::sync::atomic::Ordering;
use std::time::Duration;

use ruma::OwnedEventId;
use serde_json::value::RawValue;

use tokio::time::{Instant, sleep_until};

use super::anchor;
use super::open::OpenRoom;
use super::reader::{Arrived, Batch, Progress, Reader};
use crate::backoff::Backoff;
use crate::bridge::error::Result;
use crate::journal::database::Flush;
use crate::journal::room::{Start, StoredRoom};
use crate::matrix::api::Direction;
use crate::matrix::crypto::rooms::Opened;
use crate::matrix::crypto::status::Unreadable;
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::Event;
use crate::matrix::room::state::{Membership, Unread};
use crate::matrix::sync::first_cursor::{self, BEGINNING};
use crate::support::digest;

const PAGE_SIZE: usize = 200;
/// A key that is this late is unlikely to come.
const KEY_GRACE: Duration = Duration::from_secs(15);

struct Stream<'a, R> {
    open: &'a OpenRoom,
    reader: &'a R,
    /// Runs ahead of the stored cursor over stretches that hold no event.
    cursor: Option<String>,
    /// Events may have passed by since the cursor.
    behind: bool,
    /// Messages from before the room turned encrypted count, although we read them afterwards.
    encrypted_at_cursor: bool,
    encryption_stored: bool,
    /// Events may be waiting for their keys.
    undecrypted: bool,
    /// When those that still wait are to be reported.
    overdue_at: Option<Instant>,
    /// The cursor is from a page of this run, and not from a sync or the journal.
    anchored: bool,
}

pub async fn read(open: &OpenRoom, stored: StoredRoom, reader: &impl Reader) {
    let encrypted = stored.facts.encryption.is_some();
    let mut stream = Stream {
        open,
        reader,
        cursor: stored.cursor,
        behind: true,
        encrypted_at_cursor: encrypted,
        encryption_stored: encrypted,
        undecrypted: true,
        overdue_at: Some(Instant::now() + KEY_GRACE),
        anchored: false,
    };
    let (mut keys, mut new_keys) = (open.client().new_keys.subscribe(), true);
    let mut backoff = Backoff::up_to(30);
    loop {
        open.client().until_up().await;
        if open.room.membership() != Membership::Unknown {
            new_keys |= keys.borrow_and_update().has_changed();
            if let Err(error) = stream.catch_up(new_keys).await {
                (stream.behind, stream.anchored) = (true, false);
                open.fault.set(format_args!("reading the room {}", open.room.id), &error);
                backoff.pause_at_least(error.retry_after()).await;
                continue;
            }
            new_keys = false;
            open.fault.clear();
            backoff.reset();
        }
        tokio::select! {
            () = open.room.synced.notified() => {}
            _ = keys.changed(), if stream.undecrypted => new_keys = true,
            () = sleep_until(stream.overdue_at.unwrap_or_else(Instant::now)), if stream.undecrypted && stream.overdue_at.is_some() && open.room.membership() != Membership::Unknown => new_keys = true,
            () = reader.has_room(), if open.backlogged.load(Ordering::Relaxed) => {}
        }
    }
}

impl<R: Reader> Stream<'_, R> {
    async fn catch_up(&mut self, new_keys: bool) -> Result<()> {
        let open = self.open;
        let (mut unread, joined, encryption, upgraded) = {
            let mut state = open.room.state();
            (
                state.take_unread(),
                state.membership == Membership::Joined,
                state.encryption.clone(),
                state.tombstone.is_some(),
            )
        };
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
            open.client().prepare_keys(&open.room).await?;
        }
        if new_keys && self.undecrypted {
            self.undecrypted = encrypted;
            self.retry_undecrypted().await?;
            self.overdue_at.take_if(|at| *at <= Instant::now());
        }
        unread.events.take_if(|_| self.behind);
        let until = unread.until.clone().unwrap_or_default();
        let left_with_news = unread.events.as_ref().is_some_and(|events| !events.is_empty());
        self.behind =
            unread.until.is_none() || !(joined || left_with_news) || !self.advance(unread, &until, encrypted).await?;
        open.read_until.send_replace(Some(until));
        // Its successor waits until it has been read to its end.
        if upgraded {
            open.client().mark_changed(&open.room.id);
        }
        Ok(())
    }

    /// Reads up to `until`, and tells whether it got there.
    async fn advance(
        &mut self,
        Unread { newest, mut events, .. }: Unread,
        until: &str,
        encrypted: bool,
    ) -> Result<bool> {
        let mut cursor = match self.cursor.clone() {
            Some(cursor) => cursor,
            None => self.place_cursor(until, newest.clone(), encrypted).await?,
        };
        let mut more = match &events {
            Some(events) => !events.is_empty(),
            None => (cursor != until || newest.is_some()) && !self.has_seen(newest.clone()).await?,
        };
        let mut fetched = VecDeque::new();
        while more {
            let full = self.reader.is_full();
            self.open.backlogged.store(full, Ordering::Relaxed);
            if full {
                return Ok(false);
            }
            let began = Instant::now();
            let arrived = if events.is_some() { Arrived::Live } else { Arrived::Missed };
            if events.is_none() && !self.anchored && cursor != BEGINNING {
                fetched = anchor::find(self.open, until, newest.clone()).await?;
            }
            let (page, end) = match events.take().map(|events| (events, None)).or_else(|| fetched.pop_front()) {
                Some(page) => page,
                None => self.missed(&cursor, until).await?,
            };
            (more, self.anchored) = (end.is_some(), end.is_some());
            cursor = end.unwrap_or_else(|| until.to_owned());
            self.deliver(page, &cursor, arrived).await?;
            if more {
                self.open.give_way(began).await;
            }
        }
        (self.cursor, self.encrypted_at_cursor, self.anchored) = (Some(until.to_owned()), encrypted, false);
        Ok(true)
    }

    /// If the room's newest event was read, so were all before it. That spares a start one request for each quiet room.
    async fn has_seen(&self, newest: Option<OwnedEventId>) -> Result<bool> {
        let (key, Some(newest)) = (self.open.key, newest) else { return Ok(false) };
        Ok(self.open.journal().read(move |tables| tables.has_seen(key, newest.as_str())).await?)
    }

    async fn place_cursor(&mut self, until: &str, newest: Option<OwnedEventId>, encrypted: bool) -> Result<String> {
        let (open, id) = (self.open, self.open.room.id.clone());
        let look_back = |start| open.client().api.first_cursor(&open.room.id, start, until);
        let (cursor, mut history) = match open.journal().read(move |tables| tables.room(&id)).await?.facts.start {
            None => (until.to_owned(), Vec::new()),
            Some(Start::Beginning) => (BEGINNING.to_owned(), Vec::new()),
            Some(Start::Invitation) => look_back(first_cursor::Start::Invitation).await?,
            Some(Start::At(time)) => look_back(first_cursor::Start::At(time)).await?,
        };
        history.extend(newest.filter(|_| cursor == until).map(String::from));
        let (id, placed) = (open.room.id.clone(), cursor.clone());
        let place = open.journal().write_together(move |tables| {
            let key = tables.change_room(&id, |facts| facts.start = None)?.key;
            tables.mark_seen(key, history)?;
            tables.move_cursor(key, Some(&placed))
        });
        place.await?;
        (self.cursor, self.encrypted_at_cursor, self.anchored) = (Some(cursor.clone()), encrypted, cursor != until);
        Ok(cursor)
    }

    /// One page from `cursor` towards `until`, and where the following page starts.
    async fn missed(&self, cursor: &str, until: &str) -> Result<anchor::Page> {
        let (room, from) = (&self.open.room.id, Some(cursor).filter(|cursor| *cursor != BEGINNING));
        match self.open.client().api.page(room, Direction::Forward, (from, Some(until)), PAGE_SIZE).await {
            Ok(page) => Ok((page.chunk, page.end.filter(|end| end != cursor && end != until))),
            // Asking again would get the same answer for ever, and nothing newer would be read.
            Err(MatrixError::Refused { status: 400 | 403, .. }) => {
                tracing::warn!("the homeserver refuses to show what {room} missed; reading on from now");
                Ok((Vec::new(), None))
            }
            Err(error) => Err(error.into()),
        }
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
            self.deliver(raws, &cursor, Arrived::Late).await?;
        }
    }

    async fn deliver(&mut self, raws: Vec<Box<RawValue>>, cursor: &str, arrived: Arrived) -> Result<()> {
        let (open, late) = (self.open, arrived == Arrived::Late);
        let mut progress = Progress {
            room: open.key,
            cursor: cursor.to_owned(),
            seen: Vec::new(),
            undecrypted: Vec::new(),
            settled: Vec::new(),
            unreadable: Vec::new(),
        };
        let count = raws.len();
        let mut outers: Vec<_> = raws.into_iter().filter_map(|raw| Some((Event::read(&raw)?, raw))).collect();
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
            open.client().take_verification(&open.room, &outer).await?;
            let opened = match open.client().decrypt(&open.room, &raw, outer, encrypted).await? {
                Opened::Event(event) if self.reader.needs_proof() => self.prove(event, wanted).await?,
                opened => opened,
            };
            match opened {
                Opened::Undecrypted(reason) => {
                    progress.undecrypted.extend((wanted && (!late || overdue)).then_some((id, raw, reason)));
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
                        open.client().take_verification(&open.room, event).await?;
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
        (self.cursor, self.encrypted_at_cursor) = (Some(cursor.to_owned()), encrypted);
        Ok(())
    }

    /// Gives the marks by which the events that stay are known from now on.
    async fn drop_repeats(&self, events: &mut Vec<(Event, Box<RawValue>)>) -> Result<Vec<String>> {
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

    async fn prove(&self, event: Event, wanted: bool) -> Result<Opened> {
        let client = self.open.client();
        if !wanted || event.encryption.is_none() || client.is_from_this_device(&event) {
            return Ok(Opened::Void);
        }
        let doubt = client.doubt(&self.open.room, &event).await?;
        client.note_doubt(&event.sender, doubt);
        Ok(if doubt.is_none() { Opened::Event(event) } else { Opened::Undecrypted(Unreadable::WrongSender) })
    }
}
