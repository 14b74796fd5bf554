//! Finds out what the decision needs to know of an event: from the server, the keys, the journal and DSH.

use std::sync::Arc;

use ruma::{EventId, OwnedEventId};
use serde_json::json;

use super::addressing::Identity;
use super::facts::{Decision, Facts};
use super::quotes::Target;
use super::reader::Arrived;
use super::served::ServedRoom;
use super::{answers, decision};
use crate::bridge::chat::in_room::InRoom;
use crate::bridge::chat::open_requests::{self, Open};
use crate::bridge::config::room::RoomSettings;
use crate::bridge::error::Result;
use crate::journal::record::{Quote, Record};
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::{Event, event_id};
use crate::matrix::events::message::Message;
use crate::matrix::send::compose;
use crate::support::{Millis, now};

/// A command that was missed for longer than this is not about the turn that runs now.
const COMMAND_LIFE: Millis = 120_000;

pub struct Judged {
    pub decision: Decision,
    pub record: Record,
    /// The thread whose own chat it belongs to.
    pub chat: Option<OwnedEventId>,
}

pub struct Gatherer<'a> {
    pub room: &'a Arc<ServedRoom>,
    pub settings: &'a RoomSettings,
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
        let is_unknown = message.is_some() && found.as_ref().is_err_and(MatrixError::is_passing);
        let target = found.ok().flatten();
        let root = self
            .find(event.thread().as_deref().filter(|_| wanted && settings.threads && message.is_some()))
            .await
            .ok()
            .flatten();
        let chat = event
            .thread()
            .or_else(|| event.reaction().and(target.as_ref()?.thread.clone()))
            .filter(|_| settings.thread_conversations);

        let needs_proof = settings.is_approver(&event.sender) && event.sender != room.me() && event.state_key.is_none();
        let doubt = if needs_proof { open.client().doubt(&open.room, event).await? } else { None };
        let proven = needs_proof && doubt.is_none();
        let in_room = room.existing_chat(chat.as_deref()).map(|chat| InRoom { room: room.clone(), chat });
        let asker =
            in_room.as_ref().and_then(InRoom::running_turn).filter(|asker| asker.user_id == event.sender.as_str());
        let name = open.room.state().roster.name(room.me()).map(str::to_owned);
        let me = Identity { user_id: room.me(), name: name.as_deref() };
        let text = message
            .as_ref()
            .filter(|_| settings.has_approvers())
            .map(|message| super::addressing::after_address(message, me));
        let facts = Facts {
            settings,
            me,
            encrypted: open.room.is_encrypted(),
            proven,
            stale: self.arrived != Arrived::Live && event.time < (now() - COMMAND_LIFE).max(room.context.started),
            expired: self.is_expired(event),
            busy: in_room.and_then(|chat| chat.handoff()).is_some_and(|handoff| handoff.is_busy()),
            own_turn: asker.is_some_and(|asker| !needs_proof || !asker.rights.is_full()),
            spoken,
            continues: is_unknown || (names.is_none() && self.continues_thread(event, root.as_ref()).await),
            target: target.as_ref(),
            open: &self.open_requests(),
            known_codes: &self.known_codes(text.as_deref().unwrap_or_default()).await?,
        };
        let (decision, rights) = (decision::decide(event, facts), settings.rights_of(&event.sender, proven));
        let is_trigger = matches!(decision, Decision::Trigger(_));
        if decision == Decision::Unproven || proven || (needs_proof && is_trigger && !rights.is_full()) {
            open.client().note_doubt(&event.sender, doubt);
        }
        let quoted = target.or(root.filter(|_| is_trigger && chat.is_none()));
        let record = Record {
            owner: proven && settings.owners.contains(&event.sender),
            rights,
            transcribed: spoken,
            quote: quoted.and_then(|target| self.quote(target)),
            ..room.record_of(event, message.as_ref())
        };
        Ok(Judged { decision, record, chat })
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
    pub async fn edited(&self, edit: &Event) -> Result<Option<Event>> {
        let Some((id, content)) = edit.edit().filter(|_| self.settings.edits && self.room.wants(&edit.sender)) else {
            return Ok(None);
        };
        let Some(original) = self.find(Some(&id)).await?.filter(|original| original.sender == edit.sender) else {
            return Ok(None);
        };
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
        Ok(Some(Event { id, content, ..edit.clone() }))
    }

    pub fn open_requests(&self) -> Vec<Open> {
        self.room.context.requests.matching(|open| self.is_here(open))
    }

    pub fn is_here(&self, open: &Open) -> bool {
        self.room.context.chats.get(open.chat).is_some_and(|chat| chat.memory().room_id == self.room.open.room.id)
    }

    async fn known_codes(&self, text: &str) -> Result<Vec<String>> {
        let (key, mut known) = (self.room.open.key, Vec::new());
        let codes: Vec<String> = answers::codes(text)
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

    fn quote(&self, Target { event_id, sender, opening, .. }: Target) -> Option<Quote> {
        let label = self.room.open.room.state().roster.label(&sender);
        let text = opening.filter(|_| self.room.shows(&sender))?;
        Some(Quote { event_id: event_id.into(), sender: sender.into(), label, text })
    }
}
