//! Takes an approval or a question to the room that may see it, and gives DSH the room's answer.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::bridge::conversation::{notes, specs};
use crate::bridge::decisions::posting::Posting;
use crate::bridge::decisions::{place, polls, post, unverified};
use crate::bridge::error::Result;
use crate::bridge::host::Response;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::limits::Limit;
use crate::bridge::served::open_requests;
use crate::bridge::served::open_requests::{CODE_LENGTHS, Open};
use crate::bridge::served::request::{Answer, Reading, Resolution};
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::Rooms;
use crate::bridge::texts::catalogue::{Language, words};
use crate::dsh::control::Permissions;
use crate::dsh::handoff::Handoff;
use crate::rights::Asker;
use crate::text;

const GUESTS_PATIENCE: Duration = Duration::from_secs(600);
const REMINDER: Duration = Duration::from_secs(3600);
/// How much of its subject or its answer a confirmation repeats.
const MAX_DECIDED: usize = 80;
const TRIES_FOR_EACH_LENGTH: usize = 100;

/// Posts it unless that is done, reminds of it once, and ends a guest's approval or one of our own that nobody gives.
pub fn attend_to(rooms: Arc<Rooms>, room: Arc<ServedRoom>, chat: Arc<Chat>, open: Open) {
    room.clone().open.tasks.spawn(async move {
        let (room, chat) = (&room, &chat);
        let show = async {
            if open.event_id.is_none()
                && let Err(error) = show_request(room, chat, &rooms, open.clone()).await
                && !open.closed.is_cancelled()
            {
                tracing::warn!("a request was not posted to the room: {error}");
            }
        };
        let expire = async {
            if (open.is_for_guest() || open.preset.is_some())
                && open.closed.run_until_cancelled(sleep_until(open.since + GUESTS_PATIENCE)).await.is_some()
            {
                let answer = match open.request.tool_name {
                    Some(_) => Answer::Reject,
                    None => open.request.unanswered(&words!(Language::English, "expired")),
                };
                respond(room, &open, answer, &words!(room.language(), "expired")).await;
            }
        };
        let remind_once = async {
            let due = open.since + REMINDER;
            if due > Instant::now() && open.closed.run_until_cancelled(sleep_until(due)).await.is_some() {
                remind_of(&rooms, &open.request.id);
            }
        };
        tokio::join!(show, expire, remind_once);
    });
}

fn remind_of(rooms: &Rooms, request_id: &str) -> Option<()> {
    let open = rooms.context.requests.matching(|open| open.request.id == request_id).pop()?;
    let chat = rooms.context.chats.get(open.chat)?;
    let room = rooms.room_of(&chat).filter(|room| room.policy().gives_notices)?;
    let notice = match open.event_id.as_deref().filter(|_| !open.is_unshown) {
        Some(post) => {
            let mut notice = chat.notice(&words!(room.language(), "still-waits"), Some(post), open.thread.as_deref());
            room.ring(&mut notice, &who_may_answer(&room, &chat, &open));
            notice
        }
        None => {
            room.alert(&chat, open.asker().filter(|it| chat.is_asked_by(it))?, &words!(room.language(), "waits-in-dsh"))
        }
    };
    room.tell_soon(notice);
    Some(())
}

fn who_may_answer(room: &ServedRoom, place: &Chat, open: &Open) -> Vec<String> {
    let (settings, state) = (room.policy(), room.open.room.state());
    // A question in a guest's turn is for that guest.
    let asker = open.asker().filter(|asker| open.request.tool_name.is_none() && !asker.bot && place.is_asked_by(asker));
    let may_answer = |member: &str| settings.is_approver(member) || asker.is_some_and(|it| it.user_id == member);
    let members = state.roster.members(false).filter(|member| *member != room.me().as_str() && may_answer(member));
    members.take(20).map(str::to_owned).collect()
}

async fn show_request(
    room: &Arc<ServedRoom>,
    chat: &Arc<Chat>,
    rooms: &Rooms,
    mut open: Open,
) -> std::result::Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let origin = room.context.conversations.tracker(&open.request.session_id, |it| it.turn.as_ref()?.origin.clone());
    open.by_script = origin.flatten().is_some_and(|origin| origin.is_script());
    let (context, tool) = (&room.context, open.request.tool_name.as_deref().unwrap_or_default());
    let is_allowed =
        |handoff: Handoff| handoff.turn(|turn| turn.allowed.iter().any(|allowed| allowed == tool)) == Some(true);
    if open.may_last() && open.worker.as_ref().is_some_and(|worker| is_allowed(context.handoff(&worker.session_id))) {
        respond(room, &open, Answer::Approve, "").await;
        return Ok(());
    }
    // Until then we do not know who is in the room, or whether it is encrypted.
    room.open.until_ready().await;
    room.until_said_is_shown(chat, &open.request.session_id.as_str().into()).await;
    let settings = room.policy();
    // Asking in the room about a send would publish its text.
    let is_send = match settings.approve_sends {
        true => specs::sends(tool) || tool == specs::PRESENT,
        false => specs::sends(tool) && !open.is_for_guest(),
    };
    let place =
        if is_send || !settings.has_approvers() { None } else { place::place_for(rooms, room, chat, &open).await };
    if let Some(asker) = open.asker().filter(|asker| chat.is_asked_by(asker) && settings.gives_notices) {
        if open.is_for_guest() && settings.is_approver(&asker.user_id) {
            remind(room, chat, Limit::Remedy, &unverified::why_a_guest(room), asker);
        } else if !is_send && place.as_ref().is_none_or(|(_, place)| place.id != chat.id) {
            let text = words!(room.language(), if place.is_some() { "asked-in-private" } else { "waits-in-dsh" });
            remind(room, chat, Limit::Hint, &text, asker);
        }
    }
    let Some((room, place)) = &place else { return Ok(()) };
    let (code, id) = (new_code(room).await?, &open.request.id);
    let thread = open.thread.clone().filter(|_| place.id == open.chat);
    context.requests.change(
        |other| other.request.id == *id,
        |open| {
            (open.chat, open.thread, open.code) = (place.id, thread.clone(), Some(code.clone()));
            (open.file_id, open.poll_id, open.is_unshown) = (None, None, false);
        },
    );
    let approvers = who_may_answer(room, place, &open);
    let posting = Posting { room, chat: place, open: &open, code: &code, thread: thread.as_deref(), approvers };
    posting.run().await?;
    // It may be another room than the one that was asked, and its poll must be ended when that one has stopped.
    let (tasks, room, place) = (&room.open.tasks, room.clone(), place.clone());
    tasks.spawn(async move {
        polls::offer(&room, &place, &open.request.id, &post::first_line(room.language(), &open)).await
    });
    Ok(())
}

/// A homeserver can hold an answer back and deliver it later, so no code of an encrypted room is used twice.
pub async fn new_code(room: &ServedRoom) -> Result<String> {
    if !room.open.room.is_encrypted() {
        return Ok(open_requests::new_code(16));
    }
    let claim = room.open.journal().write(|tables| {
        let mut tries = 0;
        loop {
            let code = open_requests::new_code(
                (CODE_LENGTHS.start() + tries / TRIES_FOR_EACH_LENGTH).min(*CODE_LENGTHS.end()),
            );
            if tables.claim_code(&code)? {
                return Ok(code);
            }
            tries += 1;
        }
    });
    Ok(claim.await?)
}

pub async fn answer_request(
    room: &ServedRoom,
    request_id: String,
    Reading { answer, reason, lasting }: Reading,
    by: String,
) {
    let context = &room.context;
    let Some(open) = context.requests.matching(|open| open.request.id == request_id).pop() else { return };
    let tool = open.request.tool_name.clone().unwrap_or_default();
    // DSH's answer has no place for a reason, and this must be there before the model's next step.
    if let Some(reason) = reason.filter(|_| open.preset.is_none()) {
        let text = format!(
            r#"An approver said no to {}, with this reason: "{}""#,
            text::field(&tool, 100),
            text::field(&reason, 2000)
        );
        let handoff = Handoff::new(open.request.session_id.as_str().into(), context.sessions.clone(), Arc::default());
        notes::notify(&handoff, "the reason for a rejection", &text).await;
    }
    let turn = open.worker.as_ref().filter(|_| lasting).map(|worker| context.handoff(&worker.session_id));
    turn.iter().for_each(|handoff| handoff.change_turn(|turn| turn.allowed.push(tool.clone())));
    let ending = match answer {
        Answer::Approve if lasting => "approved-for-turn",
        Answer::Approve => "approved-by",
        Answer::Reject => "rejected-by",
        Answer::Replies { .. } => match open.request.plan() {
            Some(plan) if plan.is_approved_by(&answer) => "plan-approved-by",
            Some(_) => "plan-rejected-by",
            None => "answered-by",
        },
    };
    let what = match &answer {
        Answer::Replies { answers } if open.request.plan().is_none() => {
            let words = answers.iter().map(|reply| reply.custom.clone().unwrap_or_else(|| reply.selected.join(", ")));
            text::line(&words.collect::<Vec<_>>().join("; "), MAX_DECIDED)
        }
        _ => decided(&open),
    };
    let ending = words!(room.language(), ending, name = by, what = what);
    if !respond(room, &open, answer, &ending).await {
        turn.inspect(|handoff| handoff.change_turn(|turn| turn.allowed.retain(|allowed| *allowed != tool)));
    }
}

fn decided(open: &Open) -> String {
    open.preset.clone().unwrap_or_else(|| open.request.short_subject(MAX_DECIDED))
}

/// Our own question, which DSH knows nothing of.
async fn settle_preset(room: &ServedRoom, request_id: &str, is_approved: bool, ending: &str) -> Option<()> {
    let (context, mut ending) = (&room.context, ending.to_owned());
    let open = context.requests.close(request_id)?;
    let change = Permissions { session_id: open.request.session_id.clone(), preset: open.preset.clone() };
    if is_approved && !(room.policy().private && context.host.control.set_permissions.call(change).await.is_ok()) {
        ending = words!(room.language(), "preset-not-set");
    }
    room.tell(context.chats.get(open.chat)?.notice(&ending, open.event_id.as_deref(), open.thread.as_deref())).await;
    Some(())
}

/// DSH takes the first answer that it gets, from here or from a browser. Tells whether this was it.
async fn respond(room: &ServedRoom, open: &Open, answer: Answer, ending: &str) -> bool {
    let (context, id) = (&room.context, &open.request.id);
    if open.preset.is_some() {
        return settle_preset(room, id, answer == Answer::Approve, ending).await.is_some();
    }
    let _deciding = context.requests.deciding.lock().await;
    let taken = context.host.respond.call(Response { request_id: id.clone(), answer }).await.unwrap_or(false);
    context.requests.change(|other| taken && other.request.id == *id, |open| open.ending = Some(ending.to_owned()));
    taken
}

pub async fn close_request(room: Arc<ServedRoom>, chat: Arc<Chat>, request_id: String, resolution: Resolution) {
    let requests = &room.context.requests;
    let closed = {
        let _deciding = requests.deciding.lock().await;
        requests.close(&request_id)
    };
    let Some(open) = closed.filter(|open| open.code.is_some()) else { return };
    let in_dsh = match resolution {
        Resolution::Approved => "approved-in-dsh",
        Resolution::Rejected => "rejected-in-dsh",
        Resolution::Answered => "answered-in-dsh",
        Resolution::Withdrawn => "withdrawn",
    };
    let ending = open.ending.clone().unwrap_or_else(|| words!(room.language(), in_dsh, what = decided(&open)));
    room.tell(chat.notice(&ending, open.event_id.as_deref(), open.thread.as_deref())).await;
}

/// The model has been told why too, and may not pass it on.
pub fn tell_of_refusal(room: &Arc<ServedRoom>, chat: &Arc<Chat>) {
    room.running_turn(chat)
        .inspect(|asker| remind(room, chat, Limit::Remedy, &words!(room.language(), "no-approvals"), asker));
}

fn remind(room: &Arc<ServedRoom>, chat: &Arc<Chat>, limit: Limit, text: &str, asker: &Asker) {
    if room.limits.admit(limit, &asker.user_id, None) {
        room.tell_soon(room.alert(chat, asker, text));
    }
}
