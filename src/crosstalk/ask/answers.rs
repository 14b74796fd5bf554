//! Answers that a waiting `send_message` takes as its result, without queueing behind other mail.
//!
//! The file notes which call took it, and stays until that call's result is in the log. If the result never gets
//! there, through a cancel or a crash, the answer is delivered as an ordinary turn.

use super::listeners::Update;
use crate::crosstalk::receive::registration::Registration;
use crate::crosstalk::store::message::Message;
use crate::crosstalk::store::receipt::Fate;

/// Gives `message` to the call that waits for it, and gives that call's ID.
pub fn hand_to_call(registration: &Registration<'_>, name: &str, message: &Message) -> Option<String> {
    let listeners = &registration.conversation.listeners;
    let call_id = listeners.call_awaiting(message)?;
    registration.mailbox.rewrite(name, &Message { taken_by: Some(call_id.clone()), ..message.clone() }).ok()?;
    if !message.is_final() {
        registration
            .conversation
            .handoff
            .change_turn(|turn| turn.worker = Some((message.from.shown().to_owned(), message.text.clone())));
    }
    listeners.tell(message.reply_to.as_ref()?, Update::Reply(Box::new(message.clone())));
    Some(call_id)
}

/// Tells whether the answer reached the log. If it did not, it is ordinary mail again.
pub async fn settle(registration: &Registration<'_>, name: &str, call_id: &str) -> bool {
    let logged = registration.conversation.handoff.has_result(call_id).await;
    match registration.mailbox.read(name) {
        Ok(message) if logged => {
            registration.issue(&message, Fate::Delivered);
            registration.mailbox.remove(name);
        }
        // Some models use a call ID again, and a later result must not pass for this one.
        Ok(message) => drop(registration.mailbox.rewrite(name, &Message { taken_by: None, ..message })),
        Err(_) => {}
    }
    logged
}
