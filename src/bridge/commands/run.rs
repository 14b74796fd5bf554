//! Runs a command and posts its answer.

use std::sync::Arc;

use super::call::{Call, Done, say};
use super::table::{self, Parsed, Typed};
use crate::audience::Oldest;
use crate::bridge::conversation::choice;
use crate::bridge::error::{BridgeError, Result};
use crate::bridge::served::answered::Answered;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::Rooms;
use crate::bridge::texts::catalogue::words;
use crate::dsh::control::Model;
use crate::journal::record::{Record, Waiting};

async fn run(rooms: &Rooms, room: &Arc<ServedRoom>, chat: &Arc<Chat>, typed: &Typed, record: &Record) -> Result<Done> {
    let language = room.language();
    match typed.command.private_only.filter(|_| !room.policy().private) {
        Some(refusal) => say(words!(language, refusal)),
        None => (typed.command.run)(Call { rooms, room, chat, record, words: &typed.words, language }).await,
    }
}

fn failed(room: &ServedRoom, error: BridgeError) -> Done {
    tracing::warn!("a command failed in {}: {error:?}", room.open.room.id);
    let code = serde_json::json!(error.detail());
    Done { text: words!(room.language(), "command-failed", cause = code.as_str()), ..Done::default() }
}

/// It does not go through the chat's runner, so nothing that the chat waits for holds it up.
pub async fn at_once(rooms: &Rooms, room: &Arc<ServedRoom>, chat: &Arc<Chat>, typed: Typed, record: Record) {
    let Done { text, html, .. } =
        run(rooms, room, chat, &typed, &record).await.unwrap_or_else(|error| failed(room, error));
    if !text.is_empty() {
        let mut notice = chat.notice(&text, Some(&record.event_id), record.thread.as_deref());
        if let Some(html) = html.filter(|_| room.policy().markdown) {
            (notice.content["format"], notice.content["formatted_body"]) =
                ("org.matrix.custom.html".into(), html.into());
        }
        Answered { also: vec![record.event_id], ..Answered::default() }.mark(&mut notice.content);
        room.tell(notice).await;
    }
}

/// It commits with its answer, so a crash neither repeats nor loses it.
pub async fn in_order(rooms: &Rooms, room: &Arc<ServedRoom>, chat: &Arc<Chat>, waiting: &Waiting) -> Result<()> {
    let Waiting { position, record, .. } = waiting.clone();
    let done = match table::parse(&record.text, false) {
        _ if !room.policy().owners.contains(&record.sender) => say(words!(room.language(), "no-longer-owner")),
        Some(Parsed::Command(typed)) => run(rooms, room, chat, &typed, &record).await,
        _ => say(words!(room.language(), "no-command")),
    };
    let Done { text, switch, moved, model, shared, .. } = match done {
        Err(error @ BridgeError::Journal(_)) => return Err(error),
        done => done.unwrap_or_else(|error| failed(room, error)),
    };
    let (id, chosen_in) = (chat.id, switch.as_ref().map(|switch| switch.workspace_id.clone()));
    let mut notice = chat.notice(&text, Some(&record.event_id), record.thread.as_deref());
    Answered::through(&record.event_id).mark(&mut notice.content);
    room.commit_and_post(chat, vec![notice], move |tables| {
        if let Some(switch) = switch {
            tables.remove_context(id, position)?;
            if let Some(session_id) = switch.existing.as_ref().filter(|_| shared) {
                let oldest = Some(Oldest { event_id: Some(record.event_id), time: record.time });
                tables.change_conversation(session_id, |conversation| conversation.audience.oldest = oldest)?;
            }
            switch.apply(tables)?;
        }
        tables.change_chat(id, |state| {
            state.moved = moved.or(state.moved.take());
            state.model = model.map(|Model { provider, model }| (provider, model)).or(state.model.take());
        })?;
        tables.remove_at(position).map(|()| true)
    })
    .await?;
    if chosen_in.is_some() {
        chat.memory().chosen_in = chosen_in;
        chat.fault.clear();
        choice::update_tools(room, chat).await?;
    }
    room.count_waiting().await
}
