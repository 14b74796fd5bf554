//! What an owner is told whose message came without the proof that it needs.

use std::sync::Arc;

use crate::backoff::Backoff;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::catalogue::words;
use crate::journal::record::Record;
use crate::matrix::crypto::status::Doubt;
use crate::matrix::send::scheduler::Priority;

const ATTEMPTS: usize = 8;

/// Why an owner's or approver's command or answer has not counted.
pub fn why_unproven(room: &ServedRoom) -> String {
    words!(room.language(), if room.open.room.is_encrypted() { "unproven" } else { "unconfirmed" })
}

/// Why their request has only a guest's rights.
pub fn why_a_guest(room: &ServedRoom) -> String {
    words!(room.language(), if room.open.room.is_encrypted() { "as-guest" } else { "unconfirmed" })
}

/// In the clear, since that session gets no room key. The words are fixed, and no secret.
pub async fn give_remedy(room: &Arc<ServedRoom>, chat: &Arc<Chat>, doubt: Doubt, record: &Record) {
    let text = words!(room.language(), if doubt == Doubt::IdentityChanged { "identity-reset" } else { "unsigned" });
    let notice = room.alert_about(chat, record, &text);
    let (client, room, mut backoff) = (room.open.client(), &room.open.room, Backoff::up_to(30));
    for _ in 0..ATTEMPTS {
        client.until_up().await;
        client.scheduler.turn(Priority::Answer, &room.id).await;
        if client.send_in_the_clear(room, notice.kind, &notice.content).await.is_some() {
            return;
        }
        backoff.pause().await;
    }
}
