//! Puts each conversation's ledger in the journal when it has changed.

use std::collections::HashSet;
use std::sync::Arc;

use crate::bridge::context::Context;
use crate::bridge::error::Result;
use crate::bridge::served::chats::Chat;
use crate::dsh::work::Ledger;
use crate::ids::SessionId;
use crate::journal::tables::Tables;
use crate::rights::Work;

pub async fn store_changes(context: &Context) -> Result<()> {
    for session_id in context.conversations.with_ledger(|ledger| ledger.changed) {
        let take = |ledger: &mut Ledger| Ledger { changed: std::mem::take(&mut ledger.changed), ..ledger.clone() };
        let Ledger { mut pieces, guest, .. } = context.conversations.ledger(session_id.as_str(), take);
        let concerns_room = pieces.iter().any(|work| work.asker.is_some()) || guest.is_some();
        if !concerns_room && context.chats.of_session(session_id.as_str()).is_none() {
            continue;
        }
        let (id, run) = (session_id.clone(), context.conversations.run.clone());
        let change = move |tables: Tables<'_>| {
            // The room may have been told since that a restart has ended these.
            let stored = tables.work(id.as_str())?;
            for work in pieces.iter_mut().filter(|work| work.run.as_deref().is_some_and(|began| *began != *run)) {
                let over = Work { run: None, ..work.clone() };
                work.run.take_if(|_| stored.contains(&over));
            }
            guest.iter().try_for_each(|guest| tables.note_guest(&id, guest))?;
            tables.store_work(&id, &pieces)
        };
        let store = async { Result::Ok(context.journal().await?.write(change).await?) };
        let mark_unstored = |_: &_| context.conversations.ledger(session_id.as_str(), |ledger| ledger.changed = true);
        for chat in store.await.inspect_err(mark_unstored)?.into_iter().filter_map(|id| context.chats.get(id)) {
            chat.memory().stored.watched.push(session_id.clone());
        }
    }
    Ok(())
}

/// The chats that have asked this conversation for work.
pub fn askers_of(context: &Context, session_id: &SessionId) -> Vec<Arc<Chat>> {
    let pieces = context.conversations.ledger(session_id.as_str(), |ledger| ledger.pieces.clone());
    let askers = pieces.into_iter().filter_map(|work| work.asker).filter(|asker| asker.session_id == *session_id);
    askers.map(|asker| asker.chat).collect::<HashSet<_>>().into_iter().filter_map(|id| context.chats.get(id)).collect()
}
