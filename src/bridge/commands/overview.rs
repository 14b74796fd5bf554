//! For `!status`: what needs a person and what runs, in a line for each chat and each conversation at the desk.

use std::collections::HashMap;

use super::call::Call;
use crate::bridge::conversation::clock;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::catalogue::{Language, words};
use crate::bridge::texts::steps;
use crate::bridge::work::pieces::{self, RunningPiece};
use crate::dsh::handoff::Handoff;
use crate::dsh::turn::Turn;
use crate::ids::{ChatId, SessionId};
use crate::support::{HOUR, Millis, is_older_than, now};
use crate::text;

/// These lengths keep a line within the 40 columns of a phone.
const MAX_NAME: usize = 14;
const MAX_STEP: usize = 19;
/// A failure in another chat is no longer mentioned after this.
const FAILURE_LASTS: Millis = 24 * HOUR;

#[derive(Default)]
pub struct Overview {
    pub needs: Vec<String>,
    pub elsewhere: Vec<String>,
}

pub fn elapsed(language: Language, turn: &Turn) -> Option<String> {
    Some(match (now() - turn.started?).max(0) as u64 / 1000 {
        seconds @ ..120 => words!(language, "status-seconds", count = seconds),
        seconds => language.duration(seconds / 60 * 60, 2),
    })
}

pub fn busy_turn(handoff: Option<Handoff>) -> Option<Turn> {
    handoff.filter(Handoff::is_busy).map(|handoff| handoff.turn(Clone::clone).unwrap_or_default())
}

/// The names of the workers and the other work that runs for a chat, each with its label if it has one.
pub async fn work(room: &ServedRoom, chat: &Chat) -> Vec<(String, Option<(SessionId, String)>)> {
    let running = pieces::running(&room.context, chat).await.unwrap_or_default().into_iter();
    let (language, zone) = (room.language(), room.policy().time_zone());
    let entry = |RunningPiece { name, label, piece, rounds, next_time }| {
        let round = rounds.map(|(round, rounds)| words!(language, "round-of", round = round, rounds = rounds));
        let next = next_time.map(|time| words!(language, "next-time", time = clock::short(time, now(), &zone)));
        let name = round.or(next).map_or(name.clone(), |when| format!("{name} ({when})"));
        (name, label.map(|label| (piece.session_id.into(), label)))
    };
    let mut all: Vec<_> = running.map(entry).collect();
    for worker in pieces::workers(&room.context, chat).into_iter().filter(|worker| worker.is_delegate()) {
        all.extend(all.iter().all(|(name, _)| *name != worker.name).then_some((worker.name, None)));
    }
    all.sort_by(|one, other| one.0.cmp(&other.0));
    all
}

fn doing(language: Language, turn: &Turn, has_details: bool) -> String {
    let step = if has_details { steps::step(language, turn, true) } else { words!(language, "at-work") };
    let time = elapsed(language, turn).unwrap_or_else(|| words!(language, "a-while"));
    words!(language, "step-for", step = text::line(&step.replace('`', ""), MAX_STEP), time = time)
}

/// A private room is told of every chat, and an encrypted one of the desk too. Any other hears of its own threads.
pub async fn overview(
    call @ Call { rooms, room: here, language, .. }: Call<'_>,
    waiting: &HashMap<ChatId, usize>,
) -> Overview {
    let (context, private, encrypted) = (&here.context, here.policy().private, here.open.room.is_encrypted());
    let (mut overview, mut chats) = (Overview::default(), if private { context.chats.all() } else { here.chats() });
    chats.sort_by_key(|chat| (chat.id != call.chat.id, chat.id.0));
    for (room, chat) in chats.iter().filter_map(|chat| Some((rooms.room_of(chat)?, chat))) {
        let (is_this, is_here) = (chat.id == call.chat.id, room.open.key == here.open.key);
        let has_details = private && (encrypted || !room.open.room.is_encrypted());
        let title = || context.conversations.title(room.session_id(chat)?.as_str());
        let name = chat.name().filter(|_| is_here || has_details).map(|name| text::line(&name, 2 * MAX_NAME));
        let name = name.unwrap_or_else(|| {
            text::line(
                &title().filter(|_| has_details && chat.thread.is_some()).unwrap_or_else(|| room.name()),
                MAX_NAME,
            )
        });
        let (turn, queued) = (busy_turn(room.handoff(chat)), waiting.get(&chat.id).copied());
        let mut needs = Vec::new();
        for open in context.requests.matching(|open| open.chat == chat.id && open.code.is_some() && !open.is_unshown) {
            // A room has seen its own requests.
            let subject = open.preset.clone().unwrap_or_else(|| open.request.short_subject(2 * MAX_STEP));
            let subject = if is_here || has_details { subject } else { words!(language, "a-decision") };
            let code = open.code.filter(|_| is_here && encrypted);
            needs.push(code.map_or(subject.clone(), |code| format!("{subject} ({code})")));
        }
        let failed = chat.memory().stored.state.unfinished.as_ref().and_then(|unfinished| unfinished.failed);
        let is_asked_elsewhere = || {
            let is_its = |id: &str| room.session_id(chat).is_some_and(|own| own.as_str() == id);
            !context
                .requests
                .matching(|it| it.code.is_some() && !it.is_unshown && is_its(&it.request.session_id))
                .is_empty()
        };
        needs.extend(match &turn {
            Some(turn) if turn.awaits_person() && !is_asked_elsewhere() => Some(words!(language, "needs-dsh")),
            None if queued.is_some() && chat.detail().is_some() => Some(words!(language, "needs-mending")),
            None if queued.is_none() && failed.is_some_and(|time| is_this || !is_older_than(time, FAILURE_LASTS)) => {
                Some(words!(language, "needs-retry"))
            }
            _ => None,
        });
        overview.needs.extend(needs.into_iter().map(|need| if is_this { need } else { format!("{name}: {need}") }));
        if is_this || !(private || chat.name().is_some()) {
            continue;
        }
        let turn = turn.filter(|turn| !turn.awaits_person()).map(|turn| doing(language, &turn, has_details));
        let work = match &work(&room, chat).await[..] {
            [] => None,
            [(name, _)] if has_details => Some(words!(language, "is-working", name = name)),
            all => Some(words!(language, "count-working", count = all.len())),
        };
        let queued = queued.map(|count| words!(language, "count-waiting", count = count));
        let mut facts: Vec<String> = [turn, work, queued].into_iter().flatten().collect();
        let is_resting =
            facts.is_empty() && chat.task().is_some() && room.handoff(chat).is_some_and(|it| !it.is_busy());
        facts.extend(is_resting.then(|| words!(language, "task-rests")));
        overview.elsewhere.extend((!facts.is_empty()).then(|| format!("{name}: {}", facts.join("; "))));
    }
    if private && encrypted {
        add_desk(call, &mut overview).await;
    }
    overview
}

async fn add_desk(Call { room, language, .. }: Call<'_>, overview: &mut Overview) {
    let (context, conversations) = (&room.context, &room.context.conversations);
    let is_at_desk = |id: &str| context.chats.of_session(id).is_none() && conversations.worker(id).is_none();
    for id in conversations.ids().into_iter().filter(|id| is_at_desk(id.as_str())) {
        let Some(turn) = busy_turn(Some(context.handoff(&id))) else { continue };
        let title = conversations.read_title(id.as_str(), &context.sessions).await;
        let title = text::line(&title.unwrap_or_else(|| words!(language, "untitled")), MAX_NAME);
        if turn.awaits_person() {
            overview.needs.push(words!(language, "desk-waits", title = title));
        } else {
            overview.elsewhere.push(words!(language, "desk-runs", title = title, step = doing(language, &turn, true)));
        }
    }
}
