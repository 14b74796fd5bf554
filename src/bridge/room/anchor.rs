//! Finds where a gap begins by the events that we have read, since a stored position cannot be trusted: a restored
//! homeserver gives old positions to new events, and Dendrite pages from a sync's position one event off.

use ruma::OwnedEventId;
use serde_json::value::RawValue;

use super::open::OpenRoom;
use crate::bridge::error::Result;
use crate::matrix::api::Direction;
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::id_of;

/// Most gaps are short, and a short page is much cheaper.
const FIRST_PAGE_SIZE: usize = 50;
const PAGE_SIZE: usize = 500;
const MAX_PAGES: usize = 200;

/// The gap's first events, oldest first, and the position from which the rest is paged forward, if there is more.
pub type Opening = (Vec<Box<RawValue>>, Option<String>);

/// Pages back from `until` to an event that was read. `None` if there is none, and the stored position must do.
pub async fn find(open: &OpenRoom, until: &str, newest: Option<OwnedEventId>) -> Result<Option<Opening>> {
    let (api, key) = (&open.client().api, open.key);
    if !open.journal().read(move |tables| tables.has_seen_any(key)).await? {
        return Ok(None);
    }
    let mut from = until.to_owned();
    for number in 0..MAX_PAGES {
        let began = tokio::time::Instant::now();
        let size = if number == 0 { FIRST_PAGE_SIZE } else { PAGE_SIZE };
        let mut page = match api.page(&open.room.id, Direction::Backward, (Some(&from), None), size).await {
            Err(MatrixError::Refused { status: 400 | 403, .. }) => break,
            page => page?,
        };
        let ids: Vec<_> = page.chunk.iter().map(|raw| id_of(raw)).collect();
        let left_out = newest.clone().filter(|newest| number == 0 && !ids.iter().flatten().any(|id| id == newest));
        let first_seen = open.journal().read(move |tables| {
            let seen =
                |id: &Option<OwnedEventId>| id.as_ref().map_or(Ok(false), |id| tables.has_seen(key, id.as_str()));
            ids.iter().enumerate().find_map(|(at, id)| seen(id).map(|seen| seen.then_some(at)).transpose()).transpose()
        });
        if let Some(at) = first_seen.await? {
            page.chunk.truncate(at);
            page.chunk.reverse();
            if let Some(newest) = left_out {
                page.chunk.extend(api.event(&open.room.id, &newest).await?);
            }
            return Ok(Some((page.chunk, (number > 0).then_some(from))));
        }
        let Some(end) = page.end.filter(|end| *end != from) else { break };
        from = end;
        open.give_way(began).await;
    }
    Ok(None)
}
