//! Turns a room's raw events into batches for its reader: without repeats, and decrypted. An event whose key has not
//! come waits in the journal, and is tried again.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::value::RawValue;
use tokio::time::Instant;

use super::cursor::Cursor;
use super::patience::Patience;
use super::reader::{Arrived, Batch, Progress, Reader};
use crate::bridge::error::Result;
use crate::bridge::open_room::OpenRoom;
use crate::journal::database::Flush;
use crate::matrix::crypto::rooms::Opened;
use crate::matrix::crypto::status::Unreadable;
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::Event;
use crate::support::digest;

/// A key that is this late is unlikely to come.
const KEY_GRACE: Duration = Duration::from_secs(15);

pub struct Decoder<'a, R> {
    open: &'a OpenRoom,
    reader: &'a R,
    /// Whether the room was encrypted at the cursor. Plain messages from before that count, although we read them later.
    pub is_encrypted: bool,
    /// Events may be waiting for their keys.
    pub awaits_keys: bool,
    overdue_at: Option<Instant>,
}

impl<'a, R: Reader> Decoder<'a, R> {
    pub fn new(open: &'a OpenRoom, reader: &'a R, is_encrypted: bool) -> Self {
        Self { open, reader, is_encrypted, awaits_keys: true, overdue_at: Some(Instant::now() + KEY_GRACE) }
    }

    /// When the events that still wait are to be tried once more, and reported.
    pub fn overdue_at(&self) -> Option<Instant> {
        self.overdue_at.filter(|_| self.awaits_keys)
    }

    /// Tries again the events that wait for their keys. Only a room that `is_encrypted_now` can have any.
    pub async fn retry(
        &mut self,
        cursor: Option<&Cursor>,
        is_encrypted_now: bool,
        patience: &mut Patience,
    ) -> Result<()> {
        self.awaits_keys = is_encrypted_now;
        let (key, mut position) = (self.open.key, 0);
        while let Some(cursor) = cursor.filter(|_| is_encrypted_now) {
            let next = self.open.journal().commit(Flush::Later, move |tables| {
                tables.give_up_on_keys(key).and_then(|()| tables.awaiting_keys(key, position))
            });
            let (positions, raws): (Vec<_>, Vec<_>) = next.await?.into_iter().unzip();
            let Some(last) = positions.last() else {
                self.awaits_keys = position > 0;
                break;
            };
            position = *last;
            self.deliver(&raws, cursor, Arrived::Late, patience).await?;
        }
        self.overdue_at.take_if(|at| *at <= Instant::now());
        Ok(())
    }

    /// Gives the reader these events, which end at `cursor`.
    pub async fn deliver(
        &mut self,
        raws: &[Box<RawValue>],
        cursor: &Cursor,
        arrived: Arrived,
        patience: &mut Patience,
    ) -> Result<()> {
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
        let (mut events, mut encrypted) = (Vec::new(), self.is_encrypted);
        for (outer, raw) in outers {
            encrypted |= outer.kind == "m.room.encryption" && outer.state_key.as_deref() == Some("");
            let (id, wanted) = (outer.id.clone(), self.reader.wants(&outer.sender));
            let (heading, relation) = (outer.heading(), outer.content["m.relates_to"].clone());
            let sketch = || Event { content: serde_json::json!({"m.relates_to": relation}), ..heading };
            // Element sends these in the clear, which the emoji make safe.
            self.take_verification(&outer).await;
            let opened = match self.decrypt(raw, outer, encrypted, wanted).await {
                // It waits like one whose key is late, and is tried again with those.
                Err(error) if late || matches!(error, MatrixError::KeyStore(_)) || patience.gives_up(&error) => {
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
        self.awaits_keys |= !progress.undecrypted.is_empty();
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
        self.is_encrypted = encrypted;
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
