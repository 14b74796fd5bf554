//! Stops all that runs for a chat.

use super::pieces::{self, RunningPiece};
use crate::bridge::context::Context;
use crate::bridge::served::chats::Chat;
use crate::dsh::peers::StopRequest;
use crate::support::now;

#[derive(Default)]
pub struct Tally {
    pub pieces: usize,
    pub turns: usize,
    pub failed: bool,
}

/// Asks the peers that a chat has written to, and that `wanted` picks by name, to stop what they do for it.
pub fn ask_peers_to_stop(context: &Context, chat: &Chat, wanted: impl Fn(&str) -> bool) -> usize {
    let written_to = pieces::peers(context, chat);
    let Some(peers) = context.conversations.peers().filter(|_| !written_to.is_empty()) else { return 0 };
    let listed = peers.list();
    let asked = written_to.into_iter().filter_map(|(session_id, reference)| {
        let peer = listed.iter().find(|peer| peer.reference == reference && wanted(&peer.name))?;
        peers.ask_to_stop(&peer.name, StopRequest { session_id, time: now() }).then_some(())
    });
    asked.count()
}

pub async fn stop_work(context: &Context, chat: &Chat, tally: &mut Tally) {
    chat.conversations().iter().for_each(|session_id| context.conversations.revoke(session_id));
    // Listed first, or what obeys at once would go uncounted.
    let (workers, running) = (pieces::workers(context, chat), pieces::running(context, chat).await);
    ask_peers_to_stop(context, chat, |_| true);
    tally.failed |= running.is_err();
    // A goal comes before its turn, or it would begin another round.
    for RunningPiece { name, piece, .. } in running.unwrap_or_default() {
        if workers.iter().all(|worker| worker.name != name) {
            let stopped = pieces::stop(context, piece).await;
            (tally.pieces, tally.failed) = (tally.pieces + usize::from(stopped), tally.failed || !stopped);
        }
    }
    for worker in workers {
        tally.turns += usize::from(context.host.stop_turn.call(worker.session_id.to_string()).await.is_ok());
    }
}
