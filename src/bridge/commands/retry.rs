//! `!retry`, which goes on with a turn that did not finish, or else with a goal that has halted. At the cap on tokens
//! it first grants as much again.

use super::call::{Call, Done, ask, say};
use super::of_dsh;
use crate::bridge::error::{Result, dsh};
use crate::bridge::status::codes::Detail;
use crate::bridge::texts::catalogue::words;
use crate::bridge::work::cap;
use crate::journal::record::Record;
use crate::rights::{Kind, Work};

/// The model reads this as the sender's words.
pub const GO_ON: &str = "If your last turn did not finish, go on with it. First check what was already done.";

pub async fn retry(call @ Call { room, chat, language, .. }: Call<'_>) -> Result<Done> {
    let (context, has_granted) = (&room.context, cap::grant(room, chat).await?);
    if let Some(unfinished) = chat.stored().state.unfinished {
        let mut record = Record { text: GO_ON.into(), quote: None, ..call.record.clone() };
        // A guest's request gains no rights by being tried again.
        if let Some(guest) = unfinished.guest {
            (record.rights, record.owner) = (guest.rights, false);
            if !guest.user_id.is_empty() {
                (record.sender, record.label) = (guest.user_id, guest.label);
            }
        }
        return ask(record);
    }
    let present = room.session_id(chat).filter(|_| !chat.stored().state.new);
    for session_id in chat.conversations().into_iter().rev() {
        let is_its_goal = |work: &Work| work.kind == Kind::Goal && work.asker.iter().any(|it| chat.is_asked_by(it));
        let has_goal = context.conversations.ledger(session_id.as_str(), |it| it.pieces.iter().any(is_its_goal));
        if has_goal || present.as_ref() == Some(&session_id) {
            let resumed = context.host.control.resume_goal.call(of_dsh::cause(call, &session_id)).await;
            if resumed.map_err(dsh(Detail::SessionInspectionFailed))? {
                return say(words!(language, "goal-resumed"));
            }
        }
    }
    say(if has_granted { String::new() } else { words!(language, "nothing-to-retry") })
}
