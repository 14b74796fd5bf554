//! Which conversation the room is joined to.

use futures_util::{StreamExt, TryStreamExt, stream};

use super::host::BridgeHost;
use super::status::Detail;
use crate::host::{HostError, SessionFacts, SessionHost};

/// Logs that DSH reads at once.
const PARALLEL_READS: usize = 4;

/// The workspace's most recently human-active conversation, if it has an eligible one.
pub async fn select(host: &BridgeHost, sessions: &SessionHost, workspace_id: &str) -> Result<Option<String>, Detail> {
    let failed = |error: HostError| {
        tracing::warn!("cannot read the workspace's conversations: {error}");
        Detail::SessionInspectionFailed
    };
    let ids =
        host.list_sessions.call(workspace_id.to_owned()).await.map_err(failed)?.ok_or(Detail::WorkspaceNotFound)?;
    // One unreadable log fails the choice: it might be the newest, and the runner-up might be private.
    let reads = stream::iter(ids).map(|id| sessions.inspect.call(id)).buffer_unordered(PARALLEL_READS);
    let facts: Vec<Option<SessionFacts>> = reads.try_collect().await.map_err(failed)?;
    Ok(most_recent(facts.into_iter().flatten()))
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
