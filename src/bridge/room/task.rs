//! Starts and ends the serving of one room.

use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use ruma::{OwnedRoomId, UserId};
use tokio::sync::broadcast::error::RecvError;

use super::addressing::LoopGuard;
use super::intake::Intake;
use super::stream;
use crate::bridge::chat::{runner, typing};
use crate::bridge::conversation::{audience, choice, notes, permissions};
use crate::bridge::decisions::{approvals, polls};
use crate::bridge::error::Result;
use crate::bridge::open_room::OpenRoom;
use crate::bridge::policy::resolve::Role;
use crate::bridge::served::room::{ServedRoom, Signal};
use crate::bridge::served::rooms::Rooms;
use crate::bridge::served::verified;
use crate::bridge::status::codes::Detail;
use crate::bridge::tasks;
use crate::bridge::work::cap;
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
        let working = tables.review_watches(stored.key)?;
        let (own, key) = (tables.open_chat(stored.key, None)?, stored.key);
        Ok((
            stored,
            own,
            tables.chats(key)?,
            tables.busy_chats(key)?,
            tables.waiting(key)?,
            tables.stored_sends(key)?,
            tables.replies_due(key)?,
            working,
        ))
    });
    let (stored, own, chats, busy, waiting, sends, replies, working) = load.await?;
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
    stored.facts.polls.iter().for_each(|poll| drop(room.open.tasks.spawn(polls::end(room.clone(), poll.clone()))));
    let owed = replies.into_iter().map(|(chat, due)| (chat, Signal::Owed(due)));
    let working = working.into_iter().map(|(chat, session_id)| (chat, Signal::Work(session_id)));
    for (chat, signal) in owed.chain(working).filter_map(|(chat, signal)| Some((context.chats.get(chat)?, signal))) {
        runner::signal(rooms, &room, &chat, signal);
    }
    for chat in room.chats() {
        tasks::end::resume(&room, &chat, busy.contains(&chat.id));
        if busy.contains(&chat.id) || room.handoff(&chat).is_some_and(|handoff| handoff.is_busy()) {
            runner::wake(rooms, &room, &chat);
        }
        for request in context.requests.matching(|open| open.chat == chat.id) {
            approvals::attend_to(rooms.clone(), room.clone(), chat.clone(), request);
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
                            notes::report_unknown_send(room, &chat, created).await;
                        }
                    }
                    Err(RecvError::Lagged(_)) => {}
                    Err(RecvError::Closed) => return,
                }
            }
        };
        let all = together([
            stream::read(&room.open, stored, &intake).boxed(),
            follow_changes(&intake.rooms, room).boxed(),
            typing::show(room).boxed(),
            cap::watch(room, || room.chats().iter().for_each(|chat| runner::wake(&intake.rooms, room, chat))).boxed(),
            report_unknown_sends.boxed(),
        ]);
        survive(all).await;
        room.open.fault.set(&room.open.room.id, &Detail::MatrixStartFailed.into());
    });
    Ok(room)
}

/// A conversation that is awake may have had a turn before its room was served.
pub fn look_at_live_work(rooms: &Arc<Rooms>, room: &Arc<ServedRoom>) {
    for chat in room.chats() {
        for session_id in chat.stored().watched.into_iter().filter(|id| room.context.conversations.is_live(id)) {
            runner::signal(rooms, room, &chat, Signal::Work(session_id));
        }
    }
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
async fn follow_changes(rooms: &Arc<Rooms>, room: &Arc<ServedRoom>) {
    let mut applied = None;
    loop {
        // Until then its members are not known.
        room.open.until_ready().await;
        let present = Some((room.policy(), room.open.room.is_encrypted(), room.open.room.membership()));
        for chat in room.chats().iter().filter(|_| applied != present) {
            let update = async {
                choice::end_move(room, chat).await?;
                if !room.takes_conversation(chat) {
                    audience::leave_if_barred(room, chat, room.place(chat)).await?;
                    choice::update_tools(room, chat).await?;
                }
                Result::Ok(())
            };
            if update.await.is_err() || room.takes_conversation(chat) || chat.fault.get().is_some() {
                runner::wake(rooms, room, chat);
            }
            permissions::follow_permissions(room, chat);
        }
        room.spending.notify_one();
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
