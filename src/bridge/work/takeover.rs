//! Makes a turn that began at the desk a chat's own, with its open request and its result.

use crate::bridge::context::Context;
use crate::bridge::work::pieces;
use crate::journal::reply_due::Due;
use crate::rights::{Asker, Kind, Work};

/// The reply that `asker` is owed for the turn that this message has opened.
pub fn due(asker: &Asker, message_id: &str, goal: Option<String>) -> Due {
    Due {
        message_id: message_id.to_owned(),
        session_id: asker.session_id.clone(),
        event_id: asker.event_id.clone(),
        thread: asker.thread.clone(),
        also: Vec::new(),
        asker: Some(Box::new(asker.clone())),
        progress: None,
        people: vec![asker.user_id.clone()],
        is_free: true,
        goal,
        round: None,
        schedule: None,
        is_from_desk: true,
    }
}

/// Once `due` is stored.
pub async fn take_turn(context: &Context, due: &Due) {
    due.asker.iter().for_each(|asker| context.conversations.take_over(&due.message_id, asker));
    let repeated = context.host.repeat_requests.call(due.session_id.to_string()).await;
    let _ = repeated.inspect_err(|error| tracing::warn!("DSH did not say what waits in {}: {error}", due.session_id));
}

/// Its jobs, goal and schedules that no room has asked for report to `asker` from now on.
pub async fn take_work(context: &Context, asker: &Asker) {
    let running = pieces::running_in(context, &asker.session_id).await.unwrap_or_default();
    let run = Some(context.conversations.run.to_string());
    context.conversations.ledger(asker.session_id.as_str(), |ledger| {
        for (kind, name) in running.into_iter().filter_map(|it| Some((Kind::named(&it.kind)?, it.id))) {
            if !ledger.pieces.iter().any(|work| work.name == name && work.run.is_some()) {
                ledger.pieces.retain(|work| work.name != name || work.asker.is_some());
                ledger.note(Work { run: run.clone(), ..Work::over(kind, &name, Some(asker.clone())) });
            }
        }
    });
    context.note_work(asker.session_id.as_str());
}
