//! Tells a room of messages that the agent could not read: once for each sender and reason.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::limits::Limit;
use super::served::ServedRoom;
use crate::bridge::chat::in_room::InRoom;
use crate::matrix::crypto::status::Unreadable;
use crate::matrix::events::event::Event;

pub fn report(room: &Arc<ServedRoom>, failures: Vec<(Event, Unreadable)>) {
    let about = |(event, reason): (Event, Unreadable)| (format!("{} {}", event.sender, reason.name()), (event, reason));
    let failures: BTreeMap<_, _> = failures.into_iter().filter(|_| room.settings().explains()).map(about).collect();
    for (about, (event, reason)) in failures {
        let chat = InRoom::of(room.clone());
        room.spawn(async move {
            let (room, key) = (&chat.room, chat.room.open.key);
            let is_news =
                room.open.journal().write(move |tables| tables.claim_notice(key, &about)).await.unwrap_or(false);
            if !is_news || !(room.settings().is_approver(&event.sender) || room.limits.admit(Limit::RoomHint, "", None))
            {
                return;
            }
            let (text, client) = (format!("The agent could not read this message. {reason}"), room.open.client());
            // That client would not show what an unsigned device has encrypted, and these words are no secret.
            if reason == Unreadable::Unverified && !client.device().signed {
                let notice = chat.notice(&text, Some(&event.id), event.thread().as_deref());
                client.send_in_the_clear(&room.open.room, notice.kind, &notice.content).await;
            } else {
                chat.tell(&text, Some(&event.id), event.thread().as_deref()).await;
            }
        });
    }
}
