//! Follows a turn that the room is owed a reply to, live or from DSH's log, until its outcome is known.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::outcome::{self, End, Outcome};
use super::typing::Typing;
use super::{early, progress};
use crate::bridge::error::Result;
use crate::bridge::policy::room::Reply;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::Rooms;
use crate::bridge::work::notices;
use crate::dsh::handoff::{Handoff, TurnEnd};
use crate::dsh::origin::Origin;
use crate::dsh::turn::Turn;
use crate::journal::reply_due::Due;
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
                let turn = early::post_until_end(room, chat, due, &handoff, ended).await?;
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
    let ready_since = Instant::now();
    // Who is in the room is known only once it has been read.
    room.open.until_ready().await;
    let outcome = turn.map_or(Outcome::UNSEEN, |turn| outcome::of(&turn, &room.policy()));
    if outcome.end != End::Silent {
        notices::tell_of_outage(room, chat, ready_since.elapsed());
    }
    progress.end(matches!(outcome.end, End::Answered | End::Silent));
    // An upgraded room takes no more posts. The move stops this task, and the reply is then owed in the new room.
    let mut arranged = rooms.arranged.subscribe();
    let _ = arranged.wait_for(|()| !rooms.is_moving_on(room)).await;
    Ok(outcome)
}

async fn find(room: &ServedRoom, chat: &Chat, due: &Due, handoff: &Handoff) -> Result<Found> {
    let is_running = handoff.turn(|turn| turn.is_opened_by(&due.message_id)) == Some(true);
    let (busy, ended) = (handoff.is_busy(), handoff.turn_end());
    if !is_running {
        if room.policy().reply == Reply::Tools {
            return Ok(Found::Unseen);
        }
        let turn = early::from_log(room, chat, due).await?;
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
