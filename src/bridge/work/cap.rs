//! `dailyTokens`: at the cap, a room's turns are cancelled, its goals pause and its requests wait. Guests stop at half.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::{pieces, usage};
use crate::bridge::error::Result;
use crate::bridge::policy::room::Policy;
use crate::bridge::served::answered::Answered;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::limits::Limit;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::status::fault::Fault;
use crate::bridge::texts::catalogue::{Language, words};
use crate::dsh::origin::Origin;
use crate::dsh::turn::Turn;
use crate::ids::SessionId;
use crate::journal::record::{Kind, Waiting};
use crate::journal::reply_due::Due;
use crate::journal::room::Cap;
use crate::journal::tables::Tables;
use crate::rights::{Asker, Rights};
use crate::support::now;
use crate::text;

/// A timer for midnight would be late by as long as the machine has slept.
const MIDNIGHT_POLL: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Standing {
    Below,
    Half,
    Reached,
}

impl Standing {
    fn stops(self, is_guest: bool) -> bool {
        self >= if is_guest { Self::Half } else { Self::Reached }
    }

    pub fn words_for_stop(self, language: Language) -> String {
        words!(language, if self == Self::Half { "guests-at-cap" } else { "stopped-at-cap" })
    }
}

pub struct Today {
    pub used: i64,
    pub limit: i64,
    cap: Cap,
}

impl Today {
    fn standing(&self) -> Standing {
        match self.used {
            used if used >= self.limit => Standing::Reached,
            used if used * 2 >= self.limit => Standing::Half,
            _ => Standing::Below,
        }
    }
}

/// `None` without a cap.
pub async fn today(room: &ServedRoom) -> Result<Option<Today>> {
    let (policy, id) = (room.policy(), room.open.room.id.clone());
    let Some(daily) = policy.daily_tokens else { return Ok(None) };
    let (day, used) = (usage::midnight(now(), policy.time_zone()), usage::today(room, Some(room.open.key)).await?);
    let stored = room.open.journal().read(move |tables| tables.find_room(&id)).await?;
    let cap = stored.and_then(|it| it.facts.cap).filter(|cap| cap.day == day).unwrap_or(Cap { day, ..Cap::default() });
    Ok(Some(Today { used, limit: cap.granted + daily, cap }))
}

async fn standing(room: &ServedRoom) -> Result<Standing> {
    Ok(today(room).await?.map_or(Standing::Below, |today| today.standing()))
}

/// Where nobody is an approver, nobody is a guest.
fn is_guest(policy: &Policy, user_id: &str, rights: Rights) -> bool {
    !rights.is_full() || (!user_id.is_empty() && policy.has_approvers() && !policy.is_approver(user_id))
}

/// Set if the cap would stop this turn.
pub async fn why_stopped(room: &ServedRoom, due: &Due) -> Result<Option<Standing>> {
    let is_guests = !due.is_free || due.people.iter().any(|person| is_guest(&room.policy(), person, Rights::Full));
    Ok(Some(standing(room).await?).filter(|standing| standing.stops(is_guests)))
}

/// Tells whether the chat's next request may run. A guest's that may not is refused, so that it holds up no owner.
pub async fn admits_next(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> Result<bool> {
    let (standing, key, id) = (standing(room).await?, room.open.key, chat.id);
    if standing == Standing::Below {
        return Ok(true);
    }
    loop {
        let next = room.open.journal().read(move |tables| tables.next_waiting(key, id, 1)).await?.pop();
        let Some(Waiting { position, record, .. }) = next.filter(|next| next.kind == Kind::Trigger) else {
            return Ok(false);
        };
        if !is_guest(&room.policy(), &record.sender, record.rights) {
            return Ok(standing < Standing::Reached);
        }
        let mut notice = room.alert_about(chat, &record, &words!(room.language(), "guests-at-cap"));
        Answered { also: vec![record.event_id], ..Answered::default() }.mark(&mut notice.content);
        room.commit_and_post(chat, vec![notice], move |tables| tables.demote_through(id, position)).await?;
        room.count_waiting().await?;
    }
}

/// Tells whether the cap is why the chat's requests wait. The newest of them is told so.
pub async fn holds_up(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> Result<bool> {
    let (key, id) = (room.open.key, chat.id);
    if standing(room).await? < Standing::Reached {
        return Ok(false);
    }
    if let Some(Waiting { record, .. }) = room.open.journal().read(move |tables| tables.last_waiting(key, id)).await?
        && room.limits.admit(Limit::Remedy, record.event_id.as_str(), None)
    {
        let text = words!(room.language(), "waits-for-tokens");
        room.tell_soon(chat.notice(&text, Some(&record.event_id), record.thread.as_deref()));
    }
    room.waits_for_tokens.store(true, Ordering::Relaxed);
    room.spending.notify_one();
    Ok(true)
}

/// At the cap, gives the room as much again. Tells whether it has.
pub async fn grant(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> Result<bool> {
    let Some(today) = today(room).await?.filter(|today| today.standing() == Standing::Reached) else {
        return Ok(false);
    };
    let text = words!(room.language(), "tokens-granted", tokens = text::number(today.limit - today.cap.granted));
    let (id, cap) = (room.open.room.id.clone(), Cap { granted: today.used, ..today.cap });
    let notice = chat.notice(&text, None, None);
    room.commit_and_post(chat, vec![notice], move |it| {
        it.change_room(&id, |facts| facts.cap = Some(cap)).map(|_| true)
    })
    .await?;
    room.spending.notify_one();
    Ok(true)
}

/// Runs for as long as the room is served. `wake` is called when the requests that waited may run.
pub async fn watch(room: &Arc<ServedRoom>, wake: impl Fn()) {
    let mut was_reached = false;
    loop {
        if was_reached {
            let _ = tokio::time::timeout(MIDNIGHT_POLL, room.spending.notified()).await;
        } else {
            room.spending.notified().await;
        }
        let standing = Fault::default().retry("keeping to dailyTokens", || Box::pin(enforce(room))).await;
        let is_reached = standing == Some(Standing::Reached);
        if !is_reached && room.waits_for_tokens.swap(false, Ordering::Relaxed) {
            wake();
        }
        was_reached = is_reached;
    }
}

async fn enforce(room: &Arc<ServedRoom>) -> Result<Standing> {
    let Some(today) = today(room).await? else { return Ok(Standing::Below) };
    let standing = today.standing();
    if standing == Standing::Reached && today.cap.told != today.limit {
        let (id, cap, policy) = (room.open.room.id.clone(), Cap { told: today.limit, ..today.cap }, room.policy());
        let text =
            words!(policy.language, "cap-reached", used = text::number(today.used), limit = text::number(today.limit));
        let mut notice = room.own_chat.notice(&text, None, None);
        let members: Vec<_> = room.open.room.state().roster.members(false).map(str::to_owned).collect();
        room.ring(&mut notice, &Vec::from_iter(members.into_iter().filter(|member| policy.owners.contains(member))));
        let note = move |it: Tables<'_>| it.change_room(&id, |facts| facts.cap = Some(cap)).map(|_| true);
        room.commit_and_post(&room.own_chat, vec![notice], note).await?;
    }
    for chat in room.chats().iter().filter(|_| standing > Standing::Below) {
        stop(room, chat, standing).await;
    }
    Ok(standing)
}

async fn stop(room: &ServedRoom, chat: &Chat, standing: Standing) {
    let (context, policy) = (&room.context, room.policy());
    let is_stopped = |asker: &Asker| standing.stops(is_guest(&policy, &asker.user_id, asker.rights));
    // A goal comes before its turn, or it would begin another round.
    for goal in pieces::goals(context, chat, is_stopped) {
        pieces::stop(context, goal).await;
    }
    let turn = |id: &SessionId, test: fn(&Turn) -> bool| {
        context.conversations.tracker(id.as_str(), |it| it.turn.as_ref().is_some_and(test)) == Some(true)
    };
    let workers = pieces::workers(context, chat).into_iter().filter(|worker| is_stopped(&worker.asker));
    let by_script =
        chat.session_id().filter(|id| standing.stops(false) && turn(id, |it| it.origin.iter().any(Origin::is_script)));
    for session_id in workers.map(|worker| worker.session_id).chain(by_script) {
        // An answer that has been paid for is not thrown away. If a call follows it, we look again.
        if !turn(&session_id, |turn| turn.ends_in_text) {
            let _ = context.host.stop_turn.call(session_id.to_string()).await;
        }
    }
}
