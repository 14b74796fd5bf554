//! Tells a room of a turn that shows no sign of life, and waits for nobody.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::bridge::served::rooms::Rooms;
use crate::bridge::texts::catalogue::words;
use crate::dsh::workers::Worker;
use crate::ids::SessionId;

/// Counted on a clock that stands still while the machine sleeps.
const PATIENCE: Duration = Duration::from_secs(30 * 60);
const LOOK_EVERY: Duration = Duration::from_secs(60);

struct Quiet {
    signs: u64,
    since: Instant,
    is_told: bool,
}

pub async fn watch(rooms: &Arc<Rooms>) {
    let (conversations, mut known) = (&rooms.context.conversations, HashMap::<SessionId, Quiet>::new());
    loop {
        sleep(LOOK_EVERY).await;
        let (workers, mut before) = (conversations.workers(), std::mem::take(&mut known));
        for worker in workers.iter().filter(|worker| !waits_for_another(rooms, worker, &workers)) {
            let signs = conversations.signs_of_life(worker.session_id.as_str());
            let quiet = before.remove(&worker.session_id).filter(|quiet| quiet.signs == signs);
            let mut quiet = quiet.unwrap_or(Quiet { signs, since: Instant::now(), is_told: false });
            if quiet.since.elapsed() >= PATIENCE && !std::mem::replace(&mut quiet.is_told, true) {
                tell(rooms, worker);
            }
            known.insert(worker.session_id.clone(), quiet);
        }
    }
}

/// Whether it waits for a person, its subagent or a peer. A stall of the last two gets its own notice.
fn waits_for_another(rooms: &Rooms, Worker { session_id, .. }: &Worker, all: &[Worker]) -> bool {
    let in_turn = rooms.context.conversations.tracker(session_id.as_str(), |tracker| {
        tracker.turn.iter().any(|turn| turn.awaits_person() || turn.tool.iter().any(|(name, _)| name == "send_message"))
    });
    in_turn == Some(true)
        || all.iter().any(|other| other.root == *session_id && other.session_id != *session_id)
        || !rooms.context.requests.matching(|open| open.request.session_id == session_id.as_str()).is_empty()
}

fn tell(rooms: &Rooms, worker: &Worker) -> Option<()> {
    let chat = rooms.context.chats.of_asker(&worker.asker)?;
    let room = rooms.room_of(&chat).filter(|room| room.policy().gives_notices)?;
    let is_present = chat.session_id().as_ref() == Some(&worker.session_id);
    let text = match chat.name().filter(|_| chat.task().is_some()) {
        _ if worker.is_delegate() => words!(room.language(), "stalled", name = &worker.name),
        Some(name) => words!(room.language(), "stalled", name = name),
        None => words!(room.language(), "turn-stalled", command = if is_present { "!stop" } else { "!stop all" }),
    };
    room.post_soon(&chat, room.alert(&chat, &worker.asker, &text));
    Some(())
}
