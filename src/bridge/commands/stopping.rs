//! `!stop`, `!stop <name>` and `!stop all`.

use std::sync::Arc;

use super::call::{Call, Done, say};
use crate::bridge::context::Context;
use crate::bridge::conversation::audience;
use crate::bridge::error::Result;
use crate::bridge::policy::room::Reply;
use crate::bridge::served::answered::Answered;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::{MAX_WAITING, ServedRoom};
use crate::bridge::texts::catalogue::words;
use crate::bridge::work::pieces::{self, RunningPiece};
use crate::dsh::handoff::Handoff;
use crate::dsh::peers::StopRequest;
use crate::ids::SessionId;
use crate::support::now;
use crate::text;

pub async fn stop_turn(Call { room, chat, record, language, .. }: Call<'_>) -> Result<Done> {
    let (policy, asker) = (room.policy(), room.running_turn(chat));
    // Another's turn may have begun since the command was read.
    let may_stop = policy.owners.contains(&record.sender)
        || (policy.is_approver(&record.sender) && record.rights.is_full())
        || asker.as_ref().is_some_and(|asker| asker.user_id == record.sender);
    let Some(handoff) = room.handoff(chat).filter(Handoff::is_busy).filter(|_| may_stop) else {
        return say(words!(language, "no-turn"));
    };
    say(match room.context.host.stop_turn.call(handoff.session_id().to_string()).await {
        // The turn's own outcome says so.
        Ok(()) if asker.is_some() && policy.reply != Reply::Tools => String::new(),
        Ok(()) => words!(language, "stopped"),
        Err(_) => words!(language, "not-stopped"),
    })
}

/// Asks the peers that a chat has written to, and that `wanted` picks by name, to stop what they do for it.
fn ask_peers_to_stop(context: &Context, chat: &Chat, wanted: impl Fn(&str) -> bool) -> usize {
    let written_to = pieces::peers(context, chat);
    let Some(peers) = context.conversations.peers().filter(|_| !written_to.is_empty()) else { return 0 };
    let listed = peers.list();
    let asked = written_to.into_iter().filter_map(|(session_id, reference)| {
        let peer = listed.iter().find(|peer| peer.reference == reference && wanted(&peer.name))?;
        peers.ask_to_stop(&peer.name, StopRequest { session_id, time: now() }).then_some(())
    });
    asked.count()
}

pub async fn stop_one(Call { room, words, language, .. }: Call<'_>) -> Result<Done> {
    let (name, chats, context) = (text::line(words, 128).to_lowercase(), room.chats(), &room.context);
    let outcome =
        |stopped: bool| say(words!(language, if stopped { "stopped-one" } else { "not-stopped-one" }, name = &name));
    let mut workers = chats.iter().flat_map(|chat| pieces::workers(context, chat));
    if let Some(worker) = workers.find(|worker| worker.is_delegate() && worker.name == name) {
        return outcome(context.host.stop_turn.call(worker.session_id.to_string()).await.is_ok());
    }
    for chat in &chats {
        if let Some(found) = pieces::running(context, chat).await?.into_iter().find(|running| running.name == name) {
            let is_goal = found.piece.kind == "goal";
            return match pieces::stop(context, found.piece).await {
                true if is_goal => say(words!(language, "goal-paused", name = &name)),
                stopped => outcome(stopped),
            };
        }
    }
    let conversations = &context.conversations;
    let is_here = |id: &SessionId| {
        conversations.tracker(id.as_str(), |tracker| tracker.name.as_ref() == Some(&name)) == Some(true)
    };
    let ask = |chat: &Arc<Chat>| ask_peers_to_stop(context, chat, |other| other == name);
    if !conversations.ids().iter().any(is_here) && chats.iter().map(ask).sum::<usize>() > 0 {
        return say(words!(language, "asked-to-stop", name = &name));
    }
    say(words!(language, "no-such-work"))
}

#[derive(Default)]
struct Tally {
    pieces: usize,
    turns: usize,
    failed: bool,
}

pub async fn stop_all(Call { rooms, language, .. }: Call<'_>) -> Result<Done> {
    let waiting = rooms.account.journal.read(|tables| tables.waiting_by_chat()).await?;
    let mut tally = Tally::default();
    for chat in rooms.context.chats.all() {
        let Some(room) = rooms.room_of(&chat) else { continue };
        tally.failed |= waiting.contains_key(&chat.id) && drop_waiting(&room, &chat).await.is_err();
        stop_work(&rooms.context, &chat, &mut tally).await;
    }
    let (Tally { pieces, turns, failed }, dropped) = (tally, waiting.values().sum::<usize>());
    let counts = words!(language, "stopped-all", pieces = pieces, turns = turns, dropped = dropped);
    say(language.sentences([Some(counts), failed.then(|| words!(language, "not-all-stopped"))]))
}

async fn drop_waiting(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> Result<()> {
    let (key, id, mut notice) = (room.open.key, chat.id, chat.notice(&words!(room.language(), "dropped"), None, None));
    let waiting = room.open.journal().read(move |tables| tables.next_waiting(key, id, MAX_WAITING)).await?;
    waiting.last().inspect(|last| Answered::through(&last.record.event_id).mark(&mut notice.content));
    room.commit_and_post(chat, vec![notice], move |tables| Ok(tables.drop_waiting(id)? > 0)).await?;
    audience::retract_envelope(room, chat).await?;
    room.count_waiting().await
}

async fn stop_work(context: &Context, chat: &Chat, tally: &mut Tally) {
    chat.conversations().iter().for_each(|session_id| context.conversations.revoke(session_id));
    // Listed first, or what obeys at once would go uncounted.
    let (workers, running) = (pieces::workers(context, chat), pieces::running(context, chat).await);
    ask_peers_to_stop(context, chat, |_| true);
    tally.failed |= running.is_err();
    // A goal comes before its turn, or it would begin another round.
    for RunningPiece { name, piece, .. } in running.unwrap_or_default() {
        if workers.iter().all(|worker| worker.name != name) {
            let stopped = pieces::stop(context, piece).await;
            (tally.pieces, tally.failed) = (tally.pieces + usize::from(stopped), tally.failed || !stopped);
        }
    }
    for worker in workers {
        tally.turns += usize::from(context.host.stop_turn.call(worker.session_id.to_string()).await.is_ok());
    }
}
