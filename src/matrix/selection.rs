//! Which conversation the room is joined to.

use futures_util::{StreamExt, TryStreamExt, stream};

use super::host::BridgeHost;
use super::journal::Journal;
use super::status::Detail;
use crate::dsh::host::{HostError, SessionFacts, SessionHost};

/// Logs that DSH reads at once.
const PARALLEL_READS: usize = 4;
const LAST_BOUND: &str = "last_bound";

/// The workspace's most recently human-active conversation, if it has an eligible one. With `keep`, the one that
/// was bound last time comes first.
pub async fn select(
    host: &BridgeHost,
    sessions: &SessionHost,
    journal: &Journal,
    workspace_id: &str,
    keep: bool,
) -> Result<Option<String>, Detail> {
    let failed = |error: HostError| {
        tracing::warn!("cannot read the workspace's conversations: {error}");
        Detail::SessionInspectionFailed
    };
    let ids =
        host.list_sessions.call(workspace_id.to_owned()).await.map_err(failed)?.ok_or(Detail::WorkspaceNotFound)?;
    let last = journal.read(|tables| tables.get::<String>(LAST_BOUND))?;
    if let Some(kept) = last.clone().filter(|last| keep && ids.contains(last)) {
        let facts = sessions.inspect.call(kept.clone()).await.map_err(failed)?;
        if facts.is_some_and(|facts| facts.is_eligible()) {
            return Ok(Some(kept));
        }
    }
    // One unreadable log fails the choice: it might be the newest, and the runner-up might be private.
    let reads = stream::iter(ids).map(|id| sessions.inspect.call(id)).buffer_unordered(PARALLEL_READS);
    let facts: Vec<Option<SessionFacts>> = reads.try_collect().await.map_err(failed)?;
    let chosen = most_recent(facts.into_iter().flatten());
    if let Some(chosen) = chosen.as_ref().filter(|_| chosen != last) {
        journal.write(|tables| tables.set(LAST_BOUND, chosen))?;
    }
    Ok(chosen)
}

/// Why the bound conversation can no longer be the room's, if that is so. A failed read proves nothing.
pub async fn loss(host: &BridgeHost, sessions: &SessionHost, workspace_id: &str, session_id: &str) -> Option<Detail> {
    let listed = host
        .list_sessions
        .call(workspace_id.to_owned())
        .await
        .ok()?
        .is_some_and(|ids| ids.iter().any(|id| id == session_id));
    match sessions.inspect.call(session_id.to_owned()).await.ok()? {
        Some(facts) if facts.archived => Some(Detail::ConversationArchived),
        Some(_) if listed => None,
        _ => Some(Detail::ConversationDeleted),
    }
}

pub fn forget(journal: &Journal) -> Result<(), Detail> {
    Ok(journal.write(|tables| tables.unset(LAST_BOUND))?)
}

fn most_recent(conversations: impl Iterator<Item = SessionFacts>) -> Option<String> {
    conversations
        .filter(SessionFacts::is_eligible)
        .filter_map(|facts| Some((std::cmp::Reverse(facts.last_prompt_at? as i64), facts.session_id)))
        .min()
        .map(|(_, session_id)| session_id)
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
        assert_eq!(most_recent(ineligible.clone().into_iter()), None);
        let all = ineligible.into_iter().chain([prompted("a", 1.0), prompted("c", 2.0), prompted("b", 2.0)]);
        assert_eq!(most_recent(all).as_deref(), Some("b"));
    }
}
