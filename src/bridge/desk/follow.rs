//! Keeps what is noted of the desk in the journal, and gives each turn its thread when it asks or ends.

use std::sync::Arc;

use super::{noting, threads};
use crate::bridge::conversation::desk::{end_away, give_back};
use crate::bridge::error::Result;
use crate::bridge::served::away::{self, Away, DeskTurn};
use crate::bridge::served::rooms::Rooms;
use crate::bridge::status::fault::Fault;
use crate::bridge::texts::catalogue::words;

const SUBJECT: &str = "following the desk";

/// For as long as the account is connected.
pub async fn follow(rooms: &Arc<Rooms>) {
    let (state, journal, fault) = (&rooms.context.away.0, &rooms.account.journal, Fault::default());
    let read = || async { Ok(journal.read(|tables| tables.get::<Option<Away>>(away::KEY)).await?.flatten()) };
    let Some(mut stored) = fault.retry(SUBJECT, read).await else { return };
    state.send_modify(|away| *away = away.take().or(stored.clone()));
    let store = async {
        let mut changes = state.subscribe();
        while changes.wait_for(|away| *away != stored).await.is_ok() {
            let write = || async {
                let away = rooms.context.away.get();
                Ok(journal.write(move |tables| tables.set(away::KEY, &away).map(|()| away)).await?)
            };
            let Some(written) = fault.retry(SUBJECT, write).await else { return };
            stored = written;
        }
    };
    let act = async {
        let (mut changes, mut arranged) = (state.subscribe(), rooms.arranged.subscribe());
        loop {
            fault.retry(SUBJECT, || bring_up_to_date(rooms)).await;
            tokio::select! {
                _ = changes.changed() => {}
                _ = arranged.changed() => {}
            }
        }
    };
    tokio::join!(store, act);
}

async fn bring_up_to_date(rooms: &Arc<Rooms>) -> Result<()> {
    let context = &rooms.context;
    let chat = context.away.get().and_then(|away| context.chats.get(away.asker.chat));
    let Some(room) = chat.and_then(|chat| rooms.room_of(&chat)) else { return Ok(()) };
    // These began before we listened, and may be waiting already.
    for id in context.conversations.ids().into_iter().filter(|id| noting::note_new_turn(context, id.as_str())) {
        let _ = context.host.repeat_requests.call(id.to_string()).await;
    }
    // It waits for the room, so it must end when that is no longer served.
    let (rooms, tasks) = (rooms.clone(), room.open.tasks.clone());
    let bring = tasks.spawn(async move {
        room.open.until_ready().await;
        let context = &room.context;
        let Some(Away { asker, turns, taken_back }) = context.away.get() else { return Ok(()) };
        if room.refuses_desk().is_some() || !room.policy().owners.contains(&asker.user_id) {
            end_away(&rooms).await?;
            room.post_soon(&room.own_chat, room.own_chat.notice(&words!(room.language(), "away-ended"), None, None));
            return Ok(());
        }
        for chat in room.chats().iter().filter(|chat| chat.desk().is_some_and(|id| taken_back.contains(&id))) {
            give_back(&room, chat, Some("taken-back")).await?;
        }
        for turn in turns {
            let DeskTurn { session_id, message_id, asks, .. } = &turn;
            let first = context.handoff(session_id).turn(|it| it.first_opener().map(|first| first.id.clone()));
            if *asks || first.flatten().as_ref() != Some(message_id) || threads::of(&room, session_id).is_some() {
                threads::bring(&rooms, &room, &asker, &turn).await?;
            }
        }
        Ok(())
    });
    bring.await.ok().flatten().unwrap_or(Ok(()))
}
