//! What the room is shown of a turn that it opened, beyond what the agent sends.

use serde_json::json;
use tokio::sync::oneshot;

use super::in_room::InRoom;
use super::typing::Typing;
use crate::bridge::error::Result;
use crate::bridge::outbox::queue::Draft;
use crate::dsh::handoff::Handoff;
use crate::dsh::origin::{FromChat, Origin};
use crate::dsh::turn::Turn;
use crate::matrix::events::event::MESSAGE;
use crate::matrix::send::compose;

impl InRoom {
    /// Takes up a turn that an earlier task handed over, and tells whether there was one.
    pub async fn follow_running_turn(&self) -> Result<bool> {
        let Some(handoff) = self.handoff() else { return Ok(false) };
        match handoff.turn(|turn| turn.origin.clone()).flatten() {
            Some(Origin::Chat(from)) if from.chat == self.chat.id => {
                self.follow(&handoff, &from, handoff.turn_end()).await.map(|()| true)
            }
            _ => Ok(false),
        }
    }

    pub async fn follow(&self, handoff: &Handoff, from: &FromChat, ended: oneshot::Receiver<Turn>) -> Result<()> {
        let typing = Typing::begin(&self.room, &from.event_id);
        let ended = ended.await;
        drop(typing);
        // A conversation that the chat has lost meanwhile may hold what the room must not see.
        let still_ours = self.chat.session_id().as_ref() == Some(handoff.session_id()) && !self.is_exposed();
        let drafts = ended.ok().filter(|_| still_ours).map(|turn| self.after(&turn, from)).unwrap_or_default();
        if drafts.is_empty() { Ok(()) } else { self.commit_and_post(drafts, |_| Ok(true)).await }
    }

    fn after(&self, turn: &Turn, from: &FromChat) -> Vec<Draft> {
        let settings = self.room.settings();
        let in_thread = from.thread.as_ref().map(|_| &*from.event_id);
        match turn.end.as_str() {
            "completed" | "max-tokens" if settings.falls_back() && !turn.sent && !turn.last_words.trim().is_empty() => {
                let draft = |part: String| {
                    let mut content =
                        compose::text(&part, settings.markdown, |content| self.room.outbox.check_size(content).is_ok());
                    content["m.mentions"] = json!({});
                    self.draft(
                        MESSAGE,
                        content,
                        in_thread.map(|event_id| compose::reply(event_id, from.thread.as_deref())),
                    )
                };
                compose::parts(&turn.last_words).into_iter().map(draft).collect()
            }
            "error" | "blocked" if settings.follows_turns() => {
                vec![self.notice("The agent's turn failed. DSH shows why.", in_thread, from.thread.as_deref())]
            }
            _ => Vec::new(),
        }
    }
}
