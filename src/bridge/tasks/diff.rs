//! Shows changes in a room: a summary, and then the diff as code or as a file.

use std::sync::Arc;

use serde_json::json;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::places;
use super::refusal::Refusal;
use crate::bridge::outbox::queue::{Draft, PATIENCE};
use crate::bridge::outbox::retry::Sent;
use crate::bridge::outbox::upload::upload;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::catalogue::{Language, words};
use crate::git::changes::{self, ChangedFile, Changes};
use crate::journal::database::Flush;
use crate::journal::task::Ordered;
use crate::matrix::events::event::OWN_POST;
use crate::matrix::send::html;
use crate::support::off_thread;
use crate::text;

const MAX_LISTED: usize = 20;
/// A longer diff goes as a file.
const MAX_INLINE: usize = 6000;

/// The changes of the chat's task, or else of its workspace.
pub async fn read(room: &ServedRoom, chat: &Chat) -> Result<Changes, Refusal> {
    let home = places::home(&room.context);
    Ok(match places::copy_of(&room.context, chat) {
        Some(copy) => off_thread(move || changes::of_copy(&copy)).await?,
        None => {
            let folder = places::workspace_path(room, chat).await?;
            off_thread(move || changes::of_folder(&home, &folder)).await?
        }
    })
}

fn summary(language: Language, Changes { files, has_repositories, .. }: &Changes) -> Vec<String> {
    let (added, deleted) =
        files.iter().filter_map(|file| file.lines).fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    let line = |ChangedFile { name, lines }: &ChangedFile| {
        let size = lines.map_or_else(|| words!(language, "binary"), |(added, deleted)| format!("+{added} −{deleted}"));
        format!("{} ({size})", text::visible(&text::line(name, 120)))
    };
    let more = files.len().checked_sub(MAX_LISTED).filter(|more| *more > 0);
    let heading = words!(language, "changed-files", count = files.len(), added = added, deleted = deleted);
    let lines = [heading].into_iter().chain(files.iter().take(MAX_LISTED).map(line));
    let lines = lines.chain(more.map(|count| words!(language, "and-more", count = count)));
    lines.chain(has_repositories.then(|| words!(language, "other-repositories"))).collect()
}

/// A notice of the chat's, in reply to a command that may have been given in another.
pub fn answer(room: &ServedRoom, chat: &Chat, ordered: &Ordered, text: &str) -> Draft {
    let mut notice = room.own_chat.notice(text, Some(&ordered.event_id), ordered.thread.as_deref());
    chat.sign(&mut notice.content);
    notice
}

/// A task's changes count as shown once the room has all of them. `ending` is the ID of the words after them.
pub async fn show(
    room: &ServedRoom,
    chat: &Arc<Chat>,
    ordered: &Ordered,
    changes: Changes,
    ending: &str,
) -> Result<(), Refusal> {
    let (language, id, is_task) = (room.language(), chat.id, chat.task().is_some());
    if changes.files.is_empty() {
        return Err(Refusal::Said(if is_task { "task-unchanged" } else { "unchanged" }));
    }
    let mut summary = summary(language, &changes).join("\n");
    let visible = |line: &str| line.split('\t').map(text::visible).collect::<Vec<_>>().join("\t");
    let patch = changes.patch.map(|patch| patch.split('\n').map(visible).collect::<Vec<_>>().join("\n"));
    let ending = if patch.is_none() { Some("diff-too-large") } else { is_task.then_some(ending) };
    let (ending, inline) = (ending.map(|id| words!(language, id)), patch.as_ref().filter(|it| it.len() <= MAX_INLINE));
    let mut drafts = Vec::new();
    if let Some(patch) = patch.as_ref().filter(|_| inline.is_none()) {
        let name = format!("{}.diff.txt", chat.name().unwrap_or("changes".into()));
        let file = json!({"msgtype": "m.file", "body": name, "filename": name, "m.mentions": {}, OWN_POST: "notice"});
        let file = timeout(PATIENCE, upload(&room.open, file, "text/plain", patch.as_bytes())).await;
        let (mut content, mut draft) =
            (file.ok().and_then(Result::ok).ok_or(Refusal::Said("diff-not-posted"))?, answer(room, chat, ordered, ""));
        content["m.relates_to"] = draft.content["m.relates_to"].take();
        chat.sign(&mut content);
        drafts.push(Draft { content, ..draft });
    }
    let paragraph = |text: &str| format!("<p>{}</p>", html::lines(text));
    let code = inline.map(|patch| html::code_block(patch, "diff"));
    let formatted = [Some(paragraph(&chat.named(&summary))), code, ending.as_deref().map(paragraph)];
    inline.into_iter().chain(&ending).for_each(|more| summary.extend(["\n\n", more]));
    let mut post = answer(room, chat, ordered, &summary);
    if room.policy().markdown {
        let formatted: String = formatted.into_iter().flatten().collect();
        (post.content["format"], post.content["formatted_body"]) = ("org.matrix.custom.html".into(), formatted.into());
    }
    drafts.insert(0, post);
    for draft in drafts {
        if !matches!(room.outbox.send(draft, PATIENCE, &CancellationToken::new()).await, Ok(Sent::Done { .. })) {
            return Err(Refusal::Said("diff-not-posted"));
        }
    }
    let shown = patch.map(|_| changes.id);
    room.context.change_chat(chat, Flush::Now, move |tables| tables.change_task(id, |task| task.shown = shown)).await?;
    Ok(())
}
