//! Starts a task. Its request waits in its chat's inbox until that is done, so after a crash it is done again.

use std::sync::Arc;

use super::places;
use super::refusal::Refusal;
use crate::bridge::conversation::choice;
use crate::bridge::error::{Result, dsh};
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::status::codes::Detail;
use crate::bridge::texts::catalogue::words;
use crate::dsh::control::Permissions;
use crate::git::copy::Origin;
use crate::git::repository::{Repository, short};
use crate::journal::chat::Named;
use crate::journal::database::Flush;
use crate::journal::record::Record;
use crate::journal::tables::Tables;
use crate::journal::task::{Phase, Task};
use crate::rights::Asker;
use crate::support::{off_thread, random_hex};
use crate::text;

/// The most tasks of one room that have not ended.
const MAX_TASKS: usize = 20;
const MAX_NAME: usize = 20;
const FILLERS: [&str; 10] = ["a", "an", "the", "to", "of", "in", "for", "and", "please", "all"];

/// A few words of a text, fit for a command, a branch and a folder.
pub fn name_from(text: &str) -> String {
    let plain = deunicode::deunicode(text::prefix(text, 200)).to_lowercase().replace('\'', "");
    let words = plain.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty() && !FILLERS.contains(it));
    let mut fits = crate::support::fits_within(MAX_NAME + 1);
    let name = words.take(3).take_while(|word| fits(word.len() + 1)).collect::<Vec<_>>().join("-");
    if name.is_empty() { "task".into() } else { name }
}

/// Makes a thread's chat a task's, so that all that is written there from now on is for the task.
pub async fn reserve(
    room: &ServedRoom,
    chat: &Arc<Chat>,
    name: &str,
    request: &str,
    coordinator: Option<Asker>,
) -> Result<()> {
    let peers = room.context.conversations.peers().map(|peers| peers.list()).unwrap_or_default();
    let (id, wanted, key) = (chat.id, name_from(name), random_hex(16));
    let subject = text::line(request.trim().lines().next().unwrap_or_default(), 72);
    let (origin, preset, shown, reports) = Default::default();
    let task =
        Some(Box::new(Task { phase: Phase::Starting, key, subject, origin, preset, shown, coordinator, reports }));
    let reserve = move |tables: Tables<'_>| {
        let taken: Vec<_> = tables.task_names()?.into_iter().chain(peers.into_iter().map(|peer| peer.name)).collect();
        let mut names = [wanted.clone()].into_iter().chain((2..).map(|number| format!("{wanted}-{number}")));
        let name = names.find(|name| !taken.contains(name)).unwrap_or_default();
        tables.change_chat(id, |state| {
            state.named = state.named.take().or(Some(Named { name, workspace_id: None, desk: None, task }))
        })
    };
    room.context.change_chat(chat, Flush::Later, reserve).await
}

/// Whether the chat `source` could start one more. `own` is the chat of that task, if it has one yet.
pub async fn check(room: &ServedRoom, source: &Chat, own: Option<&Chat>) -> std::result::Result<(), Refusal> {
    let is_earlier = |other: &&Arc<Chat>| other.task().is_some() && own.is_none_or(|own| other.id.0 < own.id.0);
    if room.chats().iter().filter(is_earlier).count() >= MAX_TASKS {
        return Err(Refusal::Said("too-many-tasks"));
    }
    if own.is_none() {
        let folder = places::workspace_path(room, source).await?;
        off_thread(move || Repository::find(&folder)?.present()).await?;
    }
    Ok(())
}

/// Gives the subfolder of the copy to work in, if the workspace is a subfolder of its repository.
pub async fn start(
    room: &Arc<ServedRoom>,
    chat: &Arc<Chat>,
    record: &Record,
) -> std::result::Result<Option<String>, Refusal> {
    let (context, id) = (&room.context, chat.id);
    let (task, name) = chat.task().zip(chat.name()).ok_or(Refusal::Said("no-such-task"))?;
    let source = task.coordinator.as_ref().and_then(|it| context.chats.get(it.chat)).unwrap_or(room.own_chat.clone());
    let folder = places::workspace_path(room, &source).await?;
    if task.phase == Phase::Starting {
        let (request, from) = (record.clone(), source.id);
        room.open.journal().write(move |tables| tables.take_files_for(&request, from, id)).await?;
        check(room, &source, Some(chat)).await?;
        let (preset, permissions) = settings_of(room, &source).await?;
        let (known, workspace) = (task.origin, folder.clone());
        let origin = off_thread(move || known.map_or_else(|| Origin::new(&workspace, &name), Ok)).await?;
        let started = words!(room.language(), "task-started", branch = text::line(short(&origin.branch), 100));
        let note =
            move |tables: Tables<'_>| tables.change_task(id, |it| (it.origin, it.preset) = (Some(origin), preset));
        context.change_chat(chat, Flush::Now, note).await?;
        make_copy(room, chat).await?;
        let session_id = choice::conversation(room, chat).await?.map(|handoff| handoff.session_id().to_string());
        if let Some((session_id, preset)) = session_id.zip(permissions) {
            let change = context.host.control.set_permissions.call(Permissions { session_id, preset: Some(preset) });
            change.await.map_err(dsh(Detail::ConversationNotCreated))?;
        }
        let open = move |tables: Tables<'_>| Ok(tables.change_task(id, |task| task.phase = Phase::Open)?.is_some());
        room.commit_and_post(chat, vec![chat.notice(&started, None, None)], open).await?;
    }
    let within = chat.task().and_then(|task| Some(folder.strip_prefix(task.origin?.repository.root).ok()?.to_owned()));
    Ok(within.map(|path| path.to_string_lossy().into_owned()).filter(|path| !path.is_empty()))
}

async fn make_copy(room: &ServedRoom, chat: &Arc<Chat>) -> std::result::Result<(), Refusal> {
    let (context, id) = (&room.context, chat.id);
    let copy = places::copy_of(context, chat).ok_or(Refusal::Said("no-such-task"))?;
    let path = copy.folder.to_string_lossy().into_owned();
    off_thread(move || copy.make()).await?;
    let workspace = context.host.control.add_workspace.call(path).await.map_err(dsh(Detail::ConversationNotCreated))?;
    let note = move |tables: Tables<'_>| {
        tables
            .change_chat(id, |state| state.named.iter_mut().for_each(|it| it.workspace_id = Some(workspace.id.clone())))
    };
    Ok(context.change_chat(chat, Flush::Later, note).await?)
}

/// The agent preset and the permissions that a chat's conversation has now, if it has one.
async fn settings_of(room: &ServedRoom, source: &Chat) -> Result<(Option<String>, Option<String>)> {
    let Some(session_id) = room.session_id(source).map(|id| id.0) else { return Ok((None, None)) };
    let unreadable = dsh(Detail::SessionInspectionFailed);
    let Some(facts) = room.context.sessions.inspect.call(session_id.clone()).await.map_err(&unreadable)? else {
        return Ok((None, None));
    };
    let state = room.context.host.control.state.call(session_id).await.map_err(unreadable)?;
    // A change of the setting reaches a conversation only before its next turn.
    let applied = source.stored().conversation.filter(|it| it.made).and_then(|it| it.permissions);
    let is_current = applied.is_none_or(|applied| applied == room.policy().permissions.clone().unwrap_or_default());
    Ok((facts.preset, state.preset.filter(|preset| is_current && state.presets.contains(preset))))
}

#[cfg(test)]
#[test]
fn a_name_is_a_few_plain_words() {
    for (text, name) in [
        ("Please fix the login page's title", "fix-login-pages"),
        ("--upload-pack=x ../.. HEAD@{1}", "upload-pack-x"),
        ("修复登录", "xiu-fu-deng"),
        ("all", "task"),
        (&"x".repeat(99), "task"),
    ] {
        assert_eq!(name_from(text), name);
    }
}
