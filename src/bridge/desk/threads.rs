//! Gives a conversation from the desk a thread, and has that thread owe the owner a turn's outcome.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::bridge::chat::runner;
use crate::bridge::error::{Result, dsh};
use crate::bridge::outbox::queue::PATIENCE;
use crate::bridge::outbox::retry::Sent;
use crate::bridge::served::away::{self, Away, DeskTurn};
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::{ServedRoom, Signal};
use crate::bridge::served::rooms::Rooms;
use crate::bridge::status::codes::Detail;
use crate::bridge::texts::catalogue::words;
use crate::bridge::work::takeover;
use crate::dsh::host::SessionFacts;
use crate::ids::SessionId;
use crate::journal::chat::Named;
use crate::journal::database::Flush;
use crate::journal::tables::Tables;
use crate::rights::Asker;
use crate::support::now;
use crate::text;

const MAX_NAME: usize = 28;

/// The conversation's thread, unless that has gone on to another.
pub fn of(room: &ServedRoom, session_id: &SessionId) -> Option<Arc<Chat>> {
    room.chats().into_iter().find(|chat| {
        chat.desk().as_ref() == Some(session_id) && chat.memory().stored.session_id.iter().all(|it| it == session_id)
    })
}

async fn open(room: &ServedRoom, facts: &SessionFacts) -> Result<Option<Arc<Chat>>> {
    let (context, language) = (&room.context, room.language());
    let name = text::line(&facts.title.clone().unwrap_or_else(|| words!(language, "untitled")), MAX_NAME);
    let workspace = context.host.control.workspace_of.call(facts.session_id.clone()).await;
    let workspace_id = workspace.map_err(dsh(Detail::SessionInspectionFailed))?;
    let folder = text::line(facts.cwd.as_deref().unwrap_or_default(), 200);
    let root = room.own_chat.notice(&words!(language, "from-desk", name = &name, folder = folder), None, None);
    let Ok(Sent::Done { event_id }) = room.outbox.send(root, PATIENCE, &CancellationToken::new()).await else {
        return Err(Detail::ServerUnreachable.into());
    };
    let Some(chat) = room.open_chat(Some(event_id)).await? else { return Ok(None) };
    let (id, named) =
        (chat.id, Some(Named { name, workspace_id, desk: Some(facts.session_id.as_str().into()), task: None }));
    context.change_chat(&chat, Flush::Now, move |tables| tables.change_chat(id, |state| state.named = named)).await?;
    Ok(Some(chat))
}

pub async fn bring(rooms: &Arc<Rooms>, room: &Arc<ServedRoom>, owner: &Asker, turn: &DeskTurn) -> Result<()> {
    let (context, session_id) = (&room.context, turn.session_id.clone());
    let forget = |away: &mut Away| away.turns.retain(|other| other.message_id != turn.message_id);
    let (known, asked) = (of(room, &session_id), session_id.clone());
    let holder = room.open.journal().read(move |tables| tables.holder_of(&asked)).await?;
    let facts = context.sessions.summarize.call(session_id.to_string()).await;
    let facts = facts.map_err(dsh(Detail::SessionInspectionFailed))?.filter(SessionFacts::is_eligible);
    let chat = match facts.filter(|_| holder.is_none() || holder == known.as_ref().map(|chat| chat.id)) {
        Some(facts) if known.is_none() => open(room, &facts).await?,
        facts => facts.and(known),
    };
    // All of this may have changed while we waited.
    let away = context.away.get().filter(|away| away.asker == *owner && room.refuses_desk().is_none());
    let away = away.filter(|away| away.turns.iter().any(|other| other.message_id == turn.message_id));
    let Some(mut away) = away else { return Ok(()) };
    context.away.change(forget);
    let Some((chat, root)) = chat.and_then(|chat| Some((chat.clone(), chat.thread.clone()?))) else { return Ok(()) };
    forget(&mut away);
    let (id, place, workspace_id) = (chat.id, room.place(&chat), room.workspace_id(&chat).unwrap_or_default());
    let asker =
        Asker { chat: id, session_id, event_id: root.clone(), thread: Some(root), time: now(), ..owner.clone() };
    let due = takeover::due(&asker, &turn.message_id, turn.goal.clone());
    let owed = due.clone();
    let take = move |tables: Tables<'_>| {
        if !tables.has_session(id, &owed.session_id)? {
            tables.set_session(id, Some(&owed.session_id))?;
        }
        tables.own(id, &owed.session_id, &workspace_id, place)?;
        // After a reload it may be owed already, and partly posted.
        if tables.posted(id, &owed.message_id)?.is_none() {
            tables.owe_reply(id, &owed)?;
        }
        tables.set(away::KEY, &away)
    };
    let put_back = |_: &_| context.away.change(|away| away.turns.insert(0, turn.clone()));
    context.change_chat(&chat, Flush::Now, take).await.inspect_err(put_back)?;
    takeover::take_turn(context, &due).await;
    runner::signal(rooms, room, &chat, Signal::Owed(due));
    Ok(())
}
