//! What `!status` and `!peers` say. Arguments, titles, paths and other rooms' work are only for a private room.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use super::in_room::InRoom;
use super::progress::current_step;
use crate::audience::Place;
use crate::bridge::rooms::state::Rooms;
use crate::dsh::handoff::Handoff;
use crate::dsh::peers::{PeerFacts, Peers};
use crate::dsh::turn::Turn;
use crate::ids::SessionId;
use crate::support::now;
use crate::text;

const MAX_LISTED: usize = 30;

fn elapsed(turn: &Turn) -> Option<String> {
    let seconds = (now() - turn.started?).max(0) as u64 / 1000;
    Some(if seconds < 120 {
        format!("{seconds} s")
    } else {
        humantime::format_duration(Duration::from_secs(seconds / 60 * 60)).to_string()
    })
}

fn listed(heading: &str, mut lines: Vec<String>) -> Option<String> {
    let more = lines.len().checked_sub(MAX_LISTED).filter(|more| *more > 0).map(|more| format!("and {more} more"));
    lines.sort();
    lines.truncate(MAX_LISTED);
    lines.extend(more);
    (!lines.is_empty()).then(|| format!("{heading}\n{}", lines.join("\n")))
}

impl InRoom {
    fn busy_turn(&self) -> Option<Turn> {
        self.handoff().filter(Handoff::is_busy).map(|handoff| handoff.turn(Clone::clone).unwrap_or_default())
    }

    pub async fn status(&self, rooms: &Rooms) -> String {
        let waiting = self.room.open.journal().read(|tables| tables.waiting_by_chat()).await.unwrap_or_default();
        let (turn, private) = (self.busy_turn(), self.is_private());
        let doing = match &turn {
            None if self.is_main() && self.handoff().is_none() => {
                "This room has no conversation yet. Write to one in its workspace in DSH.".to_owned()
            }
            None => "The agent is idle.".to_owned(),
            Some(turn) if turn.awaits_person() => "The agent is waiting for an approval or an answer.".to_owned(),
            Some(turn) if private && turn.tool.is_some() => format!("{}.", current_step(turn, true)),
            Some(Turn { tool: Some((tool, _)), .. }) => {
                format!("The agent is running the tool {}.", text::line(tool, 100))
            }
            Some(_) => "The agent is thinking.".to_owned(),
        };
        let since = turn.as_ref().and_then(elapsed).map(|elapsed| format!(" The turn began {elapsed} ago."));
        let queue = waiting.get(&self.chat.id).map(|count| format!(" Messages that wait for it: {count}."));
        let mut lines = vec![[Some(doing), since, queue].into_iter().flatten().collect::<String>()];
        if !self.room.settings().explains() {
            return lines.concat();
        }
        let workers = self.workers().into_iter().filter(|worker| worker.is_delegate()).map(|worker| worker.name);
        lines.extend(listed("Working for it:", workers.collect()));
        if private {
            lines.extend(self.whereabouts().await);
            let encrypted = self.place().encrypted;
            let others = rooms
                .context
                .chats
                .all()
                .into_iter()
                .filter(|chat| chat.id != self.chat.id)
                .filter_map(|chat| rooms.in_room(chat));
            lines.extend(listed(
                "Elsewhere:",
                others.filter_map(|other| other.summary(waiting.get(&other.chat.id).copied(), encrypted)).collect(),
            ));
        }
        lines.join("\n")
    }

    async fn whereabouts(&self) -> Vec<String> {
        let context = &self.room.context;
        let Ok(control) = context.control() else { return Vec::new() };
        let (id, all) = (self.workspace_id().ok(), control.workspaces.call(()).await.unwrap_or_default());
        let workspace = all.iter().find(|workspace| Some(&workspace.id) == id.as_ref());
        let mut lines = Vec::from_iter(
            workspace.map(|it| format!("Workspace: {} ({})", text::line(&it.title, 80), text::line(&it.path, 200))),
        );
        if let Some(session_id) = self.chat.stored().session_id.map(|id| id.0)
            && let Ok(Some(facts)) = context.sessions.inspect.call(session_id.clone()).await
        {
            lines.push(format!("Conversation: {}", text::line(facts.title.as_deref().unwrap_or("Untitled"), 80)));
            let model = control.models.call(session_id).await.ok().and_then(|models| models.current);
            lines.extend(model.map(|model| text::line(&format!("Model: {}/{}", model.provider, model.model), 200)));
        }
        lines
    }

    /// One line, if anything runs or waits here, for a room that is `encrypted` or not.
    fn summary(&self, waiting: Option<usize>, encrypted: bool) -> Option<String> {
        let has_details = encrypted || !self.place().encrypted;
        let step = |turn: &Turn| if has_details { current_step(turn, true) } else { "Working".to_owned() };
        let turn =
            self.busy_turn().map(|turn| format!("{}, for {}", step(&turn), elapsed(&turn).unwrap_or("a while".into())));
        let workers = self
            .workers()
            .into_iter()
            .filter(|worker| worker.is_delegate())
            .map(|worker| if has_details { worker.name } else { "a worker".to_owned() })
            .map(|name| format!("{name} is working"));
        let facts: Vec<String> =
            turn.into_iter().chain(workers).chain(waiting.map(|count| format!("{count} waiting"))).collect();

        (!facts.is_empty()).then(|| {
            format!(
                "{}{}: {}",
                self.room.name(),
                if self.chat.thread.is_some() { ", a thread" } else { "" },
                facts.join("; ")
            )
        })
    }

    /// Whether a peer's title and folder may be shown here. Another machine tells us of its peers in an encrypted room.
    async fn shows_details(&self) -> impl Fn(&PeerFacts) -> bool {
        let (Place { private, encrypted, .. }, peers) = (self.place(), self.room.context.conversations.peers());
        let sessions = self.room.open.journal().read(|tables| tables.encrypted_conversations()).await.ok();
        let references =
            |(ids, peers): (Vec<SessionId>, Arc<dyn Peers>)| ids.iter().map(|id| peers.reference_of(id)).collect();
        let hidden: Option<HashSet<String>> = sessions.zip(peers).map(references);
        move |peer| {
            let is_plain =
                !peer.name.contains('@') && hidden.as_ref().is_some_and(|all| !all.contains(&peer.reference));
            private && (encrypted || is_plain)
        }
    }

    pub async fn list_peers(&self) -> String {
        let shows_details = self.shows_details().await;
        let (chats, private) = (self.siblings(), self.is_private());
        let (work, workers): (Vec<_>, Vec<_>) =
            (chats.iter().flat_map(InRoom::work).collect(), chats.iter().flat_map(InRoom::workers).collect());
        let (mut ours, mut others) = (Vec::new(), Vec::new());
        for peer in self.room.context.conversations.peers().map(|peers| peers.list()).unwrap_or_default() {
            let state = if peer.awaits_person {
                "waits for a person"
            } else if peer.running {
                "working"
            } else {
                "idle"
            };
            let title = peer.title.as_ref().map(|title| format!(", “{title}”"));
            let room = peer.room.as_ref().map(|room| format!(", serving {room}"));
            let place = [Some(format!(", in {}", text::line(&peer.cwd, 200))), title, room];
            let folder: String = place.into_iter().flatten().filter(|_| shows_details(&peer)).collect();
            let works_here = workers.iter().any(|worker| worker.is_delegate() && worker.name == peer.name);
            let list =
                if works_here || work.iter().any(|work| work.name == peer.reference) { &mut ours } else { &mut others };
            list.push(format!("{}: {state}{folder}", peer.name));
        }
        ours.extend(
            workers
                .iter()
                .filter(|worker| worker.root != worker.session_id)
                .map(|worker| format!("{}: working", worker.name)),
        );
        let ours = listed("This room's workers:", ours).unwrap_or_else(|| "This room has no workers.".into());
        [Some(ours), listed("Other peers:", others).filter(|_| private)]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("\n")
    }
}
