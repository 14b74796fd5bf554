//! What a worker and the room that it works for tell each other when they are not in one DSH.

use super::registration::Registration;
use crate::crosstalk::send::receipts;
use crate::crosstalk::store::message::Message;
use crate::crosstalk::store::receipt::{Fate, News, Receipt};
use crate::support::now;

/// Reports each wait of the turn that `message` has opened. It never returns.
pub async fn report_waits(registration: &Registration<'_>, message: &Message) {
    let (Registration { crosstalk, conversation, .. }, me) = (registration, registration.sender());
    while let Some(asker) = message.asker.clone().filter(|_| !is_from_here(registration, message)) {
        conversation.handoff.until_turn(|turn| turn.awaits_person()).await;
        let news = News::Waits { asker: Box::new(asker), cwd: me.cwd.clone(), since: now() };
        receipts::answer(&crosstalk.root, message, receipts::news(&message.id, me.shown(), news));
        conversation.handoff.until_turn(|turn| !turn.awaits_person()).await;
    }
    std::future::pending().await
}

fn is_from_here(registration: &Registration<'_>, message: &Message) -> bool {
    message.from.session_id.as_ref().is_some_and(|id| registration.crosstalk.dsh.is_live(&id.as_str().into()))
}

/// Tells the room that `message` goes back to that the loop guard holds it. That room's DSH is ours or the sender's.
pub fn report_hold(registration: &Registration<'_>, message: &Message) {
    let (Some(asker), me) = (&message.asker, registration.sender()) else { return };
    registration.crosstalk.dsh.observers().iter().for_each(|row| row.mail_held(asker, me.shown()));
    if !is_from_here(registration, message) {
        let news = receipts::news(&message.id, me.shown(), News::Held { asker: Box::new(asker.clone()) });
        receipts::answer(&registration.crosstalk.root, message, Receipt { fate: Fate::LoopGuard, ..news });
    }
}

pub async fn act_on(registration: &Registration<'_>, from: &str, news: &News) {
    let Registration { crosstalk, conversation, .. } = registration;
    match news {
        News::Waits { asker, cwd, .. } => {
            crosstalk.dsh.observers().iter().for_each(|row| row.peer_waits(asker, from, cwd))
        }
        News::Held { asker } => crosstalk.dsh.observers().iter().for_each(|row| row.mail_held(asker, from)),
        News::Stop(request) => {
            let asker = conversation.handoff.turn(|turn| turn.asker.clone()).flatten();
            let is_meant =
                asker.is_some_and(|asker| asker.session_id == request.session_id && asker.time <= request.time);
            if is_meant {
                let stopped = crosstalk.host.stop_turn.call(conversation.handoff.session_id().to_string()).await;
                let _ = stopped.inspect_err(|error| tracing::warn!("DSH did not stop a worker's turn: {error}"));
            }
        }
    }
}
