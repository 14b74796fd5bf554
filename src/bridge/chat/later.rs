//! Later turns: those that a finished job, a subagent, a goal or a worker's mail opens. Each reports to where the
//! turn that started that work came from.

use std::sync::Arc;

use super::in_room::InRoom;
use super::registry::Chat;
use crate::bridge::room::limits::Limit;
use crate::dsh::handoff::Handoff;
use crate::dsh::origin::Origin;
use crate::dsh::turn::Turn;
use crate::dsh::work::Candidates;
use crate::journal::database::Flush;
use crate::journal::reply_due::Due;
use crate::rights::{Asker, Work};

const REPORTED_ELSEWHERE: &str =
    "The background work for this has reported back, while the agent was busy with something else. Ask for the result.";

/// Whom a later turn is to answer. With `complete`, we know of every earlier turn of the conversation.
fn answers(candidates: &Candidates, is_ours: impl Fn(&Asker) -> bool, complete: bool, private: bool) -> Option<&Asker> {
    let ours: Vec<&Asker> = candidates.askers.iter().flatten().filter(|asker| is_ours(asker)).collect();
    ours.last()
        .copied()
        .filter(|_| private || ((complete || candidates.exact) && ours.len() == candidates.askers.len()))
}

/// Called once a turn has its first messages. If it continues the room's work it becomes the room's.
pub fn adopt(chat: &Arc<Chat>, handoff: &Handoff, private: bool) {
    let stored = chat.stored();
    let adopted = |turn: &Turn| {
        let asker = answers(&turn.continues, |asker| chat.is_asked_by(asker), stored.state.made, private)?;
        Some((asker.clone(), turn.asker.clone(), turn.message_id.clone()?))
    };
    let Some((asker, lowest, message_id)) = handoff.turn(adopted).flatten() else { return };
    let (session_id, event_id, thread) = (asker.session_id.clone(), asker.event_id.clone(), asker.thread.clone());
    let asker = lowest.into_iter().fold(asker, Asker::limited_to);
    handoff.change_turn(|turn| {
        (turn.origin, turn.asker, turn.continues) = (Some(Origin::Chat(chat.id)), Some(asker), Candidates::default())
    });
    let due = Due { message_id, session_id, event_id, thread, progress: None };
    chat.memory().later.push((due, handoff.turn_end()));
}

/// A conversation that has just come to life knows nothing of its earlier work.
pub fn restore_work(chat: &Chat, handoff: impl FnOnce() -> Handoff) {
    let stored = chat.memory().stored.state.work.clone();
    if stored.is_empty() {
        return;
    }
    handoff().note(|tracker| {
        if tracker.work.is_empty() {
            tracker.work = stored;
        }
    });
}

impl InRoom {
    /// What the conversation's turns have started for this chat.
    pub fn work(&self) -> Vec<Work> {
        let live = self
            .session_id()
            .and_then(|id| self.room.context.conversations.tracker(id.as_str(), |tracker| tracker.work.clone()));
        let mut work = live.filter(|work| !work.is_empty()).unwrap_or_else(|| self.chat.stored().state.work);
        work.retain(|work| {
            !work.name.is_empty() && work.asker.as_ref().is_some_and(|asker| self.chat.is_asked_by(asker))
        });
        work
    }

    /// DSH gives a report to whatever turn is running. If that turn is not the room's, its text stays out of the room.
    pub fn tell_of_reports_elsewhere(&self, handoff: &Handoff) {
        let mut names = Vec::new();
        handoff.change_turn(|turn| names = std::mem::take(&mut turn.finished_work));
        if !names.is_empty()
            && self.running_turn().is_none()
            && let Some(asker) =
                self.work().into_iter().find(|work| names.contains(&work.name)).and_then(|work| work.asker)
        {
            self.post_notice(REPORTED_ELSEWHERE, &asker);
        }
    }

    pub fn tell_of_held_mail(&self, asker: &Asker, name: &str) {
        let name = crate::text::line(name, 100);
        if self.room.limits.admit(Limit::Remedy, &format!("held {name} {}", asker.event_id), None) {
            let text = format!(
                "The agents have written to each other many times with no word from a person, so mail to {name} is held. \
                 It goes on once a person writes to that conversation, or asks another to write to it."
            );
            self.post_notice(&text, asker);
        }
    }

    /// So that work which outlasts a restart still finds its way back, with its rights.
    pub fn store_work(&self, handoff: &Handoff) {
        let mut new = None;
        handoff.note(|tracker| new = std::mem::take(&mut tracker.has_new_work).then(|| tracker.work.clone()));
        let Some(work) = new else { return };
        let (chat, id, session_id) = (self.clone(), self.chat.id, Some(handoff.session_id().clone()));
        self.room.open.tasks.spawn(async move {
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
        asker: from.map(|id| Asker { event_id: id.try_into().unwrap(), ..Asker::unknown(Default::default()) }),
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
        let candidates = crate::dsh::work::candidates(work, &[name.into()], from_peer);
        let asked = answers(&candidates, |_| true, complete, private);
        assert_eq!(asked.map(|asker| asker.event_id.as_str()), expected, "{case}");
    }
}
