//! One notice that shows what a long turn is doing, edited in place. Only its first and its last form may use more
//! than the spare allowance.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::{Instant, timeout};

use super::notice::content;
use super::rounds;
use crate::bridge::conversation::audience;
use crate::bridge::policy::room::Policy;
use crate::bridge::said::parts::{cleaned, is_posted_early};
use crate::bridge::said::silence::may_become_silence;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::catalogue::words;
use crate::bridge::texts::steps;
use crate::dsh::handoff::Handoff;
use crate::dsh::said::Said;
use crate::dsh::turn::Turn;
use crate::journal::database::Flush;
use crate::journal::reply_due::Due;
use crate::matrix::events::event::MESSAGE;
use crate::text;

const FIRST_AFTER: Duration = Duration::from_secs(10);
const EVERY: Duration = Duration::from_secs(3);
const MAX_NARRATION: usize = 1500;
/// Lets the answer get in line before the last edit.
const AFTER_ANSWER: Duration = Duration::from_millis(500);

pub struct Progress(Option<oneshot::Sender<bool>>);

impl Progress {
    pub fn end(&mut self, finished: bool) {
        self.0.take().map(|ended| ended.send(finished));
    }
}

pub fn show_progress(room: &Arc<ServedRoom>, chat: &Arc<Chat>, due: &Due, handoff: &Handoff) -> Progress {
    if !room.policy().streams() && due.progress.is_none() {
        return Progress(None);
    }
    let (end, ended) = oneshot::channel();
    room.open.tasks.spawn(keep_showing(room.clone(), chat.clone(), due.clone(), handoff.clone(), ended));
    Progress(Some(end))
}

async fn keep_showing(
    room: Arc<ServedRoom>,
    chat: Arc<Chat>,
    due: Due,
    handoff: Handoff,
    mut ended: oneshot::Receiver<bool>,
) {
    let (began, client) = (Instant::now(), room.open.client());
    let (mut notice, mut shown, mut pause) = (due.progress.clone(), String::new(), FIRST_AFTER);
    let finished = loop {
        if let Ok(finished) = timeout(std::mem::replace(&mut pause, EVERY), &mut ended).await {
            break finished.unwrap_or(false);
        }
        let policy = room.policy();
        let is_given_back = due.is_from_desk && chat.memory().stored.session_id.is_none();
        let may_show = policy.streams()
            && !is_given_back
            && !audience::is_barred(&room, &chat, &due.session_id).await.unwrap_or(true);
        let text = handoff.turn(|turn| describe(turn, &policy)).filter(|text| may_show && *text != shown);
        if due.goal.is_some() {
            // From the second round on, what the last one has found says more than a step does.
            if let Some(text) = text.filter(|_| due.round.is_none_or(|round| round == 1)) {
                rounds::show(&room, &chat, &due, &text);
                shown = text;
            }
            continue;
        }
        let has_allowance =
            || if notice.is_none() { client.scheduler.take_last_but_one() } else { client.scheduler.take_spare() };
        if let Some(text) = text.filter(|_| has_allowance())
            && let Some(event_id) = client
                .send_once(&room.open.room, MESSAGE, content((&room, &chat), &text, notice.as_deref(), &due))
                .await
        {
            shown = text;
            if notice.is_none() {
                notice = Some(event_id.clone());
                let (id, message_id) = (chat.id, due.message_id.clone());
                let _ = room
                    .open
                    .journal()
                    .commit(Flush::Later, move |tables| tables.note_progress(id, &message_id, &event_id))
                    .await;
            }
        }
    };
    let Some(notice) = notice else { return };
    let language = room.language();
    let line = match finished {
        // After a restart we do not know when it began.
        true if due.progress.is_some() => words!(language, "finished"),
        true => words!(language, "finished-in", time = language.duration(began.elapsed().as_secs(), 2)),
        false => words!(language, "unfinished"),
    };
    tokio::time::sleep(AFTER_ANSWER).await;
    let shrink = || async {
        client.send_once(&room.open.room, MESSAGE, content((&room, &chat), &line, Some(&notice), &due)).await.is_some()
    };
    client.tidy_up(&room.open.room, shrink).await;
}

fn describe(turn: &Turn, &Policy { language, private, .. }: &Policy) -> String {
    let step = steps::step(language, turn, private);
    let worker = turn.worker.as_ref().map(|(name, news)| match private {
        true => format!("{}: {}", steps::code(name), text::line(news, 200)),
        false => words!(language, "worker-reported"),
    });
    let last_text = turn.said.iter().rfind(|said| !matches!(said, Said::File(_)));
    let is_posted = !turn.streaming && last_text.is_some_and(is_posted_early);
    let narration = Some(cleaned(&turn.narration)).filter(|text| !is_posted && !may_become_silence(text)).map(|text| {
        let start = text.ceil_char_boundary(text.len().saturating_sub(MAX_NARRATION));
        format!("{}{}", if start > 0 { "…" } else { "" }, &text[start..])
    });
    [Some(format!("⏳ {step}…")), worker, steps::todo_list(language, &turn.todos), narration]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n\n")
}
