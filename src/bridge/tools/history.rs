//! `matrix_read_recent_messages`: the room's history as the server has it.

use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Invocation, ToolError};
use crate::bridge::room::served;
use crate::matrix::api::Direction;
use crate::matrix::events::event::Event;
use crate::support::{fits_within, rfc3339};
use crate::text;

const MAX_LAST: usize = 50;
/// The whole result is within 16,000 characters; the rest is for its sentence and brackets.
const MAX_LENGTH: usize = 15_900;
const PAGE_SIZE: usize = 100;
/// How far back we look through edits, reactions and the like.
const MAX_PAGES: usize = 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    last: usize,
}

impl Invocation<'_> {
    pub(super) async fn read_recent(&self, Arguments { last }: Arguments) -> Result<Value, ToolError> {
        if !(1..=MAX_LAST).contains(&last) {
            return Err(ToolError::Arguments(format!("last must be an integer from 1 to {MAX_LAST}")));
        }
        let (client, room) = (self.open().client(), &self.open().room);
        let mut newest_first = Vec::new();
        let mut from = None;
        for _ in 0..MAX_PAGES {
            let page = client.api.page(&room.id, Direction::Backward, (from.as_deref(), None), PAGE_SIZE).await?;
            for raw in &page.chunk {
                if newest_first.len() < last
                    && let Some(event) = client.open(room, raw).await?
                    && let Some(row) = self.row(&event)
                    && !self.open().hides(&event).await
                {
                    newest_first.push(row);
                }
            }
            if newest_first.len() == last || page.end.is_none() || page.end == from {
                break;
            }
            from = page.end;
        }
        Ok(json!({"messages": within_bound(newest_first)}))
    }

    fn row(&self, event: &Event) -> Option<Value> {
        let message = self.chat.room.settings().message(event).filter(|_| self.chat.room.shows(&event.sender))?;
        let mut row = json!({
            "eventId": event.id, "roomId": self.open().room.id, "sender": event.sender, "time": rfc3339(event.time),
            "displayName": self.open().room.state().roster.label(&event.sender), "text": message.text,
        });
        if let Some(thread) = message.thread {
            row["thread"] = json!(thread);
        }
        if let Some(file) = message.file {
            row["attachment"] = json!(served::attachment(&file));
        }
        Some(row)
    }
}

/// The newest rows that fit, oldest first. If even the newest does not fit, its text is cut.
fn within_bound(mut rows: Vec<Value>) -> Vec<Value> {
    let length = |row: &Value| text::length(&row.to_string()) + 1;
    while let Some(newest) = rows.first_mut().filter(|newest| length(newest) > MAX_LENGTH) {
        let words = newest["text"].as_str().unwrap_or_default();
        let kept = text::length(words) * MAX_LENGTH / length(newest) * 19 / 20;
        newest["text"] = format!("{}… [cut]", text::prefix(words, kept)).into();
    }
    let mut fits = fits_within(MAX_LENGTH);
    rows.retain(|row| fits(length(row)));
    rows.reverse();
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_rows_go_first_and_a_lone_long_one_is_cut() {
        let row = |text: String| json!({"text": text});
        let rows =
            within_bound(vec![row("c".repeat(7000)), row("b".repeat(7000)), row("a".repeat(7000)), row("z".into())]);
        assert_eq!(rows, [row("b".repeat(7000)), row("c".repeat(7000))]);
        let cut = json!(within_bound(vec![row("\"\n".repeat(20_000))])).to_string();
        assert!((14_000..MAX_LENGTH + 2).contains(&cut.len()) && cut.contains("[cut]"));
    }
}
