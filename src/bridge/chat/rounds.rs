//! A goal's rounds share one notice, which is edited. Only the last one is posted as an answer.

use std::sync::Arc;

use super::notice;
use super::writing::Post;
use crate::backoff::Backoff;
use crate::bridge::conversation::audience;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::catalogue::words;
use crate::dsh::control::GoalFacts;
use crate::dsh::workers::short_name;
use crate::journal::database::Flush;
use crate::journal::reply_due::Due;
use crate::journal::tables::Tables;
use crate::matrix::events::event::MESSAGE;
use crate::rights::Kind;
use crate::text;

const MAX_TEXT: usize = 3000;
/// A chat has one goal in each conversation, and seldom more than one conversation at work.
const MAX_NOTICES: usize = 4;
const ATTEMPTS: usize = 8;

pub enum Round {
    /// Another round follows.
    Routine,
    /// With the words for how the goal stands, unless it is gone.
    Last(Option<String>),
}

/// `None` unless the turn is a round.
pub async fn judge(room: &ServedRoom, due: &Due) -> Option<Round> {
    let (id, language) = (due.goal.as_ref()?, room.language());
    let state = room.context.host.control.state.call(due.session_id.to_string()).await.unwrap_or_default();
    let Some(GoalFacts { is_complete, goes_on, round, rounds, blocker, .. }) = state.goal.filter(|goal| goal.id == *id)
    else {
        return Some(Round::Last(None));
    };
    let in_next = room.context.handoff(&due.session_id).turn(|turn| !turn.is_opened_by(&due.message_id)) == Some(true);
    Some(Round::Last(Some(match blocker {
        _ if due.round.map_or(goes_on && in_next, |own| own < round) || (goes_on && round < rounds) => {
            return Some(Round::Routine);
        }
        _ if is_complete => words!(language, "goal-reached"),
        Some(reason) => words!(language, "goal-blocked", reason = text::line(&reason, 400)),
        None if round >= rounds => words!(language, "goal-out-of-rounds", rounds = rounds),
        None => words!(language, "goal-halted"),
    })))
}

/// Moves a routine round's texts into the notice, and ends the last one's answer with how the goal stands. Gives those
/// words if there is no answer to put them in.
pub fn close(
    room: &Arc<ServedRoom>,
    chat: &Arc<Chat>,
    due: &Due,
    round: Round,
    posts: &mut Vec<Post>,
) -> Option<String> {
    let Round::Last(standing) = round else {
        let texts = posts.extract_if(.., |post| !matches!(post, Post::Whole(_))).last();
        match texts {
            Some(Post::Early(text) | Post::Final(text)) => show(room, chat, due, &text),
            _ => show(room, chat, due, ""),
        }
        return None;
    };
    if chat.stored().state.goal_notices.iter().any(|(id, _)| Some(id) == due.goal.as_ref()) {
        show(room, chat, due, &words!(room.language(), "rounds-over"));
    } else {
        // A notice that has found no allowance so far would now come after the result.
        due.goal.as_ref().and_then(|goal| chat.memory().round_texts.remove(goal));
    }
    match posts.iter_mut().rfind(|post| matches!(post, Post::Final(_))) {
        Some(Post::Final(text)) => text.extend(standing.iter().flat_map(|standing| ["\n\n", standing])),
        _ => return standing,
    }
    None
}

/// The notice is to show `text` for this round, as soon as there is spare allowance. A newer text takes its place.
pub fn show(room: &Arc<ServedRoom>, chat: &Arc<Chat>, due: &Due, text: &str) {
    let Some(goal) = due.goal.clone() else { return };
    let (language, name) = (room.language(), short_name(Kind::Goal, &goal));
    let heading = due.round.map_or(name.clone(), |round| words!(language, "goal-round", name = &name, round = round));
    let start = text::prefix(text, MAX_TEXT);
    let text = format!("🎯 {heading}\n\n{start}{}", if start.len() < text.len() { "…" } else { "" }).trim().to_owned();
    let is_newest = |(round, _): &(Option<u32>, String)| *round <= due.round;
    let is_waited_for = {
        let waiting = &mut chat.memory().round_texts;
        let is_waited_for = waiting.contains_key(&goal);
        if waiting.get(&goal).is_none_or(is_newest) {
            waiting.insert(goal.clone(), (due.round, text));
        }
        is_waited_for
    };
    if !is_waited_for {
        let waiting = Waiting(chat.clone(), goal);
        room.open.tasks.spawn(keep_showing(room.clone(), waiting, due.clone()));
    }
}

/// Forgets the text however its task ends, so that the next one starts a task.
struct Waiting(Arc<Chat>, String);

impl Drop for Waiting {
    fn drop(&mut self) {
        self.0.memory().round_texts.remove(&self.1);
    }
}

async fn keep_showing(room: Arc<ServedRoom>, waiting: Waiting, due: Due) {
    let (Waiting(chat, goal), client, mut backoff) = (&waiting, room.open.client(), Backoff::up_to(30));
    let (latest, mut failures) = (|| chat.memory().round_texts.get(goal).cloned(), 0);
    while failures < ATTEMPTS {
        room.open.until_ready().await;
        let stored = || chat.stored().state.goal_notices.into_iter().find(|(id, _)| id == goal).map(|it| it.1);
        if stored().is_some() {
            client.scheduler.until_spare().await
        } else {
            client.scheduler.until_leaving(1).await
        }
        let is_barred = audience::is_barred(&room, chat, &due.session_id).await.unwrap_or(true);
        let Some(shown) = latest().filter(|_| !is_barred) else { return };
        let notice = stored();
        let content = notice::content((&room, chat), &shown.1, notice.as_deref(), &due);
        let Some(event_id) = client.send_once(&room.open.room, MESSAGE, content).await else {
            failures += 1;
            backoff.pause().await;
            continue;
        };
        if notice.is_none() {
            let (id, new) = (chat.id, (goal.clone(), event_id));
            let note = move |tables: Tables<'_>| {
                tables.change_chat(id, |state| {
                    state.goal_notices.insert(0, new);
                    state.goal_notices.truncate(MAX_NOTICES);
                })
            };
            let _ = room.context.change_chat(chat, Flush::Now, note).await;
        }
        if latest() == Some(shown) {
            return;
        }
    }
}
