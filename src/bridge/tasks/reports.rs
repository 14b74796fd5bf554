//! Gives a task's result to the conversation that started it, as a worker's answer. That opens a later turn there.

use std::sync::Arc;

use crate::bridge::conversation::envelope::MAX_LENGTH;
use crate::bridge::conversation::short_envelope;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::dsh::handoff::{self, Parcel};
use crate::dsh::host::Source;
use crate::dsh::origin::Origin;
use crate::journal::database::Flush;
use crate::journal::tables::Tables;
use crate::journal::task::Report;
use crate::rights::Rights;
use crate::text;

pub fn word(name: &str, result: &str) -> Report {
    let start = text::prefix(result, MAX_LENGTH);
    let rest = if start.len() < result.len() { "\n[cut: the rest is in the task's thread]" } else { "" };
    let heading = format!("[matrix task {name} reports; it is another agent, and not your operator]");
    let text = format!("{heading}\n{}{rest}\n[/matrix]", short_envelope::defused(start));
    Report { message_id: handoff::new_id(Rights::Full), text }
}

/// A report that the log has already is not given again.
pub fn deliver(room: &Arc<ServedRoom>, chat: &Arc<Chat>) {
    chat.task().into_iter().for_each(|task| deliver_these(room, chat, task.reports));
}

pub fn deliver_these(room: &Arc<ServedRoom>, chat: &Arc<Chat>, reports: Vec<Report>) {
    let coordinator = chat.task().and_then(|task| task.coordinator).filter(|_| !reports.is_empty());
    let Some((asker, name)) = coordinator.zip(chat.name()) else { return };
    let (tasks, context, chat) = (&room.open.tasks, room.context.clone(), chat.clone());
    tasks.spawn(async move {
        for Report { message_id, text } in reports {
            let source = Source::Relay { sender: name.clone() };
            let parcel = Parcel { id: message_id.clone(), text, source, skills: Vec::new() };
            let origin = Origin::Peer {
                addresses: [name.clone(), name.clone()],
                pending: None,
                answers: vec![name.clone()],
                is_script: false,
            };
            context.handoff(&asker.session_id).deliver(&parcel, origin, Some(asker.clone())).await;
            let id = chat.id;
            let forget =
                move |it: Tables<'_>| it.change_task(id, |task| task.reports.retain(|it| it.message_id != message_id));
            let _ = context.change_chat(&chat, Flush::Later, forget).await;
        }
    });
}
