//! Turns a room's events into records in its chats' inboxes, and into work for the bridge.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use ruma::{OwnedEventId, UserId};

use super::addressing::{Identity, LoopGuard};
use super::decision::{self, Decision, Facts};
use super::quotes::Target;
use super::reader::{Arrived, Batch, Reader};
use super::served::ServedRoom;
use crate::bridge::chat::envelope;
use crate::bridge::chat::in_room::InRoom;
use crate::bridge::chat::open_requests;
use crate::bridge::chat::registry::Chat;
use crate::bridge::config::room::{Reply, RoomSettings};
use crate::bridge::error::Result;
use crate::journal::database::Flush;
use crate::journal::inbox::Arrival;
use crate::journal::record::{Kind, Quote, Record};
use crate::matrix::events::event::Event;
use crate::matrix::events::message::Message;
use crate::support::{Millis, lock, now};

/// Past this many waiting triggers, newer events stay on the server.
const MAX_WAITING: usize = 5000;
/// A command that was missed for longer than this is not about the turn that runs now.
const COMMAND_LIFE: Millis = 120_000;
const UNPROVEN: &str = "That does not count: it must come from a session that you have verified, under the identity that the bridge knows.";
const QUEUED: &str = "That will be done once the agent has finished with the messages before it.";
const OVER_LIMIT: &str = "The agent has 10,000 chats, which is its limit, so it cannot answer in a new thread. Write in the room or in an older thread.";

pub struct Intake {
    pub room: Arc<ServedRoom>,
    /// As the journal has it.
    pub guard: Mutex<LoopGuard>,
}

impl Reader for Intake {
    fn is_full(&self) -> bool {
        *self.room.waiting.borrow() >= MAX_WAITING
    }

    async fn has_room(&self) {
        let _ = self.room.waiting.subscribe().wait_for(|waiting| *waiting < MAX_WAITING).await;
    }

    fn wants(&self, sender: &UserId) -> bool {
        let settings = self.room.settings();
        sender != self.room.me() && (settings.hears(sender) || settings.is_approver(sender))
    }

    async fn read(&self, Batch { events, arrived, progress }: Batch) -> Result<()> {
        let (room, key) = (&self.room, self.room.open.key);
        let settings = room.settings();
        self.prepare(&events, &settings).await?;
        let (guard_before, mut arrivals, mut hidden, mut jobs, mut refused) =
            (*lock(&self.guard), Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut guard, mut woken, mut behind) = (guard_before, HashMap::new(), Vec::new());
        for event in &events {
            hidden.extend(self.note_own_request(event));
            let target = self.target(event, &settings).await;
            let thread = event
                .thread()
                .or_else(|| event.reaction().and(target.as_ref()?.thread.clone()))
                .filter(|_| settings.thread_conversations);
            let (decision, proven) = self.decide(event, &settings, arrived, target.as_ref(), thread.as_ref()).await?;
            let for_agent = matches!(decision, Decision::Ignored | Decision::Context(_) | Decision::Trigger(_));
            room.quotes.remember(&settings, event, !for_agent);
            event.redacts.iter().for_each(|redacted| room.quotes.forget(redacted));
            hidden.extend((!for_agent).then(|| event.id.to_string()));
            if matches!(decision, Decision::Ignored | Decision::Hidden) {
                continue;
            }
            let owner = proven && settings.owners.contains(&event.sender);
            let mut record = Record { owner, ..room.record_of(event, Message::of(event).as_ref()) };
            let Some(chat) = self.chat(thread).await? else {
                refused.extend((!matches!(decision, Decision::Context(_))).then_some(record));
                continue;
            };
            let from_agent = event.send_id().is_some() || settings.agent_senders.contains(&event.sender);
            let mut opens_turn =
                |trigger| event.reaction().is_none() && guard.pass(trigger, from_agent, settings.max_agent_turns);
            let kind = match decision {
                Decision::Ordered(_) => Kind::Command,
                Decision::Trigger(ref text) | Decision::Context(ref text) => {
                    (record.text, record.quote) = (text.clone(), target.and_then(|target| self.quote(target)));
                    if opens_turn(matches!(decision, Decision::Trigger(_))) { Kind::Trigger } else { Kind::Context }
                }
                decision => {
                    jobs.push((chat, record, decision));
                    continue;
                }
            };
            let is_behind = chat.handoff().is_some_and(|handoff| handoff.is_busy());
            if kind == Kind::Trigger && is_behind && settings.reply != Reply::Tools {
                behind.push((chat.clone(), event.id.clone()));
            }
            if kind == Kind::Command && chat.running_turn().is_some() {
                jobs.push((chat.clone(), record.clone(), Decision::Hint { text: QUEUED.into(), instead: None }));
            }
            arrivals.push(Arrival { chat: chat.chat.id, kind, length: envelope::length(&record), record });
            woken.extend((kind != Kind::Context).then_some((chat.chat.id, chat)));
        }
        let own = InRoom { room: room.clone(), chat: room.own_chat.clone() };
        jobs.extend(
            refused
                .last()
                .map(|record| (own, record.clone(), Decision::Hint { text: OVER_LIMIT.into(), instead: None })),
        );
        // A chat that is free stores an envelope next, and that flush also covers this commit. Jobs act at once, so
        // what they act on must be on disk first.
        let flushed_soon =
            jobs.is_empty() && woken.values().any(|chat| chat.handoff().is_some_and(|handoff| !handoff.is_busy()));
        let redacted: Vec<_> = events.into_iter().filter_map(|event| event.redacts).collect();
        let commit = room.open.journal().commit(if flushed_soon { Flush::Later } else { Flush::Now }, move |tables| {
            progress.commit(tables)?;
            tables.append(key, &arrivals, envelope::MAX_LENGTH)?;
            tables.hide(key, &hidden)?;
            refused
                .iter()
                .try_for_each(|record| tables.set_aside(key, "too many chats", &serde_json::to_string(record)?))?;
            if guard != guard_before {
                tables.set_agent_turns(key, guard.0)?;
            }
            let mut retracted = Vec::new();
            for event_id in &redacted {
                retracted.extend(tables.redact(key, event_id)?);
            }
            Ok((retracted, tables.waiting(key)?))
        });
        let (retracted, waiting) = commit.await?;
        *lock(&self.guard) = guard;
        room.waiting.send_replace(waiting);
        for (chat, id) in retracted {
            room.context
                .chats
                .get(chat)
                .and_then(|chat| chat.memory().offering.clone())
                .inspect(|handoff| handoff.retract(&id));
        }
        jobs.into_iter().for_each(|(chat, record, decision)| self.act(chat, record, decision));
        behind.into_iter().for_each(|(chat, event_id)| chat.show_waiting(event_id));
        woken.values().for_each(InRoom::wake);
        Ok(())
    }
}

impl Intake {
    async fn prepare(&self, events: &[Event], settings: &RoomSettings) -> Result<()> {
        let room = &self.room;
        // A guest may have come and gone while we were not reading.
        let is_guest = |member: &String| member != room.me().as_str() && !settings.owners.contains(member);
        let admits = |event: &&Event| {
            event.kind == "m.room.member" && matches!(event.content["membership"].as_str(), Some("join" | "invite"))
        };
        if !room.is_main() && events.iter().filter(admits).any(|event| event.state_key.as_ref().is_some_and(is_guest)) {
            for chat in
                room.chats().into_iter().filter(|chat| chat.stored().conversation.is_some_and(|known| known.private))
            {
                InRoom { room: room.clone(), chat }.leave_private_conversation().await?;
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

    /// Gives the mark of one of our request posts, to be remembered with the event.
    fn note_own_request(&self, event: &Event) -> Option<String> {
        let mark = event
            .own_post_mark()
            .filter(|mark| open_requests::is_request_mark(mark) && event.sender == self.room.me())?;
        self.room.context.requests.posted(mark, &event.id);
        Some(mark.to_owned())
    }

    async fn target(&self, event: &Event, settings: &RoomSettings) -> Option<Target> {
        let reacts_to = || event.reaction().map(|(target, _)| target).filter(|_| settings.reactions);
        let event_id = Message::of(event)
            .and_then(|message| message.reply_to)
            .or_else(reacts_to)
            .filter(|_| self.wants(&event.sender))?;
        self.room.quotes.find(&self.room.open, settings, &event_id).await
    }

    /// Also tells whether the sender is a proven approver.
    async fn decide(
        &self,
        event: &Event,
        settings: &RoomSettings,
        arrived: Arrived,
        target: Option<&Target>,
        thread: Option<&OwnedEventId>,
    ) -> Result<(Decision, bool)> {
        let (room, open) = (&self.room, &self.room.open);
        let needs_proof = settings.is_approver(&event.sender) && event.sender != room.me() && event.state_key.is_none();
        let doubt = if needs_proof { open.client().doubt(&open.room, event).await? } else { None };
        let body = event.content["body"].as_str().filter(|_| settings.has_approvers()).unwrap_or_default();
        let mut known_codes = Vec::new();
        for code in decision::codes(body).map(|(code, _)| code).collect::<Vec<_>>() {
            let (key, mark) = (open.key, open_requests::mark(&code));
            known_codes.extend(open.journal().read(move |tables| tables.is_hidden(key, &mark)).await?.then_some(code));
        }
        let context = &room.context;
        let requests = context.requests.matching(|request| {
            context.chats.get(request.chat).is_some_and(|chat| chat.memory().room_id == open.room.id)
        });
        let (missed, name) = (arrived != Arrived::Live, open.room.state().roster.name(room.me()).map(str::to_owned));
        let session_id = self.existing_chat(thread).and_then(|chat| chat.session_id());
        let facts = Facts {
            settings,
            me: Identity { user_id: room.me(), name: name.as_deref() },
            encrypted: open.room.is_encrypted(),
            proven: needs_proof && doubt.is_none(),
            stale: missed && event.time < (now() - COMMAND_LIFE).max(context.started),
            expired: missed && settings.stale_before(now()).is_some_and(|limit| event.time < limit),
            busy: session_id.is_some_and(|session_id| context.handoff(&session_id).is_busy()),
            target,
            open: &requests,
            known_codes: &known_codes,
        };
        let decision = decision::decide(event, facts);
        if decision == Decision::Unproven || facts.proven {
            open.client().note_doubt(&event.sender, doubt);
        }
        Ok((decision, facts.proven))
    }

    fn existing_chat(&self, thread: Option<&OwnedEventId>) -> Option<Arc<Chat>> {
        thread.map_or_else(|| Some(self.room.own_chat.clone()), |thread| lock(&self.room.threads).get(thread).cloned())
    }

    /// The room's chat, or that of a thread. `None` past the limit.
    async fn chat(&self, thread: Option<OwnedEventId>) -> Result<Option<InRoom>> {
        let (room, key) = (self.room.clone(), self.room.open.key);
        if let Some(chat) = self.existing_chat(thread.as_ref()) {
            return Ok(Some(InRoom { room, chat }));
        }
        let full = room.context.chats.is_full();
        room.over_limit.store(full, Ordering::Relaxed);
        if full {
            return Ok(None);
        }
        let stored =
            room.open.journal().commit(Flush::Later, move |tables| tables.open_chat(key, thread.as_deref())).await?;
        let chat = room.context.chats.load(&room.open.room.id, stored).0;
        lock(&room.threads).extend(chat.thread.clone().map(|thread| (thread, chat.clone())));
        Ok(Some(InRoom { room, chat }))
    }

    fn quote(&self, Target { event_id, sender, opening, .. }: Target) -> Option<Quote> {
        let label = self.room.open.room.state().roster.label(&sender);
        let text = opening.filter(|_| self.room.shows(&sender))?;
        Some(Quote { event_id: event_id.into(), sender: sender.into(), label, text })
    }

    fn act(&self, chat: InRoom, record: Record, decision: Decision) {
        self.room.spawn(async move {
            let (text, instead) = match decision {
                Decision::Immediate(command) => return chat.obey_now(command, record).await,
                Decision::Answer { request_id, answer } => {
                    return chat.answer_request(request_id, answer, record.label).await;
                }
                Decision::Hint { text, instead } => (text, instead),
                _ => (UNPROVEN.to_owned(), None),
            };
            chat.tell(&text, Some(&instead.unwrap_or(record.event_id)), record.thread.as_deref()).await;
        });
    }
}
