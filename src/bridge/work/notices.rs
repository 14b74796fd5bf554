//! What a room is told of its work while that runs.

use std::sync::Arc;
use std::time::Duration;

use crate::bridge::served::chats::Chat;
use crate::bridge::served::limits::Limit;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::catalogue::words;
use crate::dsh::origin::Origin;
use crate::dsh::turn::Turn;
use crate::matrix::send::compose;
use crate::rights::Asker;
use crate::text;

const LONG_OUTAGE: Duration = Duration::from_secs(600);

/// DSH gives a report to whatever turn is running. If that turn is not the room's, its text stays out of the room.
pub fn tell_of_reports_elsewhere(room: &Arc<ServedRoom>, chat: &Arc<Chat>) {
    let Some(handoff) = room.handoff(chat) else { return };
    let mut reports = Vec::new();
    handoff.change_turn(|turn: &mut Turn| {
        let taken = std::mem::take(&mut turn.reports);
        reports = if matches!(turn.origin, None | Some(Origin::Chat(_))) { Vec::new() } else { taken };
    });
    for report in reports {
        let askers =
            room.context.conversations.ledger(handoff.session_id().as_str(), |ledger| ledger.reported_by(&report));
        let asker = askers.into_iter().flatten().find(|asker| chat.is_asked_by(asker));
        if let Some(asker) = asker.filter(|_| room.policy().reports_later_turns) {
            return room.post_soon(chat, room.alert(chat, &asker, &words!(room.language(), "reported-elsewhere")));
        }
    }
}

pub fn tell_of_compaction(room: &Arc<ServedRoom>, chat: &Arc<Chat>) {
    if room.policy().reports_later_turns && !room.is_exposed(chat) {
        let thread = room.running_turn(chat).and_then(|asker| asker.thread);
        let mut notice = chat.notice(&words!(room.language(), "compacted"), None, None);
        compose::relate(&mut notice.content, thread.map(|root| compose::in_thread(&root, &root)));
        room.post_soon(chat, notice);
    }
}

/// Says once why someone has waited for this long, if that is long.
pub fn tell_of_outage(room: &Arc<ServedRoom>, chat: &Chat, waited: Duration) {
    if waited > LONG_OUTAGE && room.policy().reports_later_turns && room.limits.admit(Limit::Outage, "", None) {
        let text = words!(room.language(), "outage", minutes = waited.as_secs() / 60);
        room.tell_soon(chat.notice(&text, None, None));
    }
}

pub fn tell_of_held_mail(room: &Arc<ServedRoom>, chat: &Arc<Chat>, asker: &Asker, name: &str) {
    let name = text::line(name, 100);
    if room.limits.admit(Limit::Remedy, &format!("held {name} {}", asker.event_id), None) {
        room.post_soon(chat, room.alert(chat, asker, &words!(room.language(), "mail-held", name = name)));
    }
}

pub fn tell_of_waiting_peer(room: &Arc<ServedRoom>, chat: &Chat, asker: &Asker, name: &str, cwd: &str) {
    if room.limits.admit(Limit::Hint, &asker.user_id, None) {
        let (language, worker) = (room.language(), text::line(name, 128));
        let folder = room.policy().private.then(|| words!(language, "peer-folder", folder = text::line(cwd, 200)));
        let (folder, machine) = (folder.unwrap_or_default(), name.split_once('@').map(|(_, it)| text::line(it, 64)));
        let text = match machine {
            Some(machine) => words!(language, "peer-waits-there", name = worker, machine = machine, folder = folder),
            None => words!(language, "peer-waits-here", name = worker, folder = folder),
        };
        room.tell_soon(room.alert(chat, asker, &text));
    }
}
