//! What an owner is told whose message came without the proof that it needs.

use ruma::EventId;

use super::in_room::InRoom;
use crate::backoff::Backoff;
use crate::matrix::crypto::status::Doubt;
use crate::matrix::send::scheduler::Priority;

const ATTEMPTS: usize = 8;
const UNSIGNED: &str = "The agent has not read this, because it came from a session that you have not verified. Verify this session from another of yours or with your recovery key, and send it again.";
const RESET: &str = "The agent has not read this, because your identity was reset. If that was you, press Accept identity on the Parley card in DSH, and send it again.";
const UNPROVEN: &str = "That does not count: it must come from a session that you have verified, under the identity that the bridge knows.";
const AS_GUEST: &str = "Your message came from a session that the bridge cannot trust, so it counts as a guest's, and your answer would not count. Approve in DSH for now. Verify this session in your Matrix client, or accept your new identity on the Parley card in DSH.";
const UNCONFIRMED: &str = "You count as a guest here, because this room is new and not encrypted. Confirm it in your encrypted chat with the agent, or on the Parley card in DSH.";

impl InRoom {
    /// Why an owner's or approver's command or answer has not counted.
    pub fn why_unproven(&self) -> &'static str {
        if self.room.open.room.is_encrypted() { UNPROVEN } else { UNCONFIRMED }
    }

    /// Why their request has only a guest's rights.
    pub fn why_a_guest(&self) -> &'static str {
        if self.room.open.room.is_encrypted() { AS_GUEST } else { UNCONFIRMED }
    }

    /// In the clear, since that session gets no room key. The words are fixed, and no secret.
    pub async fn give_remedy(&self, doubt: Doubt, event_id: &EventId, thread: Option<&EventId>) {
        let notice =
            self.notice(if doubt == Doubt::IdentityChanged { RESET } else { UNSIGNED }, Some(event_id), thread);
        let (client, room, mut backoff) = (self.room.open.client(), &self.room.open.room, Backoff::up_to(30));
        for _ in 0..ATTEMPTS {
            client.until_up().await;
            client.scheduler.turn(Priority::Answer, &room.id).await;
            if client.send_in_the_clear(room, notice.kind, &notice.content).await.is_some() {
                return;
            }
            backoff.pause().await;
        }
    }
}
