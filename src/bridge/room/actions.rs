//! What the bridge does about a room's events once they are on disk: it obeys, answers, explains and wakes chats.

use std::collections::HashMap;
use std::sync::Arc;

use ruma::OwnedEventId;

use super::facts::{Decision, hint};
use super::gather::Gatherer;
use crate::bridge::chat::{runner, waiting};
use crate::bridge::commands;
use crate::bridge::commands::table::Who;
use crate::bridge::decisions::post::instructions;
use crate::bridge::decisions::{approvals, unverified};
use crate::bridge::policy::room::Reply;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::limits::Limit;
use crate::bridge::served::open_requests::Open;
use crate::bridge::served::room::{ServedRoom, Signal};
use crate::bridge::served::rooms::Rooms;
use crate::bridge::texts::catalogue::words;
use crate::ids::ChatId;
use crate::journal::record::{Kind, Record};

#[derive(Default)]
pub struct Actions {
    pub jobs: Vec<(Arc<Chat>, Record, Decision)>,
    /// Messages that wait behind a turn.
    behind: Vec<(Arc<Chat>, OwnedEventId)>,
    pub woken: HashMap<ChatId, Arc<Chat>>,
    /// The room has one new trigger, which need not wait for more, and nothing else waits in it.
    pub trigger_is_next: bool,
}

impl Actions {
    pub fn explain_wait(&mut self, gatherer: &Gatherer<'_>, chat: &Arc<Chat>, kind: Kind, record: &Record) {
        let (room, policy) = (gatherer.room, gatherer.settings);
        if record.expired {
            return;
        }
        if kind == Kind::Command && room.running_turn(chat).is_some() {
            self.jobs.push((chat.clone(), record.clone(), hint(words!(policy.language, "command-queued"))));
        }
        if kind != Kind::Trigger || !room.handoff(chat).is_some_and(|handoff| handoff.is_busy()) {
            return;
        }
        if policy.reply != Reply::Tools {
            self.behind.push((chat.clone(), record.event_id.clone()));
        }
        // It may have been meant as the answer, and would then wait for ever behind the turn that wants one.
        let may_answer = |open: &Open| {
            open.asker().is_some_and(|asker| asker.user_id == record.sender) && open.request.tool_name.is_none()
        };
        let open = gatherer.open_requests().into_iter().find(|open| {
            open.chat == chat.id && open.event_id.is_some() && (may_answer(open) || policy.is_approver(&record.sender))
        });
        if let Some(open) =
            open.filter(|open| policy.gives_notices && room.limits.admit(Limit::Remedy, &open.request.id, None))
        {
            let how =
                instructions(policy.language, &open, open.code.as_deref().filter(|_| room.open.room.is_encrypted()));
            let text = words!(policy.language, "waits-for-answer", how = how);
            self.jobs.push((chat.clone(), record.clone(), Decision::Hint { text, instead: open.event_id }));
        }
    }

    pub fn run(self, rooms: &Arc<Rooms>, room: &Arc<ServedRoom>) {
        let trigger_is_next = self.trigger_is_next;
        self.jobs
            .into_iter()
            .for_each(|(chat, record, decision)| act(rooms.clone(), room.clone(), chat, record, decision));
        self.behind.into_iter().for_each(|(chat, event_id)| waiting::show_waiting(room, &chat, event_id));
        self.woken.values().for_each(|chat| runner::signal(rooms, room, chat, Signal::Wake { trigger_is_next }));
    }
}

/// Whether the sender has been told such things too often.
fn is_too_much(room: &ServedRoom, sender: &str, decision: &Decision) -> bool {
    let admit = |limit, who: &str| room.limits.admit(limit, who, None);
    let may_hint = || match room.policy().is_approver(sender) {
        true => admit(Limit::Hint, sender),
        false => admit(Limit::GuestHint, sender) && admit(Limit::RoomHint, ""),
    };
    !match decision {
        Decision::Hint { .. } | Decision::Failed(_) | Decision::Unproven => may_hint(),
        Decision::Immediate(typed) if typed.command.who == Who::Anyone => may_hint(),
        Decision::Unverified { doubt, addressed } => {
            let about = format!("{sender} {doubt:?}");
            (admit(Limit::Remedy, &about) || *addressed) && admit(Limit::RemedyAgain, &about)
        }
        _ => true,
    }
}

fn act(rooms: Arc<Rooms>, room: Arc<ServedRoom>, chat: Arc<Chat>, record: Record, decision: Decision) {
    if is_too_much(&room, &record.sender, &decision) {
        return;
    }
    if matches!(decision, Decision::Answer { .. } | Decision::Immediate(_)) {
        chat.note_acted_on(record.event_id.clone());
    }
    room.clone().spawn(async move {
        let (text, instead) = match decision {
            Decision::Immediate(typed) => return commands::run::at_once(&rooms, &room, &chat, typed, record).await,
            Decision::Answer { request_id, answer } => {
                return approvals::answer_request(&room, request_id, answer, record.label).await;
            }
            Decision::Unverified { doubt, .. } => {
                return unverified::give_remedy(&room, &chat, doubt, &record).await;
            }
            Decision::Hint { text, instead } => (text, instead),
            Decision::Failed(text) | Decision::Limited(text) => {
                return room.tell(room.alert_about(&chat, &record, &text)).await;
            }
            Decision::Confirm(room_id, is_yes) => {
                let outcome = rooms.settle_confirmation(room_id, is_yes).await;
                (words!(room.language(), outcome), None)
            }
            _ => (unverified::why_unproven(&room), None),
        };
        room.tell(chat.notice(&text, Some(&instead.unwrap_or(record.event_id)), record.thread.as_deref())).await;
    });
}
