//! What the bridge does about a room's events once they are on disk: it obeys, answers, explains and wakes chats.

use super::facts::{Decision, hint};
use super::gather::Gatherer;
use super::limits::Limit;
use crate::bridge::chat::command::Immediate;
use crate::bridge::chat::in_room::InRoom;
use crate::bridge::chat::open_requests::Open;
use crate::bridge::chat::request_post::instructions;
use crate::bridge::config::room::Reply;
use crate::bridge::rooms::state::Rooms;
use crate::ids::ChatId;
use crate::journal::record::{Kind, Record};
use ruma::OwnedEventId;
use std::collections::HashMap;
use std::sync::Arc;

const QUEUED: &str = "That will be done once the agent has finished with the messages before it.";

#[derive(Default)]
pub struct Actions {
    pub jobs: Vec<(InRoom, Record, Decision)>,
    /// Messages that wait behind a turn.
    behind: Vec<(InRoom, OwnedEventId)>,
    pub woken: HashMap<ChatId, InRoom>,
    /// The room has one new trigger, and nothing else waits in it.
    pub trigger_is_next: bool,
}

impl Actions {
    pub fn explain_wait(&mut self, gatherer: &Gatherer<'_>, chat: &InRoom, kind: Kind, record: &Record) {
        if record.expired {
            return;
        }
        if kind == Kind::Command && chat.running_turn().is_some() {
            self.jobs.push((chat.clone(), record.clone(), hint(QUEUED)));
        }
        if kind != Kind::Trigger || !chat.handoff().is_some_and(|handoff| handoff.is_busy()) {
            return;
        }
        if gatherer.settings.reply != Reply::Tools {
            self.behind.push((chat.clone(), record.event_id.clone()));
        }
        // It may have been meant as the answer, and would then wait for ever behind the turn that wants one.
        let may_answer = |open: &Open| {
            open.asker().is_some_and(|asker| asker.user_id == record.sender) && open.request.tool_name.is_none()
        };
        let open = gatherer.open_requests().into_iter().find(|open| {
            open.chat == chat.chat.id
                && open.event_id.is_some()
                && (may_answer(open) || gatherer.settings.is_approver(&record.sender))
        });
        if let Some(open) = open.filter(|open| {
            gatherer.settings.explains() && chat.room.limits.admit(Limit::Remedy, &open.request.id, None)
        }) {
            let how = instructions(&open, open.code.as_deref().filter(|_| chat.room.open.room.is_encrypted()));
            let text = format!("Your message waits until this has its answer. {how}");
            self.jobs.push((chat.clone(), record.clone(), Decision::Hint { text, instead: open.event_id }));
        }
    }

    pub fn run(self, rooms: &Arc<Rooms>) {
        self.jobs.into_iter().for_each(|(chat, record, decision)| act(rooms.clone(), chat, record, decision));
        self.behind.into_iter().for_each(|(chat, event_id)| chat.show_waiting(event_id));
        self.woken.values().for_each(|chat| chat.wake_knowing(self.trigger_is_next));
    }
}

fn act(rooms: Arc<Rooms>, chat: InRoom, record: Record, decision: Decision) {
    let room = chat.room.clone();
    let limits = &room.limits;
    let may_tell = || match room.settings().is_approver(&record.sender) {
        true => limits.admit(Limit::Hint, &record.sender, None),
        false => limits.admit(Limit::GuestHint, &record.sender, None) && limits.admit(Limit::RoomHint, "", None),
    };
    if matches!(decision, Decision::Hint { .. } | Decision::Unproven | Decision::Immediate(Immediate::Help))
        && !may_tell()
    {
        return;
    }
    if let Decision::Unverified { doubt, addressed } = decision {
        let about = format!("{} {doubt:?}", record.sender);
        let may_tell =
            (limits.admit(Limit::Remedy, &about, None) || addressed) && limits.admit(Limit::RemedyAgain, &about, None);
        if !may_tell {
            return;
        }
    }
    if matches!(decision, Decision::Answer { .. } | Decision::Immediate(_)) {
        chat.chat.note_acted_on(record.event_id.clone());
    }
    room.spawn(async move {
        let (text, instead) = match decision {
            Decision::Immediate(command) => return chat.obey_now(&rooms, command, record).await,
            Decision::Answer { request_id, answer } => {
                return chat.answer_request(request_id, answer, record.label).await;
            }
            Decision::Hint { text, instead } => (text, instead),
            Decision::Notice(text) => (text.to_owned(), None),
            Decision::Unverified { doubt, .. } => {
                return chat.give_remedy(doubt, &record.event_id, record.thread.as_deref()).await;
            }
            Decision::Confirm(room_id, is_yes) => (rooms.settle_confirmation(room_id, is_yes).await.to_owned(), None),
            _ => (chat.why_unproven().to_owned(), None),
        };
        chat.tell(&text, Some(&instead.unwrap_or(record.event_id)), record.thread.as_deref()).await;
    });
}
