//! Requests that DSH has missed for longer than `catchUpHours`. They are not run, and the room is told so once.

use std::sync::Arc;

use crate::bridge::error::Result;
use crate::bridge::served::answered::{Answered, MAX_ALSO};
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::{MAX_WAITING, ServedRoom};
use crate::bridge::texts::catalogue::words;
use crate::journal::record::Waiting;

/// Turns the expired requests that are next, and in one thread, into background.
pub async fn pass_over_missed(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> Result<()> {
    let (key, id) = (room.open.key, chat.id);
    let mut missed = room.open.journal().read(move |tables| tables.next_waiting(key, id, MAX_WAITING)).await?;
    let thread = missed.first().and_then(|first| first.record.thread.clone());
    let is_alike = |next: &&Waiting| next.record.expired && next.record.thread == thread;
    missed.truncate(missed.iter().take_while(is_alike).count());
    let Some(Waiting { position, record, .. }) = missed.last().cloned() else { return Ok(()) };
    let mut notice = room.alert_about(chat, &record, &words!(room.language(), "missed", count = missed.len()));
    let newest = missed.iter().rev().take(MAX_ALSO).map(|next| next.record.event_id.clone());
    Answered { also: newest.collect(), ..Answered::default() }.mark(&mut notice.content);
    let notices = Vec::from_iter(room.policy().gives_notices.then_some(notice));
    room.commit_and_post(chat, notices, move |tables| tables.demote_through(id, position)).await?;
    room.count_waiting().await
}
