//! What the model wrote before a call reaches the room before that call's own post.

use std::time::Duration;

use tokio::time::timeout;

use super::chats::Chat;
use super::room::ServedRoom;
use crate::bridge::said::parts::is_posted_early;
use crate::dsh::origin::Origin;
use crate::dsh::turn::Turn;
use crate::ids::SessionId;

/// A request for a decision must not wait for long behind an upload that hangs.
const PATIENCE: Duration = Duration::from_secs(15);

impl ServedRoom {
    pub async fn until_said_is_shown(&self, chat: &Chat, session_id: &SessionId) {
        let handoff = self.context.handoff(session_id);
        let is_followed = |turn: &Turn| turn.origin == Some(Origin::Chat(chat.id));
        let read =
            |turn: &Turn| is_followed(turn).then(|| (turn.started, turn.shown, turn.said[turn.shown..].to_vec()));
        let Some((started, shown, rest)) = handoff.turn(read).flatten().filter(|_| self.policy().posts_answers())
        else {
            return;
        };
        if let Some(last) = rest.iter().rposition(is_posted_early) {
            let _ = timeout(PATIENCE, handoff.until_turn(|it| it.started != started || it.shown > shown + last)).await;
        }
    }
}
