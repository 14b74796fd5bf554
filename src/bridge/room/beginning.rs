//! Finds where the reading of a new room begins.

use serde_json::value::RawValue;

use crate::bridge::open_room::OpenRoom;
use crate::journal::room::Start;
use crate::matrix::error::MatrixError;
use crate::matrix::sync::first_cursor::{self, BEGINNING, FirstCursor};

/// Pages back from a sync's position and its `newest` event.
pub async fn search(open: &OpenRoom, start: Start, until: &str, newest: Option<&RawValue>) -> FirstCursor {
    // A homeserver fetches what was written before we joined from the room's other servers. While those are out of
    // reach, its pages just end.
    let may_lack_some = {
        let state = open.room.state();
        state.federated && !state.has_visibility("joined") && !matches!(start, Start::At(_))
    };
    let start = match start {
        Start::Beginning if !may_lack_some => return FirstCursor { cursor: BEGINNING.into(), ..Default::default() },
        Start::Beginning => first_cursor::Start::Creation,
        Start::Invitation => first_cursor::Start::Invitation,
        Start::At(time) => first_cursor::Start::At(time),
    };
    let mut first = open.client().api.first_cursor(&open.room.id, start, until, newest).await;
    match first.ended_at.take().filter(|_| may_lack_some) {
        Some(cursor) => FirstCursor { cursor, is_cut_short: true, failure: Some(MatrixError::Server), ..first },
        None => first,
    }
}
