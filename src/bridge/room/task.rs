//! Starts and ends the serving of one room.

use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use ruma::{OwnedRoomId, UserId};
use tokio::sync::broadcast::error::RecvError;

use super::addressing::LoopGuard;
use super::intake::Intake;
use super::open::OpenRoom;
use super::served::ServedRoom;
use super::stream;
use crate::bridge::chat::in_room::InRoom;
use crate::bridge::chat::typing;
use crate::bridge::config::settings::Role;
use crate::bridge::error::Result;
use crate::bridge::rooms::state::Rooms;
use crate::bridge::rooms::verified;
use crate::bridge::status::codes::Detail;
use crate::journal::database::Flush;
use crate::journal::room::{Start, StoredRoom, Unconfirmed};
use crate::journal::tables::Tables;
use crate::support::{Millis, lock, now, survive, together};

pub struct Wanted {
    pub id: OwnedRoomId,
    pub main: bool,
    /// When a person chose it, if they did not name it in the settings.
    pub chosen: Option<Millis>,
}

pub async fn start(rooms: &Arc<Rooms>, wanted: Wanted) -> Result<Arc<ServedRoom>> {
    let (context, account, tasks) = (&rooms.context, &rooms.account, rooms.tasks.within());
    let (id, main, saved, started) = (wanted.id.clone(), wanted.main, context.settings(), context.started);
    let known = account.journal.commit(Flush::Later, move |tables| tables.room(&id)).await?;
    let first_time = context.chats.begin_serving(known.key);
    let settings =
        saved.for_room(&[vec![known.id.clone()], known.facts.former].concat(), Role { main, ..Role::default() });
    let (user_id, alias) = (account.client.user_id().to_owned(), saved.main_room.clone().filter(|_| main));
    let load = account.journal.commit(Flush::Later, move |tables| {
        let not_before = (settings.catch_up == 0 && first_time).then_some(started);
        let stored = adopt(tables, &wanted, &user_id, alias.as_deref(), not_before)?;
        if let Some(time) = settings.stale_before(now()).filter(|_| first_time) {
            tables.expire_before(stored.key, time)?;
        }
        tables.assume_permissions(stored.key, settings.permissions.as_deref().unwrap_or_default())?;
        let (own, key) = (tables.open_chat(stored.key, None)?, stored.key);
        Ok((
            stored,
            own,
            tables.chats(key)?,
            tables.busy_chats(key)?,
            tables.waiting(key)?,
            tables.stored_sends(key)?,
            tables.replies_due(key)?,
        ))
    });
    let (stored, own, chats, busy, waiting, sends, replies) = load.await?;
    let load = |chat| {
        let (chat, lost) = context.chats.load(&stored.id, chat);
        context.unbind(lost);
        chat
    };
    let open = Arc::new(OpenRoom::new(account.clone(), &stored, tasks));
    let room = Arc::new(ServedRoom::new(context.clone(), open, &stored, load(own), main));
    lock(&room.threads).extend(chats.into_iter().filter_map(|chat| Some((chat.thread.clone()?, load(chat)))));
    room.waiting.send_replace(waiting);
    let mut given_up = room.outbox.given_up.subscribe();
    room.outbox.settle_later(sends, true);
    for (chat, due) in replies.into_iter().filter_map(|(chat, due)| Some((context.chats.get(chat)?, due))) {
        let chat = InRoom { room: room.clone(), chat };
        room.open.tasks.spawn(async move { chat.reply(due, None).await });
    }
    for chat in room.chats().into_iter().map(|chat| InRoom { room: room.clone(), chat }) {
        chat.take_up_later_turns();
        if busy.contains(&chat.chat.id) || chat.handoff().is_some_and(|handoff| handoff.is_busy()) {
            chat.wake();
        }
        for request in context.requests.matching(|open| open.chat == chat.chat.id) {
            chat.clone().attend_to(rooms.clone(), request);
        }
    }
    let intake = Intake { rooms: rooms.clone(), room: room.clone(), guard: Mutex::new(LoopGuard(stored.agent_turns)) };
    room.open.tasks.spawn(async move {
        let room = &intake.room;
        let report_unknown_sends = async {
            loop {
                match given_up.recv().await {
                    Ok((chat, created)) => {
                        let chat =
                            chat.map_or_else(|| Some(room.own_chat.clone()), |chat| room.context.chats.get(chat));
                        if let Some(chat) = chat {
                            InRoom { room: room.clone(), chat }.report_unknown_send(created).await;
                        }
                    }
                    Err(RecvError::Lagged(_)) => {}
                    Err(RecvError::Closed) => return,
                }
            }
        };
        let all = together([
            stream::read(&room.open, stored, &intake).boxed(),
            follow_changes(room).boxed(),
            typing::show(room).boxed(),
            report_unknown_sends.boxed(),
        ]);
        survive(all).await;
        room.open.fault.set(&room.open.room.id, &Detail::MatrixStartFailed.into());
    });
    Ok(room)
}

/// Has `user_id` read the room, and says where from if it has no cursor. Nothing from before `not_before` is read.
fn adopt(
    tables: Tables<'_>,
    wanted: &Wanted,
    user_id: &UserId,
    alias: Option<&str>,
    not_before: Option<Millis>,
) -> crate::journal::error::Result<StoredRoom> {
    let known = tables.room(&wanted.id)?;
    tables.set_reader(known.key, Some(user_id))?;
    let was_read = tables.room(&wanted.id)?.cursor.is_some();
    if was_read && (not_before.is_some() || known.facts.remote) {
        tables.move_cursor(known.key, None)?;
    }
    let named = alias.map_or(Ok(None), |alias| tables.take_choice(alias))?;
    let chosen = [tables.take_choice(wanted.id.as_str())?, named].into_iter().flatten().min().or(wanted.chosen);
    // Only a room that has never been served has no chat.
    let owners: Vec<String> = verified::stored(tables)?.into_iter().map(String::from).collect();
    let is_doubtful = !owners.is_empty() && tables.chats(known.key)?.is_empty();
    tables.change_room(&wanted.id, |facts| {
        facts.remote = false;
        if is_doubtful && facts.encryption.is_none() {
            facts.unconfirmed = Some(Unconfirmed { owners, ..Unconfirmed::default() });
        }
        facts.start = match (facts.start.or(chosen.map(Start::At)), not_before) {
            (_, Some(not_before)) if was_read => Some(Start::At(not_before)),
            _ if was_read => None,
            (Some(Start::At(time)), Some(not_before)) => Some(Start::At(time.max(not_before))),
            (start, _) => start,
        };
    })
}

/// Brings the chats in line with the room's settings and members, now and after each change.
async fn follow_changes(room: &Arc<ServedRoom>) {
    let mut applied = None;
    loop {
        // Until then its members are not known.
        room.open.until_ready().await;
        let present = Some((InRoom::of(room.clone()).place(), room.settings(), room.open.room.membership()));
        for chat in room.chats().into_iter().filter(|_| applied != present) {
            let chat = InRoom { room: room.clone(), chat };
            if chat.is_main() {
                chat.wake();
                chat.follow_permissions();
                continue;
            }
            let mut updated = chat.leave_if_barred(chat.place()).await;
            if updated.is_ok() {
                updated = chat.update_tools().await;
                chat.follow_permissions();
            }
            if updated.is_err() || chat.chat.fault.get().is_some() {
                chat.wake();
            }
        }
        applied = present;
        room.changed.notified().await;
    }
}

/// What waits in a room that is no longer served is set aside. Its chats keep their conversations, in case it returns.
pub fn retire(tables: Tables<'_>, room: &StoredRoom) -> crate::journal::error::Result<()> {
    for trigger in tables.drain(room.key)? {
        tables.set_aside(room.key, "the room is no longer served", &serde_json::to_string(&trigger.record)?)?;
    }
    tables.abandon_replies(room.key)?;
    tables.abandon_sends(room.key)?;
    tables.abandon_undecrypted(room.key)?;
    tables.release_counters(room.key)?;
    tables.set_reader(room.key, None)
}
