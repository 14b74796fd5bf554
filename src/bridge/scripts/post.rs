//! Moves a script's post from its file into a room's outbox, exactly once. Its text arrives whatever becomes of its
//! file.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;
use tokio::task::JoinHandle;
use tokio::time::Instant;

use super::folder::{Folder, Post, Posted, SET_ASIDE};
use crate::bridge::chat::answer;
use crate::bridge::error::{BridgeError, Result};
use crate::bridge::outbox::no_file::NoFile;
use crate::bridge::outbox::queue::Draft;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::Rooms;
use crate::bridge::status::codes::Detail;
use crate::bridge::texts::catalogue::words;
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::{MESSAGE, SCRIPT_POST};
use crate::matrix::files::kind_of;
use crate::support::off_thread;
use crate::{private, text};

/// With pauses that double up to the longest, these take about an hour.
const MAX_UPLOADS: u32 = 20;
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

pub enum Taken {
    Whole,
    /// Later posts to its room wait behind it.
    Nothing,
    /// The upload of its file is tried again.
    Text,
}

/// The failed uploads of one post's file.
#[derive(Default)]
pub struct Uploads {
    failures: u32,
    next: Option<Instant>,
}

fn unreadable(error: std::io::Error) -> BridgeError {
    BridgeError::Files(Detail::JournalUnavailable, error)
}

/// Its request stays until it is taken whole.
pub async fn take(rooms: &Rooms, id: &str, post: Post, uploads: &mut Uploads) -> Result<Taken> {
    if uploads.next.is_some_and(|next| next > Instant::now()) {
        return Ok(Taken::Text);
    }
    let folder = Folder::within(&rooms.context.directory);
    let refuse = |why: Posted| {
        tracing::warn!("a script's post to {} was not sent: {}", post.room_id, json!(why));
        fs::rename(folder.request(id, "json"), folder.request(id, SET_ASIDE)).map_err(unreadable)?;
        folder.reply(id, &why);
        Ok(Taken::Whole)
    };
    let room_id = rooms.table().latest(post.room_id.clone()).unwrap_or_else(|| post.room_id.clone());
    let Some(room) = rooms.served(&room_id) else {
        let is_retired = rooms.table().stored.get(&room_id).is_none_or(|stored| stored.user_id.is_none());
        return if is_retired { refuse(Posted::NoSuchRoom) } else { Ok(Taken::Nothing) };
    };
    if !room.open.is_ready() || room.open.obstacle().is_some() {
        return Ok(Taken::Nothing);
    }
    if room.policy().approve_sends {
        return refuse(Posted::NeedsApproval);
    }
    // The marks are what a start finds if a crash comes before the request is gone.
    let (whole_mark, text_mark) = (format!("posted:{id}"), format!("posted-text:{id}"));
    let text = if post.text.trim().is_empty() {
        Vec::new()
    } else {
        answer::drafts(&room, &room.own_chat, &post.text, None, &json!(null)).await
    };
    let sending_text = store(&room, text, [text_mark.clone(), whole_mark.clone()]).await?;
    let (mut file, mut missing) = (Vec::new(), None);
    if let Some(name) = &post.file_name {
        let Some(attached) = attach(&room, name, folder.request(id, "data"), uploads).await else {
            return Ok(Taken::Text);
        };
        missing = attached.as_ref().err().copied();
        file.push(attached.unwrap_or_else(|why| {
            let language = room.language();
            let why = why.words(language);
            let body = words!(language, "file-not-posted", name = text::line(name, 255), why = why);
            room.own_chat.draft(MESSAGE, json!({"msgtype": "m.text", "body": body, "m.mentions": {}}), None)
        }));
    }
    let sending_file = if file.is_empty() { None } else { store(&room, file, [whole_mark.clone()]).await? };
    if missing.is_some() {
        fs::rename(folder.request(id, "json"), folder.request(id, SET_ASIDE)).map_err(unreadable)?;
    } else {
        fs::remove_file(folder.request(id, "json")).map_err(unreadable)?;
        let _ = fs::remove_file(folder.request(id, "data"));
    }
    private::flush_directory(&folder.requests()).await;
    let (open, id) = (&room.open, id.to_owned());
    open.journal().write(move |tables| tables.take::<bool>(&text_mark).and(tables.take::<bool>(&whole_mark))).await?;
    open.tasks.spawn(async move {
        let outcomes = [async { sending_text?.await.ok()? }.await, async { sending_file?.await.ok()? }.await];
        let sent = outcomes.into_iter().flatten().reduce(|text, file| text && file)?;
        folder.reply(&id, &if sent { missing.map_or(Posted::Sent, Posted::WithoutFile) } else { Posted::Failed });
        Some(())
    });
    Ok(Taken::Whole)
}

/// Sends the drafts and sets the first of the `marks`, unless one of those is set.
async fn store<const N: usize>(
    room: &ServedRoom,
    drafts: Vec<Draft>,
    marks: [String; N],
) -> Result<Option<JoinHandle<Option<bool>>>> {
    let (outbox, key) = (&room.outbox, room.open.key);
    let owe = |mut draft: Draft| {
        draft.content[SCRIPT_POST] = true.into();
        outbox.owe(draft)
    };
    let sends: Vec<_> = drafts.into_iter().map(owe).collect();
    let store = room.open.journal().write(move |tables| {
        for mark in &marks {
            if tables.get::<bool>(mark)?.is_some() {
                return Ok(Vec::new());
            }
        }
        sends.iter().try_for_each(|send| tables.store_send(key, send))?;
        tables.set(&marks[0], &true).map(|()| sends)
    });
    Ok(outbox.settle_later(store.await?, false).pop())
}

/// `None` if it is to be tried again.
async fn attach(
    room: &ServedRoom,
    name: &str,
    data: PathBuf,
    uploads: &mut Uploads,
) -> Option<std::result::Result<Draft, NoFile>> {
    let ((msgtype, media_type), open) = (kind_of(name), &room.open);
    let content = json!({"msgtype": msgtype, "body": name, "filename": name, "m.mentions": {}});
    let Ok(data) = off_thread(move || fs::read(data)).await else { return Some(Err(NoFile::Unreadable)) };
    match open.client().attach(&open.room, content, media_type, data).await {
        Ok(content) => Some(Ok(room.own_chat.draft(MESSAGE, content, None))),
        Err(error @ MatrixError::Refused { .. }) => Some(Err(NoFile::from(&error))),
        Err(error) => {
            let pause = Duration::from_secs(2u64.saturating_pow(uploads.failures)).min(LONGEST_PAUSE);
            uploads.next = Some(Instant::now() + pause.max(error.retry_after()));
            uploads.failures += 1;
            (uploads.failures >= MAX_UPLOADS).then_some(Err(NoFile::Failing))
        }
    }
}
