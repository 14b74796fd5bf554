//! Finds out what the decision needs to know of an event: from the server, the keys, the journal and DSH.

use std::sync::Arc;

use ruma::{EventId, OwnedEventId};
use serde_json::json;

use super::addressing::{self, Identity};
use super::facts::{Decision, Facts};
use super::reader::Arrived;
use super::{answers, decision};
use crate::bridge::commands::of_dsh;
use crate::bridge::error::Result;
use crate::bridge::policy::room::Policy;
use crate::bridge::served::open_requests;
use crate::bridge::served::open_requests::Open;
use crate::bridge::served::quotes::Target;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::Rooms;
use crate::journal::record::{DshCommand, Quote, Record};
use crate::matrix::crypto::status::Doubt;
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::{Event, event_id};
use crate::matrix::events::message::Message;
use crate::matrix::send::compose;
use crate::support::{Millis, lock, now};

/// A command that was missed for longer than this is not about the turn that runs now.
const COMMAND_LIFE: Millis = 120_000;

pub struct Judged {
    pub decision: Decision,
    pub record: Record,
    /// The thread whose own chat it belongs to.
    pub chat: Option<OwnedEventId>,
    /// That thread is to be a new task's.
    pub starts_task: bool,
}

pub struct Gatherer<'a> {
    pub rooms: &'a Rooms,
    pub room: &'a Arc<ServedRoom>,
    pub settings: &'a Policy,
    pub arrived: Arrived,
}

impl Gatherer<'_> {
    pub fn is_expired(&self, event: &Event) -> bool {
        self.arrived != Arrived::Live && self.settings.stale_before(now()).is_some_and(|limit| event.time < limit)
    }

    pub async fn judge(&self, event: &Event, spoken: bool) -> Result<Judged> {
        let (room, open, settings) = (self.room, &self.room.open, self.settings);
        let (message, wanted) = (Message::of(event), room.wants(&event.sender));
        let reacts_to = || event.reaction().map(|(target, _)| target).filter(|_| settings.reactions);
        let names = message.as_ref().and_then(|message| message.reply_to.clone()).or_else(reacts_to).filter(|_| wanted);
        let found = self.find(names.as_deref()).await;
        // A needless turn costs less than a request that is lost.
        let is_unknown = message.is_some() && found.as_ref().is_err_and(MatrixError::is_temporary);
        let target = found.ok().flatten();
        let root = self
            .find(event.thread().as_deref().filter(|_| wanted && settings.threads && message.is_some()))
            .await
            .ok()
            .flatten();
        let open_requests = self.open_requests();
        let voted = answers::voted_for(event, &open_requests).map(|(open, _)| open);
        let is_named =
            |thread: &OwnedEventId| room.existing_chat(Some(thread)).is_some_and(|chat| chat.name().is_some());
        // Some phones hide threads, so a plain reply to a named chat's post is for that chat.
        let replied_to = target.as_ref().filter(|it| it.sender == room.me() && message.is_some());
        let replied_to = replied_to.and_then(|post| {
            let root = post.thread.clone().unwrap_or_else(|| post.event_id.clone());
            Some(root).filter(is_named).or_else(|| self.thread_left_behind(post))
        });
        let name = open.room.state().roster.name(room.me()).map(str::to_owned);
        let me = Identity { user_id: room.me(), name: name.as_deref() };
        let bare = message.as_ref().is_some_and(|message| addressing::is_bare_file(message, me));
        let part = Record { bare, ..room.record_of(event, None) };
        let thread = event.thread().or(replied_to).or_else(|| voted?.thread.clone());
        let thread = thread.or_else(|| self.task_that_goes_on(message.as_ref().map(|_| &part)).filter(is_named));
        let chat = thread
            .clone()
            .or_else(|| event.reaction().and(target.as_ref()?.thread.clone()))
            .filter(|thread| settings.thread_conversations || is_named(thread));

        let needs_proof = settings.is_approver(&event.sender) && event.sender != room.me() && event.state_key.is_none();
        let doubt = if needs_proof { self.doubt(event).await? } else { None };
        let (is_owner, unconfirmed) =
            (settings.owners.contains(&event.sender), room.is_unconfirmed(event.sender.as_str()));
        let proven = needs_proof && doubt.is_none() && !unconfirmed;
        let is_verified_owner = proven && is_owner && event.encryption.is_some() && open.room.is_encrypted();
        if is_verified_owner {
            open.note_verified(&event.sender).await?;
        }
        let existing = room.existing_chat(chat.as_deref());
        let asker = existing.as_ref().and_then(|chat| room.running_turn(chat));
        let asker = asker.filter(|asker| asker.user_id == event.sender.as_str());
        let text =
            message.as_ref().filter(|_| settings.has_approvers()).map(|message| addressing::after_address(message, me));
        let confirms = text.as_deref().filter(|_| is_verified_owner).and_then(|text| self.rooms.confirmation_in(text));
        let is_for_nobody_else = message.as_ref().is_some_and(|message| !message.mentions_others(&event.sender));
        let facts = Facts {
            settings,
            me,
            encrypted: open.room.is_encrypted(),
            proven,
            unverified: doubt.filter(|_| is_owner && open.has_verified(&event.sender)),
            unconfirmed,
            confirms: confirms.as_ref(),
            stale: self.arrived != Arrived::Live && event.time < (now() - COMMAND_LIFE).max(room.context.started),
            expired: self.is_expired(event),
            busy: existing.and_then(|chat| room.handoff(&chat)).is_some_and(|handoff| handoff.is_busy()),
            own_turn: asker.is_some_and(|asker| !needs_proof || !asker.rights.is_full()),
            spoken,
            continues: is_unknown
                || (is_owner && chat.as_ref().is_some_and(is_named) && is_for_nobody_else)
                || (names.is_none() && self.continues_thread(event, root.as_ref()).await),
            target: target.as_ref(),
            open: &open_requests,
            known_codes: &self.known_codes(text.as_deref().unwrap_or_default()).await?,
        };
        let decision = decision::decide(event, facts);
        let rights = settings.rights_of(if unconfirmed { "" } else { event.sender.as_str() }, proven);
        let is_trigger = matches!(decision, Decision::Trigger(_));
        let is_refused = matches!(decision, Decision::Unproven | Decision::Unverified { .. });
        if proven || (doubt.is_some() && (is_refused || (is_trigger && !rights.is_full()))) {
            open.client().note_doubt(&event.sender, doubt);
        }
        let quote = match target.or(root.filter(|_| is_trigger && chat.is_none())) {
            Some(quoted) if room.may_read(event.sender.as_str(), &quoted.event_id, quoted.time).await => {
                self.quote(quoted)
            }
            _ => None,
        };
        let is_text =
            matches!(decision, Decision::Trigger(_) | Decision::Context(_)) && !self.is_expired(event) && !spoken;
        let line = text.filter(|text| proven && is_owner && is_text && of_dsh::split(text).is_some());
        // No client can show a reply to a vote.
        let post =
            voted.and_then(|open| open.event_id.clone()).filter(|_| !matches!(decision, Decision::Answer { .. }));
        let mut record = Record {
            event_id: post.unwrap_or_else(|| event.id.clone()),
            thread,
            command: line.map(|line| DshCommand { line, is_addressed: is_trigger, has_begun: false }),
            owner: proven && is_owner,
            expired: self.is_expired(event) && matches!(decision, Decision::Missed(_) | Decision::Ordered(_)),
            rights,
            transcribed: spoken,
            bare,
            quote,
            ..room.record_of(event, message.as_ref())
        };
        let may_start = record.thread.is_none() && !record.expired && settings.has_named_threads();
        let starts_task = may_start && matches!(&decision, Decision::Ordered(typed) if typed.command.name == "!task");
        if starts_task {
            record.thread = Some(event.id.clone());
            *lock(&room.last_task) = Some((part, event.id.clone()));
        }
        Ok(Judged { chat: if starts_task { record.thread.clone() } else { chat }, decision, record, starts_task })
    }

    /// After an upgrade a named chat has no thread in this room, and only the name at their start tells its posts.
    fn thread_left_behind(&self, post: &Target) -> Option<OwnedEventId> {
        let opening = post.opening.as_ref().filter(|_| self.room.ids.len() > 1 && post.thread.is_none())?;
        let mut named = self.room.chats().into_iter().filter(|chat| chat.name().is_some());
        named.find(|chat| opening.starts_with(&chat.named("")))?.thread.clone()
    }

    /// The thread of the `!task` that a file with no caption follows. Any words from its sender end that.
    fn task_that_goes_on(&self, message: Option<&Record>) -> Option<OwnedEventId> {
        let (mut last_task, message) = (lock(&self.room.last_task), message?);
        let (last, thread) = last_task.take_if(|(last, _)| last.sender == message.sender)?;
        (message.bare && last.is_continued_by(message)).then(|| last_task.insert((message.clone(), thread)).1.clone())
    }

    /// A verified owner's message is refused for this, so their devices are first asked for again.
    async fn doubt(&self, event: &Event) -> Result<Option<Doubt>> {
        let open = &self.room.open;
        match open.client().doubt(&open.room, event).await? {
            Some(Doubt::Unsigned) if event.encryption.is_some() && open.has_verified(&event.sender) => {
                Ok(open.client().doubt_anew(&open.room, event).await?)
            }
            doubt => Ok(doubt),
        }
    }

    async fn find(&self, id: Option<&EventId>) -> std::result::Result<Option<Target>, MatrixError> {
        let Some(id) = id else { return Ok(None) };
        self.room.quotes.find(&self.room.open, id).await
    }

    /// The thread is under the agent's message, or its last message is the agent's answer to this sender.
    async fn continues_thread(&self, event: &Event, root: Option<&Target>) -> bool {
        let (me, Some(root)) = (self.room.me(), root) else { return false };
        if root.sender == me {
            return true;
        }
        let last = self.find(event_id(&event.content["m.relates_to"]["m.in_reply_to"]).as_deref()).await.ok().flatten();
        let answered = last.filter(|last| last.sender == me).and_then(|last| last.follows);
        self.find(answered.as_deref()).await.ok().flatten().is_some_and(|answered| answered.sender == event.sender)
    }

    /// The message as this edit leaves it, with the edit's proof and time. Only its own sender can edit it.
    /// If the server cannot show that message, the new text keeps the edit's own ID.
    pub async fn edited(&self, edit: &Event) -> Option<Event> {
        let (id, content) = edit.edit().filter(|_| self.settings.edits && self.room.wants(&edit.sender))?;
        let Ok(original) = self.find(Some(&id)).await else {
            let mut edited = Event { content: content.clone(), ..edit.clone() };
            edited.content["m.relates_to"] = json!(null);
            return Some(edited);
        };
        let original = original.filter(|original| original.sender == edit.sender)?;
        let mut content = content.clone();
        content["m.relates_to"] = match (original.thread.as_deref(), original.follows.as_deref()) {
            (thread, Some(target)) if original.is_reply => compose::reply(target, thread),
            (Some(root), after) => compose::in_thread(root, after.unwrap_or(root)),
            _ => json!(null),
        };
        // Some clients list the mentions beside the new content alone.
        if let Some(added) = edit.content.get("m.mentions").filter(|_| content["m.mentions"]["user_ids"].is_null()) {
            content["m.mentions"] = added.clone();
        }
        Some(Event { id, content, ..edit.clone() })
    }

    pub fn open_requests(&self) -> Vec<Open> {
        self.room.context.requests.matching(|open| self.is_here(open))
    }

    pub fn is_here(&self, open: &Open) -> bool {
        self.room.context.chats.get(open.chat).is_some_and(|chat| chat.memory().room_id == self.room.open.room.id)
    }

    async fn known_codes(&self, text: &str) -> Result<Vec<String>> {
        let (key, mut known) = (self.room.open.key, Vec::new());
        let codes: Vec<String> = open_requests::codes(text)
            .map(|(code, _)| code)
            .filter(|code| code.contains(|c: char| c.is_ascii_digit()))
            .collect();
        for code in codes {
            let mark = open_requests::mark(&code);
            known.extend(
                self.room.open.journal().read(move |tables| tables.is_hidden(key, &mark)).await?.then_some(code),
            );
        }
        Ok(known)
    }

    fn quote(&self, Target { event_id, sender, time, opening, links, .. }: Target) -> Option<Quote> {
        let label = self.room.open.room.state().roster.label(&sender);
        let links = if self.settings.gives_notices { &links } else { "" };
        let text = opening.filter(|_| self.room.shows(&sender))? + links;
        Some(Quote { event_id: event_id.into(), sender: sender.into(), label, text, time: Some(time) })
    }
}
