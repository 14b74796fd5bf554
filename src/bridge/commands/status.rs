//! What `!status` and `!peers` say. Arguments, titles, paths and other rooms' work are only for a private room.

use std::collections::HashSet;
use std::sync::Arc;

use super::call::{Call, Done, say};
use super::conversations::title;
use crate::audience::Place;
use crate::bridge::conversation::audience;
use crate::bridge::error::Result;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::catalogue::{Language, words};
use crate::bridge::texts::steps;
use crate::bridge::work::pieces::{self, RunningPiece};
use crate::dsh::handoff::Handoff;
use crate::dsh::peers::{PeerFacts, Peers};
use crate::dsh::turn::Turn;
use crate::ids::SessionId;
use crate::support::now;
use crate::text;

const MAX_LISTED: usize = 30;

fn elapsed(language: Language, turn: &Turn) -> Option<String> {
    Some(match (now() - turn.started?).max(0) as u64 / 1000 {
        seconds @ ..120 => words!(language, "status-seconds", count = seconds),
        seconds => language.duration(seconds / 60 * 60, 2),
    })
}

fn listed(language: Language, heading: &str, mut lines: Vec<String>) -> Option<String> {
    let more = lines.len().checked_sub(MAX_LISTED).filter(|more| *more > 0);
    let more = more.map(|count| words!(language, "and-more", count = count));
    lines.sort();
    lines.truncate(MAX_LISTED);
    lines.extend(more);
    (!lines.is_empty()).then(|| format!("{}\n{}", words!(language, heading), lines.join("\n")))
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

pub async fn status(Call { rooms, room, chat, language, .. }: Call<'_>) -> Result<Done> {
    let waiting = room.open.journal().read(|tables| tables.waiting_by_chat()).await.unwrap_or_default();
    let (turn, Place { private, encrypted, takes_conversation }) = (busy_turn(room, chat), room.place(chat));
    let doing = match &turn {
        None if takes_conversation && room.handoff(chat).is_none() => words!(language, "status-no-conversation"),
        None => words!(language, "status-idle"),
        Some(turn) if turn.awaits_person() => words!(language, "status-waiting"),
        Some(turn) if private && turn.tool.is_some() => {
            words!(language, "status-step", step = steps::step(language, turn, true))
        }
        Some(Turn { tool: Some((tool, _)), .. }) => words!(language, "status-tool", tool = text::line(tool, 100)),
        Some(_) => words!(language, "status-thinking"),
    };
    let since = turn
        .as_ref()
        .and_then(|turn| elapsed(language, turn))
        .map(|time| words!(language, "status-began", time = time));
    let queue = waiting.get(&chat.id).map(|count| words!(language, "status-queue", count = *count));
    let mut lines = vec![language.sentences([Some(doing), since, queue])];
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
    lines.extend(listed(language, "status-work", names));
    if private {
        lines.extend(whereabouts(room, chat).await);
        let mut others = Vec::new();
        for other in rooms.context.chats.all().into_iter().filter(|other| other.id != chat.id) {
            if let Some(room) = rooms.room_of(&other) {
                others.extend(summary(language, &room, &other, waiting.get(&other.id).copied(), encrypted).await);
            }
        }
        lines.extend(listed(language, "status-elsewhere", others));
    }
    say(lines.join("\n"))
}

async fn whereabouts(room: &ServedRoom, chat: &Chat) -> Vec<String> {
    let (context, control, language) = (&room.context, &room.context.host.control, room.language());
    let (id, all) = (room.workspace_id(chat).ok(), control.workspaces.call(()).await.unwrap_or_default());
    let workspace = all.iter().find(|workspace| Some(&workspace.id) == id.as_ref());
    let mut lines = Vec::from_iter(workspace.map(|it| {
        words!(language, "status-workspace", title = text::line(&it.title, 80), path = text::line(&it.path, 200))
    }));
    if let Some(session_id) = chat.stored().session_id.map(|id| id.0)
        && let Ok(Some(facts)) = context.sessions.inspect.call(session_id.clone()).await
    {
        lines.push(words!(language, "status-conversation", title = title(language, &facts)));
        let model = control.models.call(session_id).await.ok().and_then(|models| models.current);
        let model = model.map(|it| text::line(&format!("{}/{}", it.provider, it.model), 200));
        lines.extend(model.map(|model| words!(language, "status-model", model = model)));
    }
    lines
}

/// One line, if anything runs or waits in this chat, for a room that is `encrypted` or not.
async fn summary(
    language: Language,
    room: &ServedRoom,
    chat: &Chat,
    waiting: Option<usize>,
    encrypted: bool,
) -> Option<String> {
    let has_details = encrypted || !room.open.room.is_encrypted();
    let turn = busy_turn(room, chat).map(|turn| {
        let step = if has_details { steps::step(language, &turn, true) } else { words!(language, "at-work") };
        let time = elapsed(language, &turn).unwrap_or_else(|| words!(language, "a-while"));
        words!(language, "step-for", step = step, time = time)
    });
    let work = work(room, chat).await.into_iter().map(|(name, _)| {
        words!(language, "is-working", name = if has_details { name } else { words!(language, "a-helper") })
    });
    let waiting = waiting.map(|count| words!(language, "count-waiting", count = count));
    let facts: Vec<String> = turn.into_iter().chain(work).chain(waiting).collect();
    let name = if chat.thread.is_some() { words!(language, "a-thread", room = room.name()) } else { room.name() };
    (!facts.is_empty()).then(|| format!("{name}: {}", facts.join("; ")))
}

fn peer_line(language: Language, peer: &PeerFacts, with_details: bool) -> String {
    let state = match peer {
        PeerFacts { awaits_person: true, .. } => "peer-waiting",
        PeerFacts { running: true, .. } => "peer-working",
        _ => "peer-idle",
    };
    let details = [
        Some(words!(language, "peer-folder", folder = text::line(&peer.cwd, 200))),
        peer.title.as_ref().map(|title| words!(language, "peer-title", title = title)),
        peer.room.as_ref().map(|room| words!(language, "peer-room", room = room)),
    ];
    let details = details.into_iter().flatten().filter(|_| with_details);
    [words!(language, state, name = &peer.name)].into_iter().chain(details).collect()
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

pub async fn peers(Call { room, chat, language, .. }: Call<'_>) -> Result<Done> {
    let (shows_details, context, chats) = (shows_details(room, chat).await, &room.context, room.chats());
    let written_to: Vec<_> = chats.iter().flat_map(|chat| pieces::peers(context, chat)).collect();
    let workers: Vec<_> = chats.iter().flat_map(|chat| pieces::workers(context, chat)).collect();
    let (mut ours, mut others) = (Vec::new(), Vec::new());
    for peer in context.conversations.peers().map(|peers| peers.list()).unwrap_or_default() {
        let is_ours = workers.iter().any(|worker| worker.is_delegate() && worker.name == peer.name)
            || written_to.iter().any(|(_, reference)| *reference == peer.reference);
        if is_ours { &mut ours } else { &mut others }.push(peer_line(language, &peer, shows_details(&peer)));
    }
    let subagents = workers.iter().filter(|worker| worker.root != worker.session_id);
    ours.extend(subagents.map(|worker| words!(language, "peer-working", name = &worker.name)));
    let ours = listed(language, "workers", ours).unwrap_or_else(|| words!(language, "no-workers"));
    let others = listed(language, "other-peers", others).filter(|_| room.policy().private);
    say([Some(ours), others].into_iter().flatten().collect::<Vec<_>>().join("\n"))
}
