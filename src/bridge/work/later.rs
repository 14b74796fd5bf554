//! Later turns: those that a job, a subagent, a goal, a schedule or a worker's mail opens. They are read from DSH's
//! log, so it makes no difference whether we saw them begin.

use std::sync::Arc;

use super::pieces;
use crate::bridge::error::{Result, dsh};
use crate::bridge::outbox::queue::Draft;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::status::codes::Detail;
use crate::bridge::texts::catalogue::words;
use crate::dsh::control::TurnsSince;
use crate::dsh::work::{Candidates, Ledger};
use crate::ids::SessionId;
use crate::journal::database::Flush;
use crate::journal::reply_due::{Due, Trigger};
use crate::journal::tables::Tables;
use crate::rights::{Asker, Kind, Work};
use crate::support::Millis;

/// The requests that a later turn is to answer, the last in each thread. With `complete`, we know of every earlier turn
/// of the conversation.
pub fn places(
    candidates: &Candidates,
    is_ours: impl Fn(&Asker) -> bool,
    complete: bool,
    private: bool,
) -> Vec<Trigger> {
    let ours: Vec<&Asker> = candidates.askers.iter().flatten().filter(|asker| is_ours(asker)).collect();
    if !(private || ((complete || candidates.exact) && ours.len() == candidates.askers.len())) {
        return Vec::new();
    }
    let mut places: Vec<Trigger> = Vec::new();
    for asker in ours.into_iter().rev().take(if candidates.exact { usize::MAX } else { 1 }) {
        let at = places.iter().position(|place| place.thread == asker.thread).unwrap_or_else(|| {
            places.push(Trigger { event_id: asker.event_id.clone(), thread: asker.thread.clone(), people: Vec::new() });
            places.len() - 1
        });
        if !asker.bot && !places[at].people.contains(&asker.user_id) {
            places[at].people.push(asker.user_id.clone());
        }
    }
    places
}

/// Stores the replies that the conversation's new turns owe the chat, and gives them. Then notes which work is over.
pub async fn survey(room: &Arc<ServedRoom>, chat: &Arc<Chat>, session_id: SessionId) -> Result<Vec<Due>> {
    // Who is in the room is known only once it has been read.
    room.open.until_ready().await;
    let (context, id, asked) = (&room.context, chat.id, session_id.clone());
    let read = move |tables: Tables<'_>| Ok((tables.watched_until(id, &asked)?, tables.conversation(asked.as_str())?));
    let (Some(since), conversation) = room.open.journal().read(read).await? else { return Ok(Vec::new()) };
    let turns_ended = || context.conversations.tracker(session_id.as_str(), |tracker| tracker.turns_ended).unwrap_or(0);
    let (ended_before, asked) = (turns_ended(), TurnsSince { session_id: session_id.to_string(), since: since as f64 });
    let mut turns = context.host.control.later_turns.call(asked).await.map_err(dsh(Detail::SessionInspectionFailed))?;
    // Its first messages are still to be logged.
    turns.pop_if(|last| last.openers.is_empty());
    let (policy, complete) = (room.policy(), conversation.is_some_and(|known| known.made));
    let mut dues = Vec::new();
    for turn in turns.iter().filter(|_| policy.reports_later_turns) {
        let read = |ledger: &mut Ledger| (ledger.continued_by(&turn.openers), ledger.guest.is_some());
        let (candidates, has_served_guest) = context.conversations.ledger(session_id.as_str(), read);
        let is_free = candidates.askers.iter().flatten().all(|asker| asker.rights.is_full())
            && (candidates.exact || !has_served_guest);
        let from = |source: &str| turn.openers.iter().find(|opener| opener.source == source);
        let mut also = places(&candidates, |asker| chat.is_asked_by(asker), complete, policy.private).into_iter();
        dues.extend(also.next().zip(turn.openers.last()).map(|(Trigger { event_id, thread, people }, opener)| Due {
            message_id: opener.id.clone(),
            session_id: session_id.clone(),
            event_id,
            thread,
            also: also.collect(),
            asker: None,
            progress: None,
            people,
            is_free,
            is_from_desk: false,
            goal: from("goal").and_then(|opener| opener.name.clone()),
            round: from("goal").and_then(|opener| opener.round),
            schedule: from("schedule").map(|opener| opener.title.clone().unwrap_or_default()),
        }));
    }
    let mut over = finished(room, chat, &session_id).await?;
    // A turn that has come and gone since the log was read must be seen first.
    if turns_ended() != ended_before && !std::mem::take(&mut over).is_empty() {
        context.note_work(session_id.as_str());
    }
    let last = turns.last().map(|last| last.time as Millis);
    if last.is_none() && over.is_empty() {
        return Ok(dues);
    }
    // In one commit, since a start looks only at conversations with work that is not over.
    let (owed, closed, asked) = (dues.clone(), over.clone(), session_id.clone());
    let store = move |tables: Tables<'_>| {
        owed.iter().try_for_each(|due| tables.owe_reply(id, due))?;
        last.into_iter().try_for_each(|last| tables.watch_from(id, &asked, last))?;
        if !closed.is_empty() {
            let mut stored = tables.work(asked.as_str())?;
            stored.iter_mut().filter(|work| closed.contains(work)).for_each(|work| work.run = None);
            tables.store_work(&asked, &stored)?;
        }
        Ok(true)
    };
    if dues.is_empty() && over.is_empty() {
        room.open.journal().commit(Flush::Later, store).await?;
    } else {
        room.commit_and_post(chat, ended_by_restart(room, chat, &over), store).await?;
    }
    context.conversations.ledger(session_id.as_str(), |ledger| ledger.close(|work| over.contains(work)));
    Ok(dues)
}

fn is_of_earlier_run(room: &ServedRoom, work: &Work) -> bool {
    work.run.as_deref() != Some(&*room.context.conversations.run)
}

/// The chat's work in a conversation that DSH no longer runs.
async fn finished(room: &ServedRoom, chat: &Chat, session_id: &SessionId) -> Result<Vec<Work>> {
    let conversations = &room.context.conversations;
    let mut over = pieces::open_in(&room.context, chat, session_id);
    if over.is_empty() {
        return Ok(over);
    }
    let running = pieces::running_in(&room.context, session_id).await?;
    let is_busy = |id: &str| conversations.tracker(id, |tracker| tracker.busy) == Some(true);
    // A turn may be about to take up the report, and a conversation that has gone may be DSH shutting down.
    let is_settled = conversations.is_live(session_id) && !is_busy(session_id.as_str());
    over.retain(|work| {
        (is_settled || is_of_earlier_run(room, work))
            && !is_busy(&work.name)
            && running.iter().all(|it| it.id != work.name)
    });
    Ok(over)
}

/// Work that a restart has ended is an outcome too, and the room is told.
fn ended_by_restart(room: &ServedRoom, chat: &Chat, over: &[Work]) -> Vec<Draft> {
    let is_cut_off =
        |work: &&Work| is_of_earlier_run(room, work) && !matches!(work.kind, Kind::Schedule | Kind::Report);
    let notice = |work: &Work| {
        Some(room.alert(
            chat,
            work.asker.as_ref()?,
            &words!(room.language(), "ended-by-restart", kind = work.kind.name()),
        ))
    };
    over.iter().filter(is_cut_off).filter(|_| room.policy().gives_notices).filter_map(notice).collect()
}

#[cfg(test)]
#[test]
fn a_later_turn_posts_only_where_its_work_came_from() {
    let asker = |word: &str| {
        let (event_id, thread) = word.split_once(' ').map_or((word, None), |(id, root)| (id, root.try_into().ok()));
        Some(Asker { event_id: event_id.try_into().ok()?, thread, ..Asker::unknown(Default::default()) })
    };
    for (case, askers, exact, complete, private, expected) in [
        ("the room's job", &["$a"][..], true, false, false, &["$a"][..]),
        ("the browser's job, even in private", &["browser"], true, true, true, &[]),
        ("a peer that both have written to", &["$b", "browser"], true, true, false, &[]),
        ("the same in private", &["$b", "browser"], true, true, true, &["$b"]),
        ("work of two threads", &["$a $one", "$b $two", "$c $one"], true, true, false, &["$c", "$b"]),
        ("unknown, where only the room has worked", &["$a $one", "$b"], false, true, false, &["$b"]),
        ("unknown, in a conversation with a past", &["$a"], false, false, false, &[]),
        ("unknown, where the browser has worked too", &["$c", "browser"], false, true, false, &[]),
        ("the same in private", &["$c", "browser"], false, true, true, &["$c"]),
    ] {
        let candidates = Candidates { askers: askers.iter().map(|word| asker(word)).collect(), exact };
        let found = places(&candidates, |_| true, complete, private);
        assert_eq!(found.iter().map(|place| place.event_id.as_str()).collect::<Vec<_>>(), expected, "{case}");
    }
}
