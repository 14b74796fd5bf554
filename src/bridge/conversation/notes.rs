//! What a conversation is told between two envelopes.

use std::sync::Arc;

use super::{clock, envelope};
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::dsh::handoff::{self, Handoff, Parcel};
use crate::dsh::host::{Entry, Source};
use crate::journal::record::{Kind, Record, Waiting};
use crate::rights::Rights;
use crate::support::{Millis, now, rfc3339};

/// Gives the conversation's next step a notice of ours, without waking it. Tells whether DSH took it.
pub async fn notify(handoff: &Handoff, summary: &str, text: &str) -> bool {
    let source = Source::Notice { plugin: "dsh-matrix".into(), summary: summary.into() };
    let parcel = Parcel {
        id: handoff::new_id(Rights::Full),
        text: format!("[dsh-matrix notice] {text}"),
        source,
        skills: Vec::new(),
    };
    handoff.add_to_step(&parcel, Entry::Inject).await.is_some()
}

/// Gives the running turn more words. Tells whether DSH took them.
pub async fn steer(room: &ServedRoom, handoff: &Handoff, record: Record) -> bool {
    let (id, trigger) = (handoff::new_id(record.rights), Waiting { position: 0, kind: Kind::Trigger, record });
    let policy = room.policy();
    let text =
        envelope::compose((&*policy).into(), &clock::reading(now(), &policy.time_zone()), None, &[trigger], &[], 0);
    handoff.add_to_step(&Parcel { id, text, source: Source::User, skills: Vec::new() }, Entry::Steer).await.is_some()
}

/// Gives an edit to the turn that its message has opened. If that is over, the edit stays as context.
pub async fn correct(room: Arc<ServedRoom>, chat: Arc<Chat>, correction: Record) {
    let mut changes = room.waiting.subscribe();
    while chat.memory().offering.is_some() && changes.changed().await.is_ok() {}
    let Some((handoff, original)) = room.handoff(&chat).zip(correction.edit_of.clone()) else { return };
    let is_running = handoff.turn(|turn| turn.triggers.contains(&original)) == Some(true);
    let may_steer = room.running_turn(&chat).is_some_and(|asker| asker.rights <= correction.rights);
    let (key, event_id) = (room.open.key, correction.event_id.clone());
    if is_running && may_steer && steer(&room, &handoff, correction).await {
        // If this fails, the agent reads the edit twice.
        let _ = room.open.journal().write(move |tables| tables.remove_event(key, &event_id)).await;
    }
}

/// Tells the model that a send which was reported as pending has been given up.
pub async fn report_unknown_send(room: &ServedRoom, chat: &Chat, created: Millis) {
    let text = format!(
        "The message that you sent at {} was never confirmed, and is no longer retried. \
         Look with matrix_read_recent_messages before you send it again.",
        rfc3339(created)
    );
    if let Some(handoff) = room.handoff(chat) {
        notify(&handoff, "a send was never confirmed", &text).await;
    }
}
