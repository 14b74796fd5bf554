//! Which of the workspace's conversations the main room is joined to. It creates none by itself.

use std::cmp::Reverse;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};

use crate::bridge::context::Context;
use crate::bridge::error::{Result, dsh};
use crate::bridge::policy::room::Policy;
use crate::bridge::served::chats::Chat;
use crate::bridge::status::codes::Detail;
use crate::dsh::host::SessionFacts;
use crate::ids::SessionId;
use crate::journal::database::Flush;

/// Logs that DSH reads at once.
const PARALLEL_READS: usize = 4;
const MAX_FORK_DEPTH: usize = 32;

/// Chooses at the start and for another workspace. After that it only notices a loss, and then takes the next
/// conversation that a person writes to: the runner-up might be a private one.
pub async fn keep_current(context: &Context, chat: &Arc<Chat>, settings: &Arc<Policy>) -> Result<()> {
    let workspace_id = chat.workspace_id(settings);
    let (forget, relisted) = {
        let mut hints = context.main.hints();
        (std::mem::take(&mut hints.forget), std::mem::take(&mut hints.relisted))
    };
    let (stored, chosen_in) = (chat.stored(), chat.memory().chosen_in.clone());
    if forget || workspace_id.is_none() || chosen_in != workspace_id {
        context.main.hints().unbound = true;
        let chosen = choose(context, chat, settings, workspace_id.as_deref(), forget).await;
        chat.memory().chosen_in = workspace_id.filter(|_| chosen.is_ok());
        if chosen.is_err() {
            chat.memory().settings = None;
            context.unbind(chat.memory().registered.take().map(|(session_id, _)| session_id));
        }
        chosen?;
        chat.fault.clear();
    } else if let Some((session_id, workspace_id)) = stored.session_id.zip(workspace_id.clone()) {
        if relisted
            && !stored.state.new
            && let Some(cause) = loss(context, &workspace_id, &session_id).await
        {
            lose(context, chat, cause).await?;
        }
    } else if let Some(workspace_id) = workspace_id {
        let prompted = context.main.hints().prompted.clone();
        if !prompted.is_empty() {
            let mut ids = listed(context, &workspace_id).await?;
            ids.retain(|id| prompted.contains(id));
            let chosen = most_recent(candidates(context, chat, ids).await?, None);
            context.main.hints().prompted.retain(|id| !prompted.contains(id));
            if chosen.is_some() {
                bind(context, chat, chosen).await?;
                chat.fault.clear();
            }
        }
    }
    chat.memory().settings = Some(settings.clone());
    let stored = chat.stored();
    context.main.hints().unbound = stored.session_id.is_none();
    if stored.session_id.is_some() {
        context.main.hints().prompted.clear();
    }
    if stored.state.new { Ok(()) } else { context.register_tools(chat).await }
}

pub async fn lose(context: &Context, chat: &Arc<Chat>, cause: Detail) -> Result<()> {
    context.main.hints().unbound = true;
    bind(context, chat, None).await?;
    chat.fault.set("the main room", &cause.into());
    Ok(())
}

async fn bind(context: &Context, chat: &Arc<Chat>, session_id: Option<SessionId>) -> Result<()> {
    let id = chat.id;
    context.change_chat(chat, Flush::Now, move |tables| tables.set_session(id, session_id.as_ref())).await
}

async fn choose(
    context: &Context,
    chat: &Arc<Chat>,
    settings: &Policy,
    workspace_id: Option<&str>,
    forget: bool,
) -> Result<()> {
    let workspace_id = workspace_id.ok_or(Detail::NoWorkspace)?;
    let (ids, stored) = (listed(context, workspace_id).await?, chat.stored());
    let unplaced = context.journal().await?.commit(Flush::Later, |tables| tables.take("last_bound")).await?;
    let last = stored.session_id.clone().or(unplaced);
    let keep = !forget && (settings.keep_conversation || stored.state.pinned);
    if keep
        && stored.state.new
        && stored.conversation.is_some_and(|made| made.workspace_id.as_deref() == Some(workspace_id))
    {
        return Ok(());
    }
    let mut chosen = None;
    if let Some(kept) = last.as_ref().filter(|last| keep && ids.contains(&last.0)) {
        chosen = inspect(context, kept.as_str()).await?.filter(SessionFacts::is_eligible).map(|_| kept.clone());
    }
    if chosen.is_none() {
        let mut all = candidates(context, chat, ids).await?;
        // After a crash a summary may lack the room's last prompt, which must not move the room.
        if let Some(last) = last.as_ref().filter(|last| most_recent(all.clone(), Some(last)).as_ref() != Some(last))
            && let Some(facts) = all.iter_mut().find(|facts| facts.session_id == last.0)
        {
            *facts = context
                .sessions
                .inspect
                .call(last.to_string())
                .await
                .map_err(dsh(Detail::SessionInspectionFailed))?
                .unwrap_or_default();
        }
        chosen = most_recent(all, last.as_ref());
    }
    if chosen == stored.session_id && !forget { Ok(()) } else { bind(context, chat, chosen).await }
}

pub async fn listed(context: &Context, workspace_id: &str) -> Result<Vec<String>> {
    let ids = context.host.list_sessions.call(workspace_id.to_owned()).await;
    Ok(ids.map_err(dsh(Detail::SessionInspectionFailed))?.ok_or(Detail::WorkspaceNotFound)?)
}

async fn inspect(context: &Context, session_id: &str) -> Result<Option<SessionFacts>> {
    context.sessions.summarize.call(session_id.into()).await.map_err(dsh(Detail::SessionInspectionFailed))
}

/// One unreadable log fails it: that might be the newest, and the runner-up might be private.
pub async fn inspect_all(context: &Context, ids: Vec<String>) -> Result<Vec<SessionFacts>> {
    let reads = stream::iter(ids).map(|id| async move { inspect(context, &id).await }).buffer_unordered(PARALLEL_READS);
    let facts: Vec<Option<SessionFacts>> = reads.try_collect().await?;
    Ok(facts.into_iter().flatten().collect())
}

/// Leaves out what ever belonged to another chat, and its forks, which hold that chat's messages too.
async fn candidates(context: &Context, chat: &Chat, ids: Vec<String>) -> Result<Vec<SessionFacts>> {
    let (journal, own) = (context.journal().await?, chat.id);
    let free = |ids: Vec<String>| {
        journal.read(move |tables| {
            let free = |id: String| {
                tables.owner_of(&id).map(|owner| owner.is_none_or(|owner| owner == own).then_some(id)).transpose()
            };
            ids.into_iter().filter_map(free).collect::<std::result::Result<Vec<_>, _>>()
        })
    };
    let mut candidates = Vec::new();
    for facts in inspect_all(context, free(ids).await?).await? {
        let ancestors = ancestors(context, &facts).await?;
        if ancestors.is_empty() || ancestors.len() == free(ancestors).await?.len() {
            candidates.push(facts);
        }
    }
    Ok(candidates)
}

/// The conversations that one was forked from.
pub async fn ancestors(context: &Context, facts: &SessionFacts) -> Result<Vec<String>> {
    let mut ancestors = Vec::from_iter(facts.parent.clone());
    while ancestors.len() < MAX_FORK_DEPTH
        && let Some(last) = ancestors.last()
        && let Some(parent) = inspect(context, last).await?.and_then(|facts| facts.parent)
    {
        ancestors.push(parent);
    }
    Ok(ancestors)
}

/// Why the bound conversation can no longer be the room's, if that is so. A failed read proves nothing.
async fn loss(context: &Context, workspace_id: &str, session_id: &SessionId) -> Option<Detail> {
    let listed = context.host.list_sessions.call(workspace_id.to_owned()).await.ok()?;
    match inspect(context, session_id.as_str()).await.ok()? {
        Some(facts) if facts.archived => Some(Detail::ConversationArchived),
        Some(_) if listed.is_some_and(|ids| ids.contains(&session_id.0)) => None,
        _ => Some(Detail::ConversationDeleted),
    }
}

/// A fork has its parent's last prompt, so a tie goes to the one that was bound, and then to one that is no fork.
fn most_recent(conversations: impl IntoIterator<Item = SessionFacts>, last: Option<&SessionId>) -> Option<SessionId> {
    let rank = |facts: SessionFacts| {
        let id = SessionId::from(facts.session_id);
        Some(((Reverse(facts.last_prompt_at? as i64), Some(&id) != last, facts.parent.is_some()), id))
    };
    conversations.into_iter().filter(SessionFacts::is_eligible).filter_map(rank).min().map(|(_, id)| id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_eligible_prompt_wins_and_a_tie_goes_to_the_smaller_id() {
        let prompted = |id: &str, at| SessionFacts {
            session_id: id.into(),
            started: true,
            last_prompt_at: Some(at),
            ..SessionFacts::default()
        };
        let ineligible = [
            SessionFacts { archived: true, ..prompted("archived", 9.0) },
            SessionFacts { subagent: true, ..prompted("subagent", 9.0) },
            SessionFacts { started: false, ..prompted("blank", 9.0) },
            SessionFacts { last_prompt_at: None, ..prompted("unprompted", 9.0) },
        ];
        assert_eq!(most_recent(ineligible.clone(), None), None);
        let all = ineligible.into_iter().chain([prompted("a", 1.0), prompted("c", 2.0), prompted("b", 2.0)]);
        assert_eq!(most_recent(all.clone(), None), Some("b".into()));
        assert_eq!(most_recent(all.clone(), Some(&"c".into())), Some("c".into()));
        let fork = SessionFacts { parent: Some("b".into()), ..prompted("0", 2.0) };
        assert_eq!(most_recent(all.chain([fork]), None), Some("b".into()));
    }
}
