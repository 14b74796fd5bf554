//! Follows a turn that the room is owed a reply to, and posts its outcome. The post is stored in the commit that
//! ends the duty to reply, so it is made once however DSH ends.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::outcome::{self, Outcome};
use super::typing::Typing;
use super::{answer, progress};
use crate::bridge::conversation::audience;
use crate::bridge::error::{Result, dsh};
use crate::bridge::outbox::queue::Draft;
use crate::bridge::policy::room::Reply;
use crate::bridge::served::answered::Answered;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::Rooms;
use crate::bridge::status::codes::Detail;
use crate::bridge::texts;
use crate::dsh::handoff::{Handoff, TurnEnd};
use crate::dsh::host::MessageRef;
use crate::dsh::origin::Origin;
use crate::dsh::turn::Turn;
use crate::journal::reply_due::{Due, Trigger};
use crate::matrix::send::compose;
use crate::rights::{Asker, Rights};

/// A shutdown looks like a stop on some DSH releases, until it has ended this task too.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(1);

/// A turn as far as it has got.
enum Found {
    Running(TurnEnd),
    Ended(Box<Turn>),
    /// It ended unseen, in a room where nothing is posted for such a turn.
    Unseen,
}

/// `ended` gives the turn if we have just opened it. Otherwise DSH's log does.
pub async fn follow(
    rooms: &Rooms,
    room: &Arc<ServedRoom>,
    chat: &Arc<Chat>,
    due: &Due,
    ended: Option<TurnEnd>,
) -> Result<Outcome> {
    let handoff = room.context.handoff(&due.session_id);
    let mut found = match ended {
        Some(ended) => Found::Running(ended),
        None => find(room, chat, due, &handoff).await?,
    };
    let mut progress = progress::show_progress(room, chat, due, &handoff);
    let turn = loop {
        found = match found {
            Found::Ended(turn) => break Some(turn),
            Found::Unseen => break None,
            Found::Running(ended) => {
                let typing = Typing::begin(room, &due.event_id);
                let turn = ended.await.ok();
                drop(typing);
                match turn.filter(|turn| turn.is_opened_by(&due.message_id)) {
                    Some(turn) => Found::Ended(Box::new(turn)),
                    None => find(room, chat, due, &handoff).await?,
                }
            }
        }
    };
    if turn.as_ref().is_some_and(|turn| turn.end == "aborted" && turn.cause.is_none()) {
        tokio::time::sleep(SHUTDOWN_GRACE).await;
    }
    // Only then do we know who is in the room.
    room.open.until_ready().await;
    let outcome = turn.map_or(Outcome::Silence, |turn| outcome::of(&turn, &room.policy()));
    progress.end(!matches!(outcome, Outcome::Notice(_)));
    // An upgraded room takes no more posts. The move stops this task, and the reply is then owed in the new room.
    let mut arranged = rooms.arranged.subscribe();
    let _ = arranged.wait_for(|()| chat.thread.is_some() || !rooms.is_moving_on(room)).await;
    Ok(outcome)
}

async fn find(room: &ServedRoom, chat: &Chat, due: &Due, handoff: &Handoff) -> Result<Found> {
    let is_running = handoff.turn(|turn| turn.is_opened_by(&due.message_id)) == Some(true);
    let (busy, ended) = (handoff.is_busy(), handoff.turn_end());
    if !is_running {
        if room.policy().reply == Reply::Tools {
            return Ok(Found::Unseen);
        }
        let message = MessageRef { session_id: due.session_id.to_string(), id: due.message_id.clone() };
        let events = room.context.host.control.replay.call(message).await;
        let turn = outcome::replay(&events.map_err(dsh(Detail::SessionInspectionFailed))?);
        if !turn.end.is_empty() || !busy {
            return Ok(Found::Ended(Box::new(turn)));
        }
    }
    handoff.change_turn(|running| {
        // One that began after we were loaded has told us its first messages, and may be a later one by now.
        if running.started.is_none() || running.is_opened_by(&due.message_id) {
            let Due { session_id, event_id, thread, .. } = due.clone();
            running.origin.get_or_insert(Origin::Chat(chat.id));
            running.asker.get_or_insert(Asker {
                chat: chat.id,
                session_id,
                event_id,
                thread,
                ..Asker::unknown(Rights::Full)
            });
        }
    });
    Ok(Found::Running(ended))
}

pub async fn post(rooms: &Rooms, room: &Arc<ServedRoom>, chat: &Arc<Chat>, due: &Due, outcome: &Outcome) -> Result<()> {
    let (policy, also) = (room.policy(), chat.memory().acted_on.clone());
    let answered = Answered { turn: Some(due.message_id.clone()), also, ..Answered::through(&due.event_id) };
    let (mut outcome, mut diverted) = (outcome.clone(), None);
    if let Outcome::Answer(text) = &outcome
        && audience::is_barred(room, chat, &due.session_id).await?
    {
        diverted = divert(rooms, room, due, text).await?;
        outcome = Outcome::Notice(texts::turns::not_posted(diverted.is_some()));
    }
    let mut drafts = Vec::new();
    let first = Trigger { event_id: due.event_id.clone(), thread: due.thread.clone() };
    for Trigger { event_id, thread } in [first].iter().chain(&due.also) {
        // Where nobody else speaks, a quote of the question is only in the way.
        let reply_to = Some(&**event_id).filter(|_| thread.is_some() || (!policy.direct && policy.answers()));
        let relation = reply_to.map(|event_id| compose::reply(event_id, thread.as_deref()));
        match &outcome {
            Outcome::Silence => {}
            Outcome::Notice(text) => drafts.push(chat.notice(text, reply_to, thread.as_deref())),
            Outcome::Answer(text) => drafts.extend(answer::drafts(room, chat, text, relation, &json!(answered)).await?),
        }
    }
    drafts.first_mut().into_iter().for_each(|first| answered.mark(&mut first.content));
    let sends = diverted.map(|(direct, drafts)| {
        let sends: Vec<_> = drafts.into_iter().map(|draft| direct.outbox.owe(draft)).collect();
        (direct, sends)
    });
    let (id, message_id) = (chat.id, due.message_id.clone());
    let stored = sends.as_ref().map(|(direct, sends)| (direct.open.key, sends.clone()));
    room.commit_and_post(chat, drafts, move |tables| {
        for (key, sends) in stored.iter() {
            sends.iter().try_for_each(|send| tables.store_send(*key, send))?;
        }
        tables.clear_reply(id, &message_id)
    })
    .await?;
    sends.into_iter().for_each(|(direct, sends)| drop(direct.outbox.settle_later(sends, false)));
    chat.memory().acted_on.retain(|event_id| !answered.also.contains(event_id));
    Ok(())
}

/// An answer that its room may no longer hear, as posts in an owner's direct chat, if there is one that may.
async fn divert(
    rooms: &Rooms,
    room: &ServedRoom,
    due: &Due,
    text: &str,
) -> Result<Option<(Arc<ServedRoom>, Vec<Draft>)>> {
    let needs_encryption =
        audience::audience_of(room, &due.session_id).await?.is_none_or(|audience| audience.encrypted);
    let direct = rooms.direct_chat_for(None, needs_encryption).filter(|direct| direct.policy().answers());
    let Some(direct) = direct else { return Ok(None) };
    let text = format!("{}\n\n{text}", texts::turns::from_room(&room.name()));
    let drafts = answer::drafts(&direct, &direct.own_chat, &text, None, &json!(null)).await?;
    Ok(Some((direct, drafts)))
}
