//! Posts what a turn says and presents while it goes on. Each commit notes how far that has got, so that nothing is
//! posted twice however DSH ends.

use std::sync::Arc;

use futures_util::future::join_all;

use super::{outcome, writing};
use crate::bridge::conversation::audience;
use crate::bridge::error::{Result, dsh};
use crate::bridge::said::parts::{Content, is_posted_early};
use crate::bridge::served::answered::Answered;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::status::codes::Detail;
use crate::bridge::work::usage;
use crate::dsh::handoff::{Handoff, TurnEnd};
use crate::dsh::host::MessageRef;
use crate::dsh::turn::Turn;
use crate::journal::reply_due::Due;

/// It also counts the tokens that we have missed.
pub async fn from_log(room: &ServedRoom, chat: &Chat, due: &Due) -> Result<Turn> {
    let message = MessageRef { session_id: due.session_id.to_string(), id: due.message_id.clone() };
    let events = room.context.host.control.replay.call(message).await;
    let events = events.map_err(dsh(Detail::SessionInspectionFailed))?;
    events.iter().filter(|_| !due.is_from_desk).for_each(|event| usage::note(&room.context, chat.id, event));
    Ok(outcome::replay(&events))
}

/// A turn that began before we were loaded may not have told us its first message.
fn is_of(due: &Due, turn: &Turn) -> bool {
    turn.is_opened_by(&due.message_id) || turn.started.is_none()
}

/// Gives the running turn once it has ended.
pub async fn post_until_end(
    room: &Arc<ServedRoom>,
    chat: &Arc<Chat>,
    due: &Due,
    handoff: &Handoff,
    mut ended: TurnEnd,
) -> Result<Option<Turn>> {
    let mut seen = 0;
    // The log may hold what an earlier run did not get to post.
    if handoff.turn(|turn| turn.started.is_none()) == Some(true) {
        Box::pin(post(room, chat, due, handoff)).await?;
    }
    loop {
        tokio::select! {
            biased;
            turn = &mut ended => return Ok(turn.ok()),
            () = handoff.until_turn(|turn| is_of(due, turn) && turn.settled().len() > seen) => {}
        }
        let news = handoff.turn(|turn| turn.settled().get(seen..).map(<[_]>::to_vec)).flatten().unwrap_or_default();
        seen += news.len();
        if news.iter().any(is_posted_early) {
            Box::pin(post(room, chat, due, handoff)).await?;
        }
    }
}

async fn post(room: &Arc<ServedRoom>, chat: &Arc<Chat>, due: &Due, handoff: &Handoff) -> Result<()> {
    // Who is in the room is known only once it has been read.
    room.open.until_ready().await;
    let read = |turn: &Turn| is_of(due, turn).then(|| (turn.started.is_some(), turn.settled().to_vec()));
    let Some((is_whole, live)) = handoff.turn(read).flatten() else { return Ok(()) };
    let count = live.len();
    let said = if is_whole { live } else { from_log(room, chat, due).await?.settled().to_vec() };
    let mut parts = outcome::parts(&said, &room.policy());
    parts.truncate(parts.iter().rposition(|part| !matches!(part.content, Content::Final(_))).map_or(0, |at| at + 1));
    let (id, message_id, mut sending) = (chat.id, due.message_id.clone(), Vec::new());
    let asked = message_id.clone();
    // A round's texts are for its goal's notice, unless a question depends on them.
    let is_wanted = due.goal.is_none() || handoff.turn(Turn::awaits_person) == Some(true);
    if !parts.is_empty()
        && is_wanted
        && !audience::is_barred(room, chat, &due.session_id).await?
        && let Some(mut posted) = room.open.journal().read(move |tables| tables.posted(id, &asked)).await?
    {
        let posts = writing::posts(room, due, &parts, &mut posted).await;
        let (mut drafts, mark) = (Vec::new(), Answered::through(&due.event_id));
        for place in due.places() {
            drafts.extend(writing::drafts((room, chat), Some(&place), &posts, false, &mark).await);
        }
        drafts.first_mut().into_iter().for_each(|first| mark.mark(&mut first.content));
        if due.goal.is_some() {
            writing::silence(&mut drafts);
        }
        // Somebody may have joined during an upload.
        if !audience::is_barred(room, chat, &due.session_id).await? {
            sending = room.commit_and_send(chat, drafts, move |it| it.note_posted(id, &message_id, &posted)).await?;
        }
    }
    let (due, handoff) = (due.clone(), handoff.clone());
    room.open.tasks.spawn(async move {
        join_all(sending).await;
        handoff.note_shown(|turn| is_of(&due, turn), count);
    });
    Ok(())
}
