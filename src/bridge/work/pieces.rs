//! What runs for a chat now. The journal says whom a piece of work is for, and DSH whether it still runs.

use crate::bridge::context::Context;
use crate::bridge::error::{Result, dsh};
use crate::bridge::served::chats::Chat;
use crate::bridge::status::codes::Detail;
use crate::dsh::control::{Piece, Running};
use crate::dsh::workers::{Worker, short_name};
use crate::ids::SessionId;
use crate::rights::{Asker, Kind, Work};
use crate::support::Millis;

/// A job, subagent, goal or schedule.
pub struct RunningPiece {
    /// What `!status` shows and `!stop` takes.
    pub name: String,
    /// The model's words for it, which only a private room may see.
    pub label: Option<String>,
    pub piece: Piece,
    /// A goal's round and its last, and a schedule's next time.
    pub rounds: Option<(u32, u32)>,
    pub next_time: Option<Millis>,
}

fn is_for(chat: &Chat, work: &Work) -> bool {
    work.asker.as_ref().is_some_and(|asker| chat.is_asked_by(asker))
}

/// The conversations that have worked for the chat: its own, its earlier ones and its workers.
fn conversations(context: &Context, chat: &Chat) -> Vec<SessionId> {
    let mut all = context.conversations.with_ledger(|ledger| {
        ledger.pieces.iter().any(|work| work.asker.as_ref().is_some_and(|asker| asker.chat == chat.id))
    });
    // Just after a reload, their ledgers may not have been read yet.
    all.extend(chat.conversations());
    all.sort_by(|one, other| one.0.cmp(&other.0));
    all.dedup();
    all
}

/// The chat's work in one conversation that is not known to be over.
pub fn open_in(context: &Context, chat: &Chat, session_id: &SessionId) -> Vec<Work> {
    let mut pieces = context.conversations.ledger(session_id.as_str(), |ledger| ledger.pieces.clone());
    pieces.retain(|work| work.run.is_some() && is_for(chat, work));
    pieces
}

pub async fn running_in(context: &Context, session_id: &SessionId) -> Result<Vec<Running>> {
    context.host.control.running_work.call(session_id.to_string()).await.map_err(dsh(Detail::SessionInspectionFailed))
}

pub async fn running(context: &Context, chat: &Chat) -> Result<Vec<RunningPiece>> {
    let mut found = Vec::new();
    for session_id in conversations(context, chat) {
        let open = open_in(context, chat, &session_id);
        for Running { id, label, round, rounds, next_time, .. } in
            if open.is_empty() { Vec::new() } else { running_in(context, &session_id).await? }
        {
            found.extend(open.iter().find(|work| work.name == id).map(|work| RunningPiece {
                name: short_name(work.kind, &id),
                label,
                rounds: round.zip(rounds),
                next_time: next_time.map(|time| time as Millis),
                piece: Piece { session_id: session_id.to_string(), kind: work.kind.name().into(), id },
            }));
        }
    }
    Ok(found)
}

/// The chat's goals that are not known to be over, of the askers that `wanted` picks.
pub fn goals(context: &Context, chat: &Chat, wanted: impl Fn(&Asker) -> bool) -> Vec<Piece> {
    let mut goals = Vec::new();
    for session_id in conversations(context, chat).into_iter().filter(|id| context.conversations.is_live(id)) {
        let open = open_in(context, chat, &session_id).into_iter();
        let open = open.filter(|work| work.kind == Kind::Goal && work.asker.as_ref().is_some_and(&wanted));
        goals.extend(open.map(|it| Piece {
            session_id: session_id.to_string(),
            kind: it.kind.name().into(),
            id: it.name,
        }));
    }
    goals
}

/// Tells whether DSH has stopped it. It is then over, and a restart has nothing to say of it.
pub async fn stop(context: &Context, piece: Piece) -> bool {
    let (session_id, name) = (piece.session_id.clone(), piece.id.clone());
    let is_stopped = context.host.control.stop_work.call(piece).await.is_ok();
    if is_stopped {
        context.conversations.ledger(&session_id, |ledger| ledger.close(|work| work.name == name));
        context.note_work(&session_id);
    }
    is_stopped
}

/// The turns that run in this DSH for the chat, its own included.
pub fn workers(context: &Context, chat: &Chat) -> Vec<Worker> {
    let mut workers = context.conversations.workers();
    workers.retain(|worker| chat.is_asked_by(&worker.asker));
    workers
}

/// The refs of the peers that have been written to for the chat, each with the conversation that wrote.
pub fn peers(context: &Context, chat: &Chat) -> Vec<(SessionId, String)> {
    let mut peers = Vec::new();
    for session_id in chat.conversations() {
        let pieces = context.conversations.ledger(session_id.as_str(), |ledger| ledger.pieces.clone());
        let mail =
            pieces.into_iter().filter(|work| matches!(work.kind, Kind::Mail | Kind::Other) && is_for(chat, work));
        peers.extend(mail.map(|work| (session_id.clone(), work.name)));
    }
    peers
}
