//! Moves a script's post from its file into a room's outbox, exactly once.

use std::fs;

use serde_json::json;

use super::folder::{Folder, Post, Posted, SET_ASIDE};
use crate::bridge::chat::in_room::InRoom;
use crate::bridge::error::{BridgeError, Result};
use crate::bridge::outbox::queue::Draft;
use crate::bridge::rooms::state::Rooms;
use crate::bridge::status::codes::Detail;
use crate::matrix::events::event::{MESSAGE, SCRIPT_POST};
use crate::matrix::files::kind_of;
use crate::private;
use crate::support::off_thread;

fn unreadable(error: std::io::Error) -> BridgeError {
    BridgeError::Files(Detail::JournalUnavailable, error)
}

/// Tells whether it is dealt with. If not, its room is not ready, and the file stays.
pub async fn take(rooms: &Rooms, id: &str, post: Post) -> Result<bool> {
    let folder = Folder::within(&rooms.context.directory);
    let refuse = |why: Posted| {
        tracing::warn!("a script's post to {} was not sent: {}", post.room_id, json!(why));
        fs::rename(folder.request(id, "json"), folder.request(id, SET_ASIDE)).map_err(unreadable)?;
        folder.reply(id, &why);
        Ok(true)
    };
    let room_id = rooms.table().latest(post.room_id.clone()).unwrap_or_else(|| post.room_id.clone());
    let Some(room) = rooms.served(&room_id) else {
        let is_retired = rooms.table().stored.get(&room_id).is_none_or(|stored| stored.user_id.is_none());
        return if is_retired { refuse(Posted::NoSuchRoom) } else { Ok(false) };
    };
    if !room.open.is_ready() || room.open.obstacle().is_some() {
        return Ok(false);
    }
    if room.settings().approve_sends {
        return refuse(Posted::NeedsApproval);
    }
    let chat = InRoom::of(room);
    let drafts = match drafts(&chat, &post, folder.request(id, "data")).await {
        Err(BridgeError::Matrix(error)) if error.is_refusal() => return refuse(Posted::Failed),
        Err(BridgeError::Files(..)) => return refuse(Posted::Failed),
        drafts => drafts?,
    };
    let (open, outbox, mark) = (&chat.room.open, &chat.room.outbox, format!("posted:{id}"));
    let (key, stored, sends) =
        (open.key, mark.clone(), drafts.into_iter().map(|draft| outbox.owe(draft)).collect::<Vec<_>>());
    // The mark is what a start finds if a crash comes before the file is gone.
    let store = open.journal().write(move |tables| {
        let sends = if tables.get::<bool>(&stored)?.is_some() { Vec::new() } else { sends };
        sends.iter().try_for_each(|send| tables.store_send(key, send))?;
        tables.set(&stored, &true).map(|()| sends)
    });
    let sending = outbox.settle_later(store.await?, false).pop();
    fs::remove_file(folder.request(id, "json")).map_err(unreadable)?;
    let _ = fs::remove_file(folder.request(id, "data"));
    private::flush_directory(&folder.requests()).await;
    open.journal().write(move |tables| tables.take::<bool>(&mark)).await?;
    let id = id.to_owned();
    open.tasks.spawn(async move {
        let sent = sending?.await.ok()??;
        folder.reply(&id, &if sent { Posted::Sent } else { Posted::Failed });
        Some(())
    });
    Ok(true)
}

async fn drafts(chat: &InRoom, post: &Post, data: std::path::PathBuf) -> Result<Vec<Draft>> {
    let mut drafts = if post.text.trim().is_empty() { Vec::new() } else { chat.answer(&post.text, None).await? };
    if let Some(name) = &post.file_name {
        let ((msgtype, media_type), open) = (kind_of(name), &chat.room.open);
        let content = json!({"msgtype": msgtype, "body": name, "filename": name, "m.mentions": {}});
        let data = off_thread(move || fs::read(data)).await.map_err(unreadable)?;
        drafts.push(chat.draft(MESSAGE, open.client().attach(&open.room, content, media_type, data).await?, None));
    }
    drafts.iter_mut().for_each(|draft| draft.content[SCRIPT_POST] = true.into());
    Ok(drafts)
}
