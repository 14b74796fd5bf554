//! The ways in which other homeservers page a room, as their source has them.

use serde_json::json;
use url::Url;

use super::homeserver::{Reply, number, parameter, with_parameter};

type Forward<'a> = &'a mut dyn FnMut(&Url) -> Reply;

const MAX_LIMIT: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Paging {
    /// And Continuwuity. A token is an event's own number. `from` and `to` exclude it, and any other `to` is ignored.
    Tuwunel,
    /// A range excludes its older end, which a sync's position rounds up to an event. `end` is one before the last.
    Dendrite,
}

struct Range {
    is_forward: bool,
    from: Option<f64>,
    to: Option<f64>,
}

impl Paging {
    /// A sync's position lies at an event's number, or without `is_at_event` halfway to the next.
    pub fn proxy(self, is_at_event: bool) -> impl Fn(&str, &Url, Forward<'_>) -> Reply {
        move |path, url, forward| {
            if !path.ends_with("/messages") {
                return forward(url);
            }
            let mut whole_room = url.clone();
            whole_room.set_query(Some("dir=f&limit=10000"));
            let mut events_before = |position: Option<usize>| {
                forward(&with_parameter(&whole_room, "to", position))?.1["chunk"].as_array().cloned()
            };
            let events = events_before(None)?;
            let mut position = |name| match parameter(url, name)?.strip_prefix('n') {
                Some(number) => number.parse().ok(),
                None => Some(events_before(number(url, name))?.len() as f64 - if is_at_event { 1.0 } else { 0.5 }),
            };
            let range = Range { is_forward: parameter(url, "dir")? == "f", from: position("from"), to: position("to") };
            let (page, end) = self.page(events.len(), range, number(url, "limit")?.min(MAX_LIMIT));
            let chunk: Vec<_> = page.into_iter().map(|number| &events[number as usize]).collect();
            Some((200, json!({"chunk": chunk, "end": end.map(|end| format!("n{end}"))})))
        }
    }

    /// The numbers of the page's events, and its `end`.
    fn page(self, count: usize, Range { is_forward, from, to }: Range, limit: usize) -> (Vec<f64>, Option<f64>) {
        let numbers = (0..count).map(|at| if is_forward { at } else { count - 1 - at } as f64);
        match self {
            Self::Tuwunel => {
                let is_past =
                    |number: &f64| from.is_none_or(|from| if is_forward { *number > from } else { *number < from });
                let page: Vec<_> =
                    numbers.filter(is_past).take_while(|number| Some(*number) != to).take(limit).collect();
                let end = page.last().copied();
                (page, end)
            }
            Self::Dendrite => {
                let (older, newer) = if is_forward { (from, to) } else { (to, from) };
                let (older, newer) = (older.unwrap_or(-1.0).ceil(), newer.unwrap_or(f64::INFINITY));
                let page: Vec<_> = numbers.filter(|number| *number > older && *number <= newer).take(limit).collect();
                let end = page.last().map(|last| last - 1.0).filter(|end| *end >= 0.0 && Some(*end) != from);
                (page, end)
            }
        }
    }
}
