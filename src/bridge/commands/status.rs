//! What `!status` and `!peers` say. Arguments, titles, paths and other rooms' work are only for a private room.

use std::collections::HashSet;
use std::sync::Arc;

use super::call::{Call, Done, say};
use crate::audience::Place;
use crate::bridge::conversation::audience;
use crate::bridge::error::Result;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::{progress, status as texts};
use crate::bridge::work::pieces::{self, RunningPiece};
use crate::dsh::handoff::Handoff;
use crate::dsh::peers::{PeerFacts, Peers};
use crate::dsh::turn::Turn;
use crate::ids::SessionId;
use crate::support::now;
use crate::text;

const MAX_LISTED: usize = 30;

fn elapsed(turn: &Turn) -> Option<String> {
    Some(texts::duration((now() - turn.started?).max(0) as u64 / 1000))
}

fn listed(heading: &str, mut lines: Vec<String>) -> Option<String> {
    let more = lines.len().checked_sub(MAX_LISTED).filter(|more| *more > 0).map(texts::more);
    lines.sort();
    lines.truncate(MAX_LISTED);
    lines.extend(more);
    (!lines.is_empty()).then(|| format!("{heading}\n{}", lines.join("\n")))
}

fn busy_turn(room: &ServedRoom, chat: &Chat) -> Option<Turn> {
    room.handoff(chat).filter(Handoff::is_busy).map(|handoff| handoff.turn(Clone::clone).unwrap_or_default())
}

/// The names of the workers and the other work that runs for a chat, each with its label if it has one.
async fn work(room: &ServedRoom, chat: &Chat) -> Vec<(String, Option<(SessionId, String)>)> {
    let workers = pieces::workers(&room.context, chat).into_iter().filter(|worker| worker.is_delegate());
    let mut all: Vec<_> = workers.map(|worker| (worker.name, None)).collect();
    for RunningPiece { name, label, piece } in pieces::running(&room.context, chat).await.unwrap_or_default() {
        if all.iter().all(|(other, _)| *other != name) {
            all.push((name, label.map(|label| (piece.session_id.into(), label))));
        }
    }
    all
}

pub async fn status(Call { rooms, room, chat, .. }: Call<'_>) -> Result<Done> {
    let waiting = room.open.journal().read(|tables| tables.waiting_by_chat()).await.unwrap_or_default();
    let (turn, Place { private, encrypted, takes_conversation }) = (busy_turn(room, chat), room.place(chat));
    let doing = match &turn {
        None if takes_conversation && room.handoff(chat).is_none() => texts::NO_CONVERSATION.to_owned(),
        None => texts::IDLE.to_owned(),
        Some(turn) if turn.awaits_person() => texts::WAITING.to_owned(),
        Some(turn) if private && turn.tool.is_some() => format!("{}.", progress::step(turn, true)),
        Some(Turn { tool: Some((tool, _)), .. }) => texts::running_tool(&text::line(tool, 100)),
        Some(_) => texts::THINKING.to_owned(),
    };
    let since = turn.as_ref().and_then(elapsed).map(|elapsed| texts::began(&elapsed));
    let queue = waiting.get(&chat.id).map(|count| texts::queue(*count));
    let mut lines = vec![[Some(doing), since, queue].into_iter().flatten().collect::<Vec<_>>().join(" ")];
    if !room.policy().gives_notices {
        return say(lines.concat());
    }
    let mut names = Vec::new();
    for (name, label) in work(room, chat).await {
        let label = match label.filter(|_| private) {
            Some((session_id, label)) if !audience::is_barred(room, chat, &session_id).await? => {
                format!(": {}", text::line(&label, 80))
            }
            _ => String::new(),
        };
        names.push(name + label.as_str());
    }
    lines.extend(listed(texts::WORK, names));
    if private {
        lines.extend(whereabouts(room, chat).await);
        let mut others = Vec::new();
        for other in rooms.context.chats.all().into_iter().filter(|other| other.id != chat.id) {
            if let Some(room) = rooms.room_of(&other) {
                others.extend(summary(&room, &other, waiting.get(&other.id).copied(), encrypted).await);
            }
        }
        lines.extend(listed(texts::ELSEWHERE, others));
    }
    say(lines.join("\n"))
}

async fn whereabouts(room: &ServedRoom, chat: &Chat) -> Vec<String> {
    let (context, control) = (&room.context, &room.context.host.control);
    let (id, all) = (room.workspace_id(chat).ok(), control.workspaces.call(()).await.unwrap_or_default());
    let workspace = all.iter().find(|workspace| Some(&workspace.id) == id.as_ref());
    let mut lines =
        Vec::from_iter(workspace.map(|it| texts::workspace(&text::line(&it.title, 80), &text::line(&it.path, 200))));
    if let Some(session_id) = chat.stored().session_id.map(|id| id.0)
        && let Ok(Some(facts)) = context.sessions.inspect.call(session_id.clone()).await
    {
        lines.push(texts::conversation(&text::line(facts.title.as_deref().unwrap_or(texts::UNTITLED), 80)));
        let model = control.models.call(session_id).await.ok().and_then(|models| models.current);
        lines.extend(model.map(|model| text::line(&texts::model(&model.provider, &model.model), 200)));
    }
    lines
}

/// One line, if anything runs or waits in this chat, for a room that is `encrypted` or not.
async fn summary(room: &ServedRoom, chat: &Chat, waiting: Option<usize>, encrypted: bool) -> Option<String> {
    let has_details = encrypted || !room.open.room.is_encrypted();
    let step = |turn: &Turn| if has_details { progress::step(turn, true) } else { texts::AT_WORK.to_owned() };
    let turn = busy_turn(room, chat).map(|turn| texts::step_for(&step(&turn), elapsed(&turn)));
    let work = work(room, chat).await.into_iter().map(|(name, _)| texts::is_working(has_details.then_some(&name)));
    let facts: Vec<String> = turn.into_iter().chain(work).chain(waiting.map(texts::waiting)).collect();
    (!facts.is_empty()).then(|| format!("{}: {}", texts::chat(&room.name(), chat.thread.is_some()), facts.join("; ")))
}

/// Whether a peer's title and folder may be shown here. Another machine tells us of its peers in an encrypted room.
async fn shows_details(room: &ServedRoom, chat: &Chat) -> impl Fn(&PeerFacts) -> bool + use<> {
    let (Place { private, encrypted, .. }, peers) = (room.place(chat), room.context.conversations.peers());
    let sessions = room.open.journal().read(|tables| tables.encrypted_conversations()).await.ok();
    let references =
        |(ids, peers): (Vec<SessionId>, Arc<dyn Peers>)| ids.iter().map(|id| peers.reference_of(id)).collect();
    let hidden: Option<HashSet<String>> = sessions.zip(peers).map(references);
    move |peer| {
        let is_plain = !peer.name.contains('@') && hidden.as_ref().is_some_and(|all| !all.contains(&peer.reference));
        private && (encrypted || is_plain)
    }
}

pub async fn peers(Call { room, chat, .. }: Call<'_>) -> Result<Done> {
    let (shows_details, context, chats) = (shows_details(room, chat).await, &room.context, room.chats());
    let written_to: Vec<_> = chats.iter().flat_map(|chat| pieces::peers(context, chat)).collect();
    let workers: Vec<_> = chats.iter().flat_map(|chat| pieces::workers(context, chat)).collect();
    let (mut ours, mut others) = (Vec::new(), Vec::new());
    for peer in context.conversations.peers().map(|peers| peers.list()).unwrap_or_default() {
        let is_ours = workers.iter().any(|worker| worker.is_delegate() && worker.name == peer.name)
            || written_to.iter().any(|(_, reference)| *reference == peer.reference);
        if is_ours { &mut ours } else { &mut others }.push(texts::peer(&peer, shows_details(&peer)));
    }
    let subagents = workers.iter().filter(|worker| worker.root != worker.session_id);
    ours.extend(subagents.map(|worker| texts::subagent(&worker.name)));
    let ours = listed(texts::WORKERS, ours).unwrap_or_else(|| texts::NO_WORKERS.into());
    let others = listed(texts::OTHER_PEERS, others).filter(|_| room.policy().private);
    say([Some(ours), others].into_iter().flatten().collect::<Vec<_>>().join("\n"))
}
