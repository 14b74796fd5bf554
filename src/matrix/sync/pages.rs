//! Pages through a room in one direction. Servers differ in which end of a range they include, so a reader of these
//! pages must go by the events in them.

use ruma::RoomId;
use serde_json::value::RawValue;

use crate::matrix::api::{Api, Direction};
use crate::matrix::error::MatrixError;

/// Even events of the largest legal size come quickly in a page of this many.
const SMALL_PAGE: usize = 10;

pub struct Pages {
    direction: Direction,
    /// Where the next page begins. `None` is the room's beginning or its present end.
    pub from: Option<String>,
    to: Option<String>,
    /// Below the size that is asked for while pages fail.
    size: usize,
    pub ended: bool,
}

impl Pages {
    pub fn new(direction: Direction, from: Option<&str>, to: Option<&str>) -> Self {
        Self { direction, from: from.map(Into::into), to: to.map(Into::into), size: usize::MAX, ended: false }
    }

    /// A page that fails is asked for in smaller parts, since it may be too large or hold one event that the server
    /// cannot give. So an error is about the very next event.
    pub async fn next(&mut self, api: &Api, room: &RoomId, limit: usize) -> Result<Vec<Box<RawValue>>, MatrixError> {
        let mut size = limit.min(self.size);
        let page = loop {
            match api.page(room, self.direction, (self.from.as_deref(), self.to.as_deref()), size).await {
                Err(error) if error.is_ambiguous() && size > SMALL_PAGE => size = SMALL_PAGE,
                Err(MatrixError::Server | MatrixError::Malformed | MatrixError::TooLarge) if size > 1 => size = 1,
                page => break page?,
            }
        };
        self.size = if size < limit { size * 2 } else { usize::MAX };
        match page.end.filter(|end| !end.is_empty()) {
            end @ Some(_) if end != self.from && end != self.to => self.from = end,
            _ => self.ended = true,
        }
        Ok(page.chunk)
    }
}
