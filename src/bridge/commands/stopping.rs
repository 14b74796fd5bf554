//! `!stop`, `!stop <name>` and `!stop all`.

use std::sync::Arc;

use super::call::{Call, Done, say};
use crate::bridge::conversation::audience;
use crate::bridge::error::Result;
use crate::bridge::policy::room::Reply;
use crate::bridge::served::answered::Answered;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::{MAX_WAITING, ServedRoom};
use crate::bridge::texts::catalogue::words;
use crate::bridge::work::pieces;
use crate::bridge::work::stop::{Tally, ask_peers_to_stop, stop_work};
use crate::dsh::handoff::Handoff;
use crate::ids::SessionId;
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

pub async fn stop_one(Call { room, words, language, .. }: Call<'_>) -> Result<Done> {
    let (name, chats, context) = (text::line(words, 128).to_lowercase(), room.chats(), &room.context);
    let outcome =
        |stopped: bool| say(words!(language, if stopped { "stopped-one" } else { "not-stopped-one" }, name = &name));
    if let Some(task) = chats.iter().find(|chat| chat.task().is_some() && chat.name().as_ref() == Some(&name)) {
        let mut tally = Tally::default();
        drop_waiting(room, task).await?;
        stop_work(context, task, &mut tally).await;
        return outcome(!tally.failed);
    }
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
