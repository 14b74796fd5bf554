//! `!stop <name>` and `!stop all`, which reach past the chat's own turn.

use super::answered::Answered;
use super::in_room::InRoom;
use crate::bridge::error::Result;
use crate::bridge::host::Jobs;
use crate::bridge::room::served::MAX_WAITING;
use crate::bridge::rooms::state::Rooms;
use crate::dsh::peers::StopRequest;
use crate::dsh::workers::Worker;
use crate::ids::SessionId;
use crate::support::now;
use crate::text;

const DROPPED: &str = "An owner has stopped everything. The messages that waited here get no answer.";

impl InRoom {
    /// The chats of this room that have a conversation.
    pub fn siblings(&self) -> Vec<InRoom> {
        let chats = self.room.chats().into_iter().map(|chat| InRoom { room: self.room.clone(), chat });
        chats.filter(|chat| chat.session_id().is_some()).collect()
    }

    /// What runs in this DSH for this chat, its own turn included.
    pub fn workers(&self) -> Vec<Worker> {
        let mut workers = self.room.context.conversations.workers();
        workers.retain(|worker| self.chat.is_asked_by(&worker.asker));
        workers
    }

    /// Asks the peers that this chat has written to, and that `wanted` picks by name, to stop what they do for it.
    fn ask_peers_to_stop(&self, wanted: impl Fn(&str) -> bool) -> usize {
        let work = self.work();
        let peers = self.room.context.conversations.peers().filter(|_| !work.is_empty());
        let Some((peers, session_id)) = peers.zip(self.session_id()) else { return 0 };
        let asked = peers
            .list()
            .into_iter()
            .filter(|peer| wanted(&peer.name) && work.iter().any(|work| work.name == peer.reference));
        asked
            .filter(|peer| peers.ask_to_stop(&peer.name, StopRequest { session_id: session_id.clone(), time: now() }))
            .count()
    }

    pub async fn stop_worker(&self, typed: &str) -> String {
        let (name, chats) = (text::line(typed, 128).to_lowercase(), self.siblings());
        let conversations = &self.room.context.conversations;
        if let Some(worker) =
            chats.iter().flat_map(InRoom::workers).find(|worker| worker.is_delegate() && worker.name == name)
        {
            let stopped = self.room.context.host.stop_turn.call(worker.session_id.to_string()).await;
            return if stopped.is_ok() { format!("Stopped {name}.") } else { format!("DSH did not stop {name}.") };
        }
        let is_here = |id: &SessionId| {
            conversations.tracker(id.as_str(), |tracker| tracker.name.as_ref() == Some(&name)) == Some(true)
        };
        if !conversations.ids().iter().any(is_here)
            && chats.iter().map(|chat| chat.ask_peers_to_stop(|other| other == name)).sum::<usize>() > 0
        {
            return format!("Asked {name} to stop what it does for this room.");
        }
        "No worker of that name is working for this room, so nothing was stopped. !peers lists them, and !stop alone stops the agent.".into()
    }

    /// Gives how many turns it has stopped.
    async fn stop_everything(&self, has_waiting: bool) -> Result<usize> {
        let (context, id) = (&self.room.context, self.chat.id);
        if has_waiting {
            let (key, mut notice) = (self.room.open.key, self.notice(DROPPED, None, None));
            let waiting =
                self.room.open.journal().read(move |tables| tables.next_waiting(key, id, MAX_WAITING)).await?;
            waiting.last().inspect(|last| Answered::through(&last.record.event_id).mark(&mut notice.content));
            self.commit_and_post(vec![notice], move |tables| Ok(tables.drop_waiting(id)? > 0)).await?;
            self.retract_envelope().await?;
            self.room.count_waiting().await?;
        }
        let Some(session_id) = self.session_id() else { return Ok(0) };
        context.conversations.revoke(&session_id);
        // Listed first, or a peer in this DSH that obeys at once would go uncounted.
        let workers = self.workers();
        self.ask_peers_to_stop(|_| true);
        let mut stopped = 0;
        for worker in workers {
            stopped += usize::from(context.host.stop_turn.call(worker.session_id.to_string()).await.is_ok());
        }
        Ok(stopped)
    }
}

pub async fn stop_all(rooms: &Rooms) -> String {
    let context = &rooms.context;
    let Ok(waiting) = rooms.account.journal.read(|tables| tables.waiting_by_chat()).await else {
        return "The journal cannot be read, so nothing was stopped.".into();
    };
    let (mut stopped, mut failed) = (0, false);
    for chat in context.chats.all().into_iter().filter_map(|chat| rooms.in_room(chat)) {
        let result = chat.stop_everything(waiting.contains_key(&chat.chat.id)).await;
        stopped += result.inspect_err(|_| failed = true).unwrap_or(0);
    }
    for session_id in context.conversations.ids() {
        let names = context.conversations.tracker(session_id.as_str(), |tracker| {
            let for_rooms = tracker
                .work
                .iter()
                .filter(|work| work.asker.as_ref().is_some_and(|asker| context.chats.of_asker(asker).is_some()));
            for_rooms.filter(|_| tracker.live).map(|work| work.name.clone()).collect::<Vec<_>>()
        });
        if let Some((kill, names)) = context.host.kill_jobs.as_ref().zip(names.filter(|names| !names.is_empty())) {
            failed |= kill.call(Jobs { session_id: session_id.0, names }).await.is_err();
        }
    }
    let rest = if failed { " Some of it could not be stopped; see DSH." } else { "" };
    format!(
        "Stopped all that the rooms had begun. Turns: {stopped}. Messages dropped: {}.{rest}",
        waiting.values().sum::<usize>()
    )
}
