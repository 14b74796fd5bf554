//! Counts tokens for the chat that asked: uncached input, cache writes and output.

use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Deserialize;

use crate::bridge::context::Context;
use crate::bridge::error::Result;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::status::fault::Fault;
use crate::dsh::host::{Happening, SessionEvent};
use crate::dsh::origin::Origin;
use crate::ids::{ChatId, RoomKey};
use crate::journal::database::Flush;
use crate::journal::usage::Used;
use crate::support::{Millis, lock, now};

/// A quick turn's tokens go into the commit of its answer, and so cost no write of their own.
const GATHERING: Duration = Duration::from_secs(1);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Counts {
    seq: i64,
    time: Millis,
    input_tokens: u32,
    cache_write_tokens: u32,
    output_tokens: u32,
}

/// The chat that a conversation's tokens count for now. A script's turn counts for the chat whose conversation it is.
/// Between turns only `!compact` uses any.
pub fn chat_of(context: &Context, session_id: &str) -> Option<ChatId> {
    let (conversations, chats) = (&context.conversations, &context.chats);
    match conversations.worker(session_id) {
        Some(worker) => chats.of_asker(&worker.asker).map(|chat| chat.id),
        None if conversations
            .tracker(session_id, |it| it.turn.iter().all(|turn| turn.origin.iter().any(Origin::is_script)))? =>
        {
            chats.of_session(session_id).map(|chat| chat.id)
        }
        None => None,
    }
}

/// An event that is noted again, as from a log after a crash, counts once.
pub fn note(context: &Context, chat: ChatId, event: &SessionEvent) {
    let counts = event.text.as_deref().filter(|_| event.kind == Happening::Usage);
    let Some(Counts { seq, time, input_tokens, cache_write_tokens, output_tokens }) =
        counts.and_then(|json| serde_json::from_str(json).ok())
    else {
        return;
    };
    let tokens = [input_tokens, cache_write_tokens, output_tokens].into_iter().map(i64::from).sum();
    lock(&context.used.0).push(Used { chat, session_id: event.session_id.as_str().into(), seq, time, tokens });
    context.used.1.notify_one();
}

/// For a commit that is about to be made anyway.
pub fn take(context: &Context) -> Vec<Used> {
    std::mem::take(&mut lock(&context.used.0))
}

pub async fn store(context: &Context) -> Result<()> {
    let used = take(context);
    if used.is_empty() {
        return Ok(());
    }
    let all = used.clone();
    let store = async { Ok(context.journal().await?.commit(Flush::Later, move |it| it.note_used(&all)).await?) };
    store.await.inspect_err(|_| lock(&context.used.0).extend(used))
}

pub async fn keep_storing(context: &Context) {
    loop {
        context.used.1.notified().await;
        tokio::time::sleep(GATHERING).await;
        Fault::default().retry("counting tokens", || store(context)).await;
    }
}

/// The start of the day that `time` is in.
pub fn midnight(time: Millis, zone: TimeZone) -> Millis {
    let local = Timestamp::from_millisecond(time).unwrap_or_default().to_zoned_datetime(zone);
    local.start_of_day().map_or(time, |start| start.timestamp().as_millisecond())
}

/// In the room's zone, by the chats of the room `key` or by all.
pub async fn today(room: &ServedRoom, key: Option<RoomKey>) -> Result<i64> {
    store(&room.context).await?;
    let since = midnight(now(), room.policy().time_zone());
    Ok(room.open.journal().read(move |tables| tables.used_since(key, since)).await?)
}
