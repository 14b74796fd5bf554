//! Ends a task. Its phase is stored before each step, and each step can be done again.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::refusal::Refusal;
use super::{diff, places, reports};
use crate::bridge::error::{Result, dsh};
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::status::codes::Detail;
use crate::bridge::status::fault::Fault;
use crate::bridge::texts::catalogue::words;
use crate::bridge::work::stop::{Tally, stop_work};
use crate::git::copy::WorkingCopy;
use crate::git::ending::{self, Ended};
use crate::git::repository::short;
use crate::journal::database::Flush;
use crate::journal::tables::Tables;
use crate::journal::task::{Ordered, Phase, Task};
use crate::support::off_thread;
use crate::text;

const TIME_TO_STOP: Duration = Duration::from_secs(30);

/// `phase` is `Merging` or `Dropping`.
pub async fn begin(room: &Arc<ServedRoom>, chat: &Arc<Chat>, phase: Phase) -> std::result::Result<(), Refusal> {
    let id = chat.id;
    let change = |task: &mut Task| (task.phase == Phase::Open).then(|| task.phase = phase);
    let changed = room.context.change_chat(chat, Flush::Now, move |tables| tables.change_task(id, change)).await?;
    changed.flatten().ok_or(Refusal::Said("task-busy"))?;
    go_on(room.clone(), chat.clone()).await;
    Ok(())
}

/// Takes up what an earlier run has left. `is_busy` says that something waits in the chat.
pub fn resume(room: &Arc<ServedRoom>, chat: &Arc<Chat>, is_busy: bool) {
    reports::deliver(room, chat);
    if chat.task().is_some_and(|task| task.phase != Phase::Open && !(task.phase == Phase::Starting && is_busy)) {
        room.open.tasks.spawn(go_on(room.clone(), chat.clone()));
    }
}

async fn go_on(room: Arc<ServedRoom>, chat: Arc<Chat>) {
    room.open.until_ready().await;
    let step = || async {
        if let Some(Phase::Merging(ordered) | Phase::Dropping(ordered)) = chat.task().map(|task| task.phase) {
            decide(&room, &chat, &ordered).await?;
        }
        if chat.task().is_some_and(|task| task.phase != Phase::Open) {
            abandon(&room, &chat).await?;
        }
        // This also wakes a request that has waited for the outcome.
        room.count_waiting().await
    };
    Fault::default().retry("ending a task", step).await;
}

/// Leaves the task ended or open, and tells the room which.
async fn decide(room: &Arc<ServedRoom>, chat: &Arc<Chat>, ordered: &Ordered) -> Result<()> {
    let (id, language) = (chat.id, room.language());
    let Some((task, copy)) = chat.task().zip(places::copy_of(&room.context, chat)) else { return Ok(()) };
    let (phase, text) = match stop_and_save(room, chat, task, copy.clone()).await {
        Ok(ended) => (Phase::Ended { keeps_folder: ended.keeps_folder }, outcome(room, &copy, ended)),
        Err(refusal) => (Phase::Open, refusal.words(language, room.policy().private)),
    };
    let mut notices = vec![diff::answer(room, chat, ordered, &text)];
    notices.extend((phase != Phase::Open && ordered.thread != chat.thread).then(|| chat.notice(&text, None, None)));
    room.commit_and_post(chat, notices, move |tables| Ok(tables.change_task(id, |task| task.phase = phase)?.is_some()))
        .await
}

async fn stop_and_save(
    room: &ServedRoom,
    chat: &Chat,
    task: Box<Task>,
    copy: WorkingCopy,
) -> std::result::Result<Ended, Refusal> {
    let (context, mut tally) = (&room.context, Tally::default());
    stop_work(context, chat, &mut tally).await;
    for handoff in chat.conversations().iter().map(|id| context.handoff(id)) {
        let stop = async {
            // A turn that a peer or the browser has opened is stopped too.
            while handoff.is_busy() && context.host.stop_turn.call(handoff.session_id().to_string()).await.is_ok() {
                handoff.free().await;
            }
        };
        tally.failed |= timeout(TIME_TO_STOP, stop).await.is_err() || handoff.is_busy();
    }
    if tally.failed {
        return Err(Refusal::Said("task-not-stopped"));
    }
    let Task { phase, subject, shown, .. } = *task;
    let ended = off_thread(move || match phase {
        Phase::Merging(_) => ending::merge(&copy, &shown.unwrap_or_default(), &subject),
        _ => ending::drop_task(&copy, &format!("Not merged: {subject}")).map(Some),
    });
    ended.await?.ok_or(Refusal::Said("changed-since"))
}

fn outcome(room: &ServedRoom, copy: &WorkingCopy, Ended { commit, branches, keeps_folder }: Ended) -> String {
    let language = room.language();
    let branch = text::line(short(&copy.origin.branch), 100);
    let opening = match &commit {
        Some(commit) => words!(language, "merged", branch = branch, commit = text::prefix(commit, 7)),
        None => words!(language, "task-dropped"),
    };
    let branches = text::line(&branches.iter().map(|it| short(it)).collect::<Vec<_>>().join(", "), 400);
    let kept = (!branches.is_empty()).then(|| words!(language, "kept-in-branch", branches = &branches));
    let folder =
        if room.policy().private { &copy.folder } else { copy.folder.strip_prefix(&copy.home).unwrap_or(&copy.folder) };
    let folder = keeps_folder.then(|| words!(language, "kept-in-folder", folder = folder.display().to_string()));
    language.sentences([Some(opening), kept, folder])
}

/// Removes a task that has ended or never started. Its thread is an ordinary one again.
pub async fn abandon(room: &ServedRoom, chat: &Arc<Chat>) -> Result<()> {
    let (context, id) = (&room.context, chat.id);
    let Some(task) = chat.task() else { return Ok(()) };
    if let Some(copy) = places::copy_of(context, chat) {
        let removed = context.host.control.remove_workspace.call(copy.folder.to_string_lossy().into());
        removed.await.map_err(dsh(Detail::SessionInspectionFailed))?;
        let folder = (task.phase != Phase::Ended { keeps_folder: true }).then(|| places::own_folder(context, &task));
        off_thread(move || {
            let _ = copy.origin.release().inspect_err(|error| tracing::warn!("a task's branch stays: {error}"));
            let removed = folder.filter(|folder| folder.exists()).map_or(Ok(()), std::fs::remove_dir_all);
            let _ = removed.inspect_err(|error| tracing::warn!("a task's folder stays: {error}"));
        })
        .await;
    }
    let notice = chat.notice(&words!(room.language(), "task-over"), None, None);
    let (key, root) = (room.open.key, chat.thread.clone());
    let forget = move |tables: Tables<'_>| {
        // Its own request gets its answer from the command.
        let others = tables.next_waiting(key, id, 2)?.iter().any(|it| Some(&it.record.event_id) != root.as_ref());
        tables.remove_through(id, i64::MAX)?;
        tables.set_session(id, None)?;
        tables.change_chat(id, |state| state.named = None).map(|()| others)
    };
    room.commit_and_post(chat, vec![notice], forget).await
}
