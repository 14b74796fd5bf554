//! Tells a room of messages that the agent could not read: once for each sender and reason.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::bridge::served::limits::Limit;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::catalogue::words;
use crate::journal::record::Record;
use crate::matrix::crypto::status::Unreadable;
use crate::matrix::events::event::Event;

pub fn report(room: &Arc<ServedRoom>, failures: Vec<(Event, Unreadable)>) {
    let about = |(event, reason): (Event, Unreadable)| (format!("{} {}", event.sender, reason.name()), (event, reason));
    let failures: BTreeMap<_, _> = failures.into_iter().filter(|_| room.policy().gives_notices).map(about).collect();
    for (about, (event, reason)) in failures {
        let (room, key) = (room.clone(), room.open.key);
        room.clone().spawn(async move {
            let is_news =
                room.open.journal().write(move |tables| tables.claim_notice(key, &about)).await.unwrap_or(false);
            if !is_news || !(room.policy().is_approver(&event.sender) || room.limits.admit(Limit::RoomHint, "", None)) {
                return;
            }
            let (text, client) = (words!(room.language(), "unreadable", cause = reason.name()), room.open.client());
            let bot = room.policy().agent_senders.contains(&event.sender);
            let notice = room.alert_about(&room.own_chat, &Record { bot, ..room.record_of(&event, None) }, &text);
            // That client would not show what an unsigned device has encrypted, and these words are no secret.
            if reason == Unreadable::Unverified && !client.device().signed {
                client.send_in_the_clear(&room.open.room, notice.kind, &notice.content).await;
            } else {
                room.tell(notice).await;
            }
        });
    }
}
