//! `!task`, `!diff`, `!merge` and `!drop`.

use std::sync::Arc;

use super::call::{Call, Done, ask, say};
use crate::bridge::error::Result;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::spelling;
use crate::bridge::tasks::refusal::Refusal;
use crate::bridge::tasks::{diff, end, reports, start};
use crate::bridge::texts::catalogue::{Language, words};
use crate::journal::record::Record;
use crate::journal::task::{Ordered, Phase};
use crate::support::lock;
use crate::text;

/// The room's intake has put it in a chat of its own, if it can have one.
pub async fn task(Call { room, chat, record, words, language, .. }: Call<'_>) -> Result<Done> {
    let Some(task) = chat.task().filter(|_| chat.thread.as_ref() == Some(&record.event_id)) else {
        return say(words!(
            language,
            if room.policy().has_named_threads() { "task-in-thread" } else { "needs-threads" }
        ));
    };
    match start::start(room, chat, record).await {
        Ok(folder) => {
            let within = folder.map(|it| format!("\n\n(This is about the folder \"{}\".)", text::field(&it, 200)));
            ask(Record { text: words.to_owned() + within.unwrap_or_default().as_str(), ..record.clone() })
        }
        // An agent may have been in the copy of one that is open.
        Err(refusal) if task.phase != Phase::Starting => say(refusal.words(language, room.policy().private)),
        Err(refusal) => {
            let report = reports::word(&chat.name().unwrap_or_default(), &refusal.words(Language::English, false));
            reports::deliver_these(room, chat, vec![report]);
            end::abandon(room, chat).await?;
            say(refusal.words(language, room.policy().private))
        }
    }
}

/// The task that the command names, or else the chat that it was given in.
fn meant(Call { room, chat, words, .. }: Call<'_>) -> std::result::Result<Arc<Chat>, Refusal> {
    let name = spelling::normal(words);
    let is_named =
        |chat: &Arc<Chat>| chat.task().is_some() && chat.name().as_deref() == Some(name.trim_matches(['[', ']']));
    if name.is_empty() {
        Ok(chat.clone())
    } else {
        room.chats().into_iter().find(is_named).ok_or(Refusal::Said("no-such-task"))
    }
}

fn open_task(call: Call<'_>) -> std::result::Result<Arc<Chat>, Refusal> {
    let chat = meant(call)?;
    match chat.task().ok_or(Refusal::Said("no-such-task"))?.phase {
        Phase::Open => Ok(chat),
        _ => Err(Refusal::Said("task-busy")),
    }
}

fn ordered(Call { record, .. }: Call<'_>) -> Ordered {
    Ordered { event_id: record.event_id.clone(), thread: record.thread.clone() }
}

/// Each of these gives its own answer, unless it is refused.
async fn answering(call: Call<'_>, act: impl Future<Output = std::result::Result<(), Refusal>>) -> Result<Done> {
    say(act.await.err().map(|it| it.words(call.language, call.room.policy().private)).unwrap_or_default())
}

pub async fn diff(call @ Call { room, .. }: Call<'_>) -> Result<Done> {
    answering(call, async {
        let chat = meant(call)?;
        let chat = if chat.task().is_some() { open_task(call)? } else { chat };
        diff::show(room, &chat, &ordered(call), diff::read(room, &chat).await?, "how-to-merge").await
    })
    .await
}

pub async fn merge(call @ Call { room, .. }: Call<'_>) -> Result<Done> {
    answering(call, async {
        let chat = open_task(call)?;
        // Read first, so that changes which another command is showing meanwhile do not count.
        let shown = chat.task().and_then(|task| task.shown);
        let changes = diff::read(room, &chat).await?;
        if shown.as_ref() != Some(&changes.id) {
            return diff::show(room, &chat, &ordered(call), changes, "merge-again").await;
        }
        end::begin(room, &chat, Phase::Merging(ordered(call))).await
    })
    .await
}

pub async fn drop_task(call @ Call { room, language, .. }: Call<'_>) -> Result<Done> {
    let is_stuck = |chat: &Arc<Chat>| {
        chat.task().is_some_and(|task| task.phase == Phase::Starting) && !lock(&room.running).contains_key(&chat.id)
    };
    if let Some(chat) = meant(call).ok().filter(is_stuck) {
        end::abandon(room, &chat).await?;
        return say(words!(language, "task-dropped"));
    }
    answering(call, async { end::begin(room, &open_task(call)?, Phase::Dropping(ordered(call))).await }).await
}
