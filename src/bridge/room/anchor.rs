//! Finds where a gap begins by the events that we have read, since a stored position cannot be trusted: a restored
//! homeserver gives old positions to new events, and Dendrite pages from a sync's position one event off.

use std::collections::VecDeque;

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
/// What the search has fetched is kept up to this size. The newer part of a larger gap is fetched again.
const MAX_KEPT_BYTES: usize = 8 << 20;

/// Events, oldest first, and the position from which the rest of the gap follows, if there is more.
pub type Page = (Vec<Box<RawValue>>, Option<String>);

/// Pages back from `until` to an event that was read, and gives the gap's first pages, oldest first. There are none if
/// no such event is found, and then the stored position must do.
pub async fn find(open: &OpenRoom, until: &str, newest: Option<OwnedEventId>) -> Result<VecDeque<Page>> {
    let (api, key) = (&open.client().api, open.key);
    if !open.journal().read(move |tables| tables.has_seen_any(key)).await? {
        return Ok(VecDeque::new());
    }
    let (mut from, mut kept) = (until.to_owned(), VecDeque::new());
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
            kept.push_front((page.chunk, (number > 0).then_some(from)));
            return Ok(kept);
        }
        let Some(end) = page.end.filter(|end| *end != from) else { break };
        // The newest page may lack the newest event, so a gap of several pages always ends with paging forward.
        if number > 0 {
            page.chunk.reverse();
            kept.push_front((page.chunk, Some(from)));
            while bytes(&kept) > MAX_KEPT_BYTES {
                kept.pop_back();
            }
        }
        from = end;
        open.give_way(began).await;
    }
    Ok(VecDeque::new())
}

fn bytes(pages: &VecDeque<Page>) -> usize {
    pages.iter().flat_map(|(events, _)| events).map(|event| event.get().len()).sum()
}
