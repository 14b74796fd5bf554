//! Runs a command and posts its answer.

use std::sync::Arc;

use super::call::{Call, Done, ask, say};
use super::of_dsh;
use super::table::{self, Parsed, Typed};
use crate::audience::Oldest;
use crate::bridge::conversation::{choice, naming};
use crate::bridge::error::{BridgeError, Result};
use crate::bridge::served::answered::Answered;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::Rooms;
use crate::bridge::texts::catalogue::words;
use crate::bridge::work::takeover;
use crate::dsh::control::Model;
use crate::journal::record::{Record, Waiting};
use crate::journal::reply_due::Due;

async fn run(
    rooms: &Arc<Rooms>,
    room: &Arc<ServedRoom>,
    chat: &Arc<Chat>,
    typed: &Typed,
    record: &Record,
) -> Result<Done> {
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
pub async fn at_once(rooms: &Arc<Rooms>, room: &Arc<ServedRoom>, chat: &Arc<Chat>, typed: Typed, record: Record) {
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

/// It commits with its answer, so a crash neither repeats nor loses it. Gives the reply that a takeover owes.
pub async fn in_order(
    rooms: &Arc<Rooms>,
    room: &Arc<ServedRoom>,
    chat: &Arc<Chat>,
    waiting: &Waiting,
) -> Result<Option<Due>> {
    let Waiting { position, record, .. } = waiting.clone();
    let call = Call { rooms, room, chat, record: &waiting.record, words: "", language: room.language() };
    let done = match (&record.command, table::parse(&record.text, false)) {
        _ if !room.policy().owners.contains(&record.sender) => say(words!(room.language(), "no-longer-owner")),
        (Some(command), _) => of_dsh::run_or_pass_on(call, position, command).await,
        (_, Some(Parsed::Command(typed))) => run(rooms, room, chat, &typed, &record).await,
        // An edit has made it an ordinary message.
        _ => ask(record.clone()),
    };
    let Done { text, switch, moved, model, shared, takes_over, becomes, .. } = match done {
        Err(error @ BridgeError::Journal(_)) => return Err(error),
        done => done.unwrap_or_else(|error| failed(room, error)),
    };
    if let Some((kind, record)) = becomes {
        room.open.journal().write(move |tables| tables.replace_at(position, kind, &record)).await?;
        return room.count_waiting().await.map(|()| None);
    }
    let taker = switch.as_ref().and_then(|it| it.existing.as_ref()).filter(|_| takes_over).map(|id| call.asker(id));
    let due = taker.as_ref().filter(|_| room.policy().follows_turns()).and_then(|asker| {
        let first = room.context.conversations.unasked_turn(asker.session_id.as_str())?;
        Some(takeover::due(asker, &first.id, first.name.filter(|_| first.source == "goal")))
    });
    let owed = due.clone();
    let (id, chosen_in) = (chat.id, switch.as_ref().map(|switch| switch.workspace_id.clone()));
    let mut notice = chat.notice(&text, Some(&record.event_id), record.thread.as_deref());
    Answered::through(&record.event_id).mark(&mut notice.content);
    room.commit_and_post(chat, Vec::from_iter((!text.is_empty()).then_some(notice)), move |tables| {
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
        owed.iter().try_for_each(|due| tables.owe_reply(id, due))?;
        tables.remove_at(position).map(|()| true)
    })
    .await?;
    let has_switched = chosen_in.is_some();
    if has_switched {
        chat.memory().chosen_in = chosen_in;
        chat.fault.clear();
        // The machine must hear of the reply that is now owed, and the next request registers the tools anyway.
        let updated = choice::update_tools(room, chat).await;
        updated.or_else(|error| if due.is_some() { Ok(()) } else { Err(error) })?;
    }
    // A script may write to the name before anyone writes here. If this fails, the next request tries again.
    if has_switched && chat.stored().state.peer_name.is_some() && call.conversation().await.is_ok() {
        let _ = naming::follow(room, chat).await;
    }
    if let Some(asker) = &taker {
        takeover::take_work(&room.context, asker).await;
    }
    if let Some(due) = &due {
        takeover::take_turn(&room.context, due).await;
    }
    // If the journal cannot be read, the chat's next read of its queue reports that.
    let _ = room.count_waiting().await;
    Ok(due)
}
