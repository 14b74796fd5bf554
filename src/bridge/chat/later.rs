//! Later turns: those that a finished job, a subagent, a goal or a worker's mail opens. Each reports to where the
//! turn that started that work came from.

use std::sync::Arc;

use ruma::OwnedEventId;

use super::in_room::InRoom;
use super::registry::Chat;
use crate::dsh::handoff::Handoff;
use crate::dsh::origin::{FromChat, Origin};
use crate::dsh::turn::Turn;
use crate::journal::chat::Work;
use crate::journal::database::Flush;
use crate::journal::reply_due::Due;

/// Named work that is remembered for each chat.
const MAX_WORK: usize = 200;
const REPORTED_ELSEWHERE: &str =
    "The background work for this has reported back, while the agent was busy with something else. Ask for the result.";

type Asked = (OwnedEventId, Option<OwnedEventId>);

/// Notes what the running turn has started, and tells whether that is news.
pub fn note_work(chat: &Chat, handoff: &Handoff) -> bool {
    let (mut names, mut from) = (Vec::new(), None);
    handoff.change_turn(|turn| {
        names = std::mem::take(&mut turn.started_work);
        if let Some(Origin::Chat(origin)) = &turn.origin {
            from = Some((origin.event_id.clone(), origin.thread.clone()));
        }
    });
    let thread = |from: &Option<Asked>| from.as_ref().map(|(_, thread)| thread.clone());
    let (mut memory, mut news) = (chat.memory(), false);
    for name in names.into_iter().chain([String::new()]) {
        let known =
            memory.work.extract_if(.., |work| work.name == name && thread(&work.from) == thread(&from)).count() > 0;
        news |= !known || !name.is_empty();
        memory.work.push(Work { name, from: from.clone() });
    }
    // That a turn came from elsewhere is never forgotten, since it keeps unknown work out of the room.
    while memory.work.len() > MAX_WORK
        && let Some(oldest) = memory.work.iter().position(|work| !work.name.is_empty() || work.from.is_some())
    {
        memory.work.remove(oldest);
    }
    news
}

/// Where a turn that reports on `names` is to post. With `complete`, `work` knows of every earlier turn.
fn asked_by(work: &[Work], names: &[String], from_peer: bool, complete: bool, private: bool) -> Option<Asked> {
    let named = |name: &str| work.iter().filter(|work| work.name == name).collect::<Vec<_>>();
    let exact = names.iter().filter(|name| !name.is_empty()).map(|name| named(name)).find(|found| !found.is_empty());
    let (candidates, complete) = match exact {
        Some(found) => (found, true),
        // Mail that answers nothing.
        None if from_peer => return None,
        None => (named(""), complete),
    };
    let asked: Vec<&Asked> = candidates.iter().filter_map(|work| work.from.as_ref()).collect();
    asked.last().filter(|_| private || (complete && asked.len() == candidates.len())).map(|asked| (*asked).clone())
}

/// Called once a turn has its first messages. If it continues the room's work it becomes the room's.
pub fn adopt(chat: &Arc<Chat>, handoff: &Handoff, private: bool) {
    let opening = |turn: &Turn| match &turn.origin {
        None => Some((turn.reports_on.clone(), false, turn.message_id.clone()?)),
        Some(Origin::Peer { answers, .. }) => Some((answers.clone(), true, turn.message_id.clone()?)),
        Some(_) => None,
    };
    let Some((names, from_peer, message_id)) = handoff.turn(opening).flatten() else { return };
    let mut memory = chat.memory();
    let Some((event_id, thread)) = asked_by(&memory.work, &names, from_peer, memory.stored.state.made, private) else {
        return;
    };
    let from = FromChat { chat: chat.id, event_id: event_id.clone(), thread: thread.clone() };
    handoff.change_turn(|turn| turn.origin = Some(Origin::Chat(from)));
    let private = memory.stored.conversation.as_ref().is_some_and(|known| known.private);
    let due = Due { message_id, session_id: handoff.session_id().clone(), event_id, thread, private, progress: None };
    memory.later.push((due, handoff.turn_end()));
}

impl InRoom {
    /// DSH gives a report to whatever turn is running. If that turn is not the room's, its text stays out of the room.
    pub fn tell_of_reports_elsewhere(&self, handoff: &Handoff) {
        let mut names = Vec::new();
        handoff.change_turn(|turn| names = std::mem::take(&mut turn.finished_work));
        let is_reported = |work: &&Work| !work.name.is_empty() && names.contains(&work.name);
        let asked = self.chat.memory().work.iter().filter(is_reported).find_map(|work| work.from.clone());
        if let Some((event_id, thread)) = asked.filter(|_| self.running_turn().is_none()) {
            let (chat, notice) = (self.clone(), self.notice(REPORTED_ELSEWHERE, Some(&event_id), thread.as_deref()));
            self.room.spawn(async move {
                let posted = chat.commit_and_post(vec![notice], |_| Ok(true)).await;
                let _ = posted.inspect_err(|error| tracing::warn!("a notice was not sent to the room: {error}"));
            });
        }
    }

    /// So that work which outlasts a restart still finds its way back.
    pub fn store_work(&self) {
        let (chat, id, session_id) = (self.clone(), self.chat.id, self.chat.stored().session_id);
        self.room.spawn(async move {
            let work = chat.chat.memory().work.clone();
            let store = chat.room.context.change_chat(&chat.chat, Flush::Later, move |tables| {
                if tables.chat(id)?.session_id == session_id {
                    tables.change_chat(id, |state| state.work = work)
                } else {
                    Ok(())
                }
            });
            let _ = store.await.inspect_err(|error| tracing::warn!("cannot note a turn's background work: {error}"));
        });
    }

    pub fn take_up_later_turns(&self) {
        for (due, ended) in std::mem::take(&mut self.chat.memory().later) {
            let chat = self.clone();
            self.room.open.tasks.spawn(async move {
                let id = chat.chat.id;
                let store = || {
                    let due = due.clone();
                    chat.room.context.change_chat(&chat.chat, Flush::Now, move |tables| tables.owe_reply(id, &due))
                };
                chat.chat.fault.retry(&chat.room.open.room.id, store).await;
                chat.reply(due, Some(ended)).await;
            });
        }
    }
}

#[cfg(test)]
#[test]
fn a_later_turn_posts_only_where_its_work_came_from() {
    let work = |name: &str, from: Option<&str>| Work {
        name: name.into(),
        from: from.map(|id| (id.try_into().unwrap(), None)),
    };
    let (rooms, mixed) = (
        [work("", Some("$a"))],
        [
            work("job", Some("$a")),
            work("own", None),
            work("both", Some("$b")),
            work("both", None),
            work("", Some("$c")),
            work("", None),
        ],
    );
    for (case, work, name, from_peer, complete, private, expected) in [
        ("the room's job", &mixed[..], "job", false, false, false, Some("$a")),
        ("the browser's job, even in private", &mixed, "own", false, true, true, None),
        ("a peer that both have written to", &mixed, "both", true, true, false, None),
        ("the same in private", &mixed, "both", true, true, true, Some("$b")),
        ("mail that answers nothing", &rooms, "other", true, true, true, None),
        ("unknown, where only the room has worked", &rooms, "other", false, true, false, Some("$a")),
        ("unknown, in a conversation with a past", &rooms, "other", false, false, false, None),
        ("unknown, where the browser has worked too", &mixed, "other", false, true, false, None),
        ("the same in private", &mixed, "other", false, true, true, Some("$c")),
    ] {
        let asked = asked_by(work, &[name.into()], from_peer, complete, private);
        assert_eq!(asked.as_ref().map(|(event_id, _)| event_id.as_str()), expected, "{case}");
    }
}
