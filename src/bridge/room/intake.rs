//! Turns a room's events into records in its chats' inboxes, and notes the `actions` that follow.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use ruma::{OwnedEventId, UserId};

use super::actions::Actions;
use super::addressing::LoopGuard;
use super::facts::{Decision, hint};
use super::gather::{Gatherer, Judged};
use super::reader::{Arrived, Batch, Progress, Reader};
use super::{decision, parts, unreadable, voice};
use crate::audience::Place;
use crate::bridge::conversation::{audience, deleted, envelope, notes};
use crate::bridge::error::Result;
use crate::bridge::policy::room::Policy;
use crate::bridge::served::answered::Answered;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::limits::Limit;
use crate::bridge::served::open_requests;
use crate::bridge::served::open_requests::Open;
use crate::bridge::served::room::{MAX_WAITING, ServedRoom, attachment};
use crate::bridge::served::rooms::Rooms;
use crate::bridge::status::ignored::IgnoredReason;
use crate::bridge::tasks::start;
use crate::bridge::texts::catalogue::words;
use crate::bridge::work::notices;
use crate::journal::database::Flush;
use crate::journal::inbox::{self, Arrival};
use crate::journal::record::{Kind, Record};
use crate::journal::seen;
use crate::matrix::events::event::Event;
use crate::matrix::events::message::Message;
use crate::support::{lock, survive};

pub struct Intake {
    pub rooms: Arc<Rooms>,
    pub room: Arc<ServedRoom>,
    /// As the journal has it.
    pub guard: Mutex<LoopGuard>,
}

/// What a batch changes in the journal.
#[derive(Default)]
struct Changes {
    guard: LoopGuard,
    arrivals: Vec<Arrival>,
    /// Each under the edit's own ID.
    edits: Vec<(OwnedEventId, Arrival)>,
    triggers: Vec<String>,
    hidden: Vec<String>,
    refused: Vec<Record>,
    /// Each with whether a conversation may have read it.
    redacted: Vec<(OwnedEventId, bool)>,
    /// What our own posts say that they have answered.
    answered: Vec<Answered>,
}

impl Reader for Intake {
    fn is_full(&self) -> bool {
        *self.room.waiting.borrow() >= MAX_WAITING
    }

    async fn has_room(&self) {
        let _ = self.room.waiting.subscribe().wait_for(|waiting| *waiting < MAX_WAITING).await;
    }

    fn wants(&self, sender: &UserId) -> bool {
        self.room.wants(sender)
    }

    fn has_missed_some(&self) {
        super::holes::report(&self.room);
    }

    async fn read(&self, Batch { events, arrived, progress, failures }: Batch) -> Result<()> {
        let settings = self.room.policy();
        self.prepare(&events, &settings).await?;
        let gatherer = Gatherer { rooms: &self.rooms, room: &self.room, settings: &settings, arrived };
        let (mut changes, mut actions) =
            (Changes { guard: *lock(&self.guard), ..Changes::default() }, Actions::default());
        for event in &events {
            // Reading the same event again would only repeat a panic.
            survive(self.take(&gatherer, event, &mut changes, &mut actions)).await.transpose()?;
        }
        let is_done =
            |record: &Record| changes.answered.iter().any(|answered| answered.also.contains(&record.event_id));
        actions.jobs.retain(|(_, record, _)| !is_done(record));
        let (own, language) = (self.room.own_chat.clone(), self.room.language());
        actions.jobs.extend(
            changes
                .refused
                .last()
                .map(|record| (own, record.clone(), Decision::Failed(words!(language, "too-many-chats")))),
        );
        // A chat that is free stores an envelope next, and that flush also covers this commit. Jobs act at once, so
        // what they act on must be on disk first.
        let is_free = |chat: &Arc<Chat>| self.room.handoff(chat).is_some_and(|handoff| !handoff.is_busy());
        let flush =
            if actions.jobs.is_empty() && actions.woken.values().any(is_free) { Flush::Later } else { Flush::Now };
        let is_plain = actions.jobs.is_empty()
            && changes.edits.is_empty()
            && changes.redacted.is_empty()
            && arrived == Arrived::Live;
        let has_words = changes.arrivals.iter().any(|arrival| arrival.kind == Kind::Trigger && !arrival.record.bare);
        let waited = self.longest_wait(&events, &changes).filter(|_| arrived != Arrived::Late);
        let waiting = self.commit(flush, progress, changes).await?;
        waited.inspect(|(chat, waited)| notices::tell_of_outage(&self.room, chat, *waited));
        actions.trigger_is_next = is_plain && has_words && waiting == 1;
        actions.run(&self.rooms, &self.room);
        unreadable::report(&self.room, failures);
        Ok(())
    }
}

impl Intake {
    /// How long the batch's first request was on the server. That is by the server's clock alone, which may not be ours.
    fn longest_wait(&self, events: &[Event], changes: &Changes) -> Option<(Arc<Chat>, Duration)> {
        let first = changes.arrivals.iter().find(|it| it.kind != Kind::Context && !it.record.expired)?;
        let age = events.iter().find(|event| event.id == first.record.event_id)?.age?;
        Some((self.room.context.chats.get(first.chat)?, Duration::from_millis(age)))
    }

    async fn prepare(&self, events: &[Event], settings: &Policy) -> Result<()> {
        let room = &self.room;
        // A guest may have come and gone while we were not reading.
        let is_guest = |member: &String| {
            member != room.me().as_str() && (!settings.owners.contains(member) || room.is_unconfirmed(member))
        };
        let admits = |event: &&Event| {
            event.kind == "m.room.member" && matches!(event.content["membership"].as_str(), Some("join" | "invite"))
        };
        if events.iter().filter(admits).any(|event| event.state_key.as_ref().is_some_and(is_guest)) {
            for chat in room.chats() {
                audience::leave_if_barred(room, &chat, Place { private: false, ..room.place(&chat) }).await?;
            }
        }
        if settings.thread_conversations && room.context.chats.is_full() {
            let key = room.open.key;
            let removed = room.open.journal().write(move |tables| tables.remove_unused_chats(key)).await?;
            removed.into_iter().for_each(|id| room.context.forget_chat(id));
            lock(&room.threads).retain(|_, chat| room.context.chats.get(chat.id).is_some());
        }
        Ok(())
    }

    async fn take(
        &self,
        gatherer: &Gatherer<'_>,
        sent: &Event,
        changes: &mut Changes,
        actions: &mut Actions,
    ) -> Result<()> {
        let (room, settings) = (&self.room, gatherer.settings);
        let edited = gatherer.edited(sent).await;
        let voice = Message::of(sent).filter(|message| message.is_voice() && (settings.threads || !message.threaded));
        let is_heard = sent.sender != room.me() && settings.hears(&sent.sender) && !gatherer.is_expired(sent);
        let spoken = match voice.as_ref().zip(settings.transcription.as_ref()).filter(|_| is_heard) {
            Some((message, service)) => {
                *lock(&room.speaker) = Some(sent.sender.clone());
                let transcript = voice::transcribe(room, service, sent, message).await;
                lock(&room.speaker).take();
                Some(transcript)
            }
            None => None,
        };
        let transcript = spoken.as_ref().and_then(|spoken| spoken.as_ref().ok());
        let event = edited.as_ref().or(transcript).unwrap_or(sent);
        let Judged { mut decision, mut record, chat, starts_task } =
            gatherer.judge(event, transcript.is_some()).await?;

        let is_person = sent.send_id().is_none() && !settings.agent_senders.contains(&event.sender);
        if let Decision::Context(text) = &mut decision
            && is_person
            && edited.is_none()
            && !gatherer.is_expired(event)
            && parts::continues_request(room, chat.as_deref(), (event, &record), &changes.arrivals).await?
        {
            decision = Decision::Trigger(std::mem::take(text));
        }

        let for_agent =
            matches!(decision, Decision::Ignored | Decision::Context(_) | Decision::Trigger(_) | Decision::Missed(_))
                || matches!(&decision, Decision::Ordered(typed) if typed.command.opens_turn && edited.is_none());
        if for_agent || edited.is_none() {
            room.quotes.remember(event, !for_agent);
        } else if !matches!(decision, Decision::Unverified { .. } | Decision::Hidden) {
            decision = hint(words!(room.language(), "edited-command"));
        }
        if let Some(redacted) = &sent.redacts {
            let may_be_known = sent.sender != room.me() && deleted::may_be_known(room, redacted).await;
            changes.redacted.push((redacted.clone(), may_be_known));
            room.quotes.forget(redacted);
        }
        changes.answered.extend((sent.sender == room.me()).then(|| Answered::of(sent)).flatten());
        changes.hidden.extend(
            (!for_agent).then(|| sent.id.to_string()).into_iter().chain(self.note_order(gatherer, sent, for_agent)),
        );
        let ignore = |reason| room.context.ignored.note(&room.open.room.id, &event.sender, reason);
        if matches!(decision, Decision::Ignored | Decision::Context(_) | Decision::Missed(_))
            && event.sender != room.me()
        {
            decision::why_no_turn(event, settings, gatherer.is_expired(event)).into_iter().for_each(ignore);
        }
        if matches!(decision, Decision::Ignored | Decision::Hidden) && spoken.is_none() {
            return Ok(());
        }
        let Some(chat) = room.open_chat(chat).await? else {
            changes.refused.extend((!matches!(decision, Decision::Context(_))).then_some(record));
            return Ok(());
        };
        if let (Decision::Ordered(typed), true) = (&decision, starts_task) {
            start::reserve(room, &chat, &typed.words, &typed.words, None).await?;
        }
        if let Some(Err(error)) = &spoken {
            actions.jobs.push((chat.clone(), record.clone(), Decision::Failed(error.words(settings.language))));
        }
        let is_new = match sent.edit().filter(|_| edited.is_some()) {
            Some((original, _)) => !self.was_trigger(changes, &original).await?,
            None => true,
        };
        let kind = match &decision {
            Decision::Ignored => return Ok(()),
            Decision::Ordered(_) => Kind::Command,
            Decision::Missed(_) if is_new && settings.gives_notices => Kind::Trigger,
            Decision::Context(_) | Decision::Trigger(_) | Decision::Missed(_) => {
                let mut trigger = matches!(decision, Decision::Trigger(_)) && is_new && !matches!(spoken, Some(Err(_)));
                let (limits, id) = (&room.limits, Some(event.id.as_str()));
                if trigger && !record.rights.is_full() && !limits.admit(Limit::GuestTurn, &record.sender, id) {
                    trigger = false;
                    ignore(IgnoredReason::GuestLimit);
                    if limits.admit(Limit::GuestTurnNotice, &record.sender, id) {
                        actions.jobs.push((
                            chat.clone(),
                            record.clone(),
                            Decision::Limited(words!(room.language(), "too-many-turns")),
                        ));
                    }
                }
                let passes =
                    event.reaction().is_none() && changes.guard.pass(trigger, !is_person, settings.max_agent_turns);
                if trigger && !passes {
                    ignore(IgnoredReason::LoopGuard);
                }
                record.bot = !is_person;
                if passes { Kind::Trigger } else { Kind::Context }
            }
            _ => {
                actions.jobs.push((chat, record, decision));
                return Ok(());
            }
        };
        actions.explain_wait(gatherer, &chat, kind, &record);
        record.text = match decision {
            Decision::Trigger(text) | Decision::Context(text) | Decision::Missed(text) => text,
            Decision::Ordered(command) => command.to_string(),
            _ => record.text,
        };
        if let Some(file) = voice.and_then(|message| message.file).filter(|_| settings.attachments) {
            record.attachment = Some(attachment(&file));
        }
        record.expired &= kind != Kind::Context;
        changes.triggers.extend((kind == Kind::Trigger && settings.edits).then(|| event.id.to_string()));
        // Only DSH can say whether it has such a command, and it is asked when the message is next.
        let kind = if record.command.is_some() && edited.is_none() { Kind::Command } else { kind };
        // Only context is evicted by its length, and a trigger becomes context only if a start finds it stale.
        let length = if kind == Kind::Context || record.expired {
            envelope::length(&record)
        } else {
            envelope::least_length(&record)
        };
        let arrival = Arrival { chat: chat.id, kind, length, record };
        match edited.as_ref().filter(|edited| edited.id != sent.id) {
            Some(_) => changes.edits.push((sent.id.clone(), arrival)),
            None => changes.arrivals.push(arrival),
        }
        actions.woken.extend((kind != Kind::Context).then_some((chat.id, chat)));
        Ok(())
    }

    async fn was_trigger(&self, changes: &Changes, id: &OwnedEventId) -> Result<bool> {
        let (key, id) = (self.room.open.key, id.to_string());
        Ok(changes.triggers.contains(&id)
            || self.room.open.journal().read(move |tables| tables.was_trigger(key, &id)).await?)
    }

    /// Notes which request's post is the room's last message. Gives the mark of such a post, to be remembered.
    fn note_order(&self, gatherer: &Gatherer<'_>, event: &Event, for_agent: bool) -> Option<String> {
        let requests = &self.room.context.requests;
        if for_agent && Message::of(event).is_some() {
            let here: Vec<String> = gatherer.open_requests().into_iter().map(|open| open.request.id).collect();
            requests.change(|open| here.contains(&open.request.id), |open| open.is_latest = false);
        }
        let mark = event
            .own_post_mark()
            .filter(|mark| open_requests::is_request_mark(mark) && event.sender == self.room.me())?;
        let has_mark = |open: &Open| open.code.as_ref().is_some_and(|code| open_requests::mark(code) == mark);
        requests.change(has_mark, |open| (open.event_id, open.is_latest) = (Some(event.id.clone()), true));
        let is_poll = |open: &Open| open.code.as_ref().is_some_and(|code| open_requests::poll_mark(code) == mark);
        requests.change(is_poll, |open| open.poll_id = Some(event.id.clone()));
        Some(mark.to_owned())
    }

    /// Tells how many triggers and commands then wait in the room.
    async fn commit(&self, flush: Flush, mut progress: Progress, changes: Changes) -> Result<usize> {
        progress.seen.extend(changes.triggers.iter().map(|id| seen::trigger_mark(id)));
        let in_threads = changes.arrivals.iter().filter(|arrival| arrival.chat != self.room.own_chat.id);
        progress.seen.extend(in_threads.map(|arrival| inbox::chat_mark(&arrival.record.event_id, arrival.chat)));
        let own_chat = self.room.own_chat.id;
        let (room, key, guard, guard_before) = (&self.room, self.room.open.key, changes.guard, *lock(&self.guard));
        let commit = room.open.journal().commit(flush, move |tables| {
            progress.commit(tables)?;
            tables.append(key, &changes.arrivals, envelope::MAX_LENGTH)?;
            tables.hide(key, &changes.hidden)?;
            for record in &changes.refused {
                tables.set_aside(key, "too many chats", &serde_json::to_string(record)?)?;
            }
            if guard != guard_before {
                tables.set_agent_turns(key, guard.0)?;
            }
            let (mut corrections, mut retracted) = (Vec::new(), Vec::new());
            for (id, edited) in changes.edits {
                let chat = edited.chat;
                corrections.extend(tables.edit(key, &id, edited, envelope::MAX_LENGTH)?.map(|record| (chat, record)));
            }
            let mut changed = Vec::new();
            for (event_id, may_be_known) in &changes.redacted {
                if *may_be_known && !tables.is_held_back(key, event_id)? {
                    let chat = tables.marked_chat(key, event_id)?.unwrap_or(own_chat);
                    deleted::note(tables, chat, event_id)?;
                    changed.push(tables.chat(chat)?);
                }
                retracted.extend(tables.redact(key, event_id)?);
            }
            let mut was_behind = false;
            for answered in &changes.answered {
                was_behind |= answered.apply(tables, key)?;
            }
            Ok((corrections, retracted, changed, was_behind, tables.waiting(key)?))
        });
        let (corrections, retracted, changed, was_behind, waiting) = commit.await?;
        changed.into_iter().for_each(|chat| drop(room.context.chats.load(&room.open.room.id, chat)));
        if was_behind && room.policy().gives_notices && room.limits.admit(Limit::Remedy, "answered-before", None) {
            let (notice, told) =
                (room.own_chat.notice(&words!(room.language(), "answered-before"), None, None), room.clone());
            room.spawn(async move {
                told.open.until_ready().await;
                told.tell(notice).await
            });
        }
        *lock(&self.guard) = guard;
        room.waiting.send_replace(waiting);
        for (chat, id) in retracted {
            room.context
                .chats
                .get(chat)
                .and_then(|chat| chat.memory().offering.clone())
                .inspect(|handoff| handoff.retract(&id));
        }
        for (chat, record) in
            corrections.into_iter().filter_map(|(chat, record)| Some((room.context.chats.get(chat)?, record)))
        {
            room.spawn(notes::correct(room.clone(), chat, record));
        }
        Ok(waiting)
    }
}
