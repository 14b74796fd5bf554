//! `!peers`. Titles and folders are only for a private room.

use std::collections::HashSet;
use std::sync::Arc;

use super::call::{Call, Done, say};
use super::lists::listed;
use crate::audience::Place;
use crate::bridge::conversation::audience;
use crate::bridge::error::Result;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::catalogue::{Language, words};
use crate::bridge::work::pieces;
use crate::dsh::peers::{PeerFacts, Peers};
use crate::ids::SessionId;
use crate::text;

const MAX_LISTED: usize = 20;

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
    let peers = context.conversations.peers();
    let left = room.open.journal().read(|tables| tables.conversations_left()).await?;
    let left: HashSet<_> = left.iter().filter_map(|id| Some(peers.as_ref()?.reference_of(id))).collect();
    let mut all = peers.map(|peers| peers.list()).unwrap_or_default();
    all.sort_by_key(|peer| (!peer.awaits_person, !peer.running));
    let mut earlier = 0usize;
    for peer in all {
        let is_ours = workers.iter().any(|worker| worker.is_delegate() && worker.name == peer.name)
            || written_to.iter().any(|(_, reference)| *reference == peer.reference);
        if !is_ours && !peer.running && left.contains(&peer.reference) {
            earlier += 1;
            continue;
        }
        if is_ours { &mut ours } else { &mut others }.push(peer_line(language, &peer, shows_details(&peer)));
    }
    let private = room.policy().private;
    for subagent in workers.iter().filter(|worker| worker.root != worker.session_id) {
        let running = pieces::running_in(context, &subagent.root).await.unwrap_or_default();
        let label = running.into_iter().find(|it| it.id == subagent.session_id.0).and_then(|it| it.label);
        let is_shown = private && !audience::is_barred(room, chat, &subagent.asker.session_id).await?;
        let title = label.filter(|_| is_shown).map(|it| words!(language, "peer-title", title = text::line(&it, 80)));
        ours.push(words!(language, "peer-working", name = &subagent.name) + title.unwrap_or_default().as_str());
    }
    let ours = listed(language, "workers", ours, MAX_LISTED).unwrap_or_else(|| words!(language, "no-workers"));
    let others = listed(language, "other-peers", others, MAX_LISTED).filter(|_| private);
    let earlier = (private && earlier > 0).then(|| words!(language, "earlier-peers", count = earlier));
    say([Some(ours), others, earlier].into_iter().flatten().collect::<Vec<_>>().join("\n"))
}
