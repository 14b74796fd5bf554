//! `matrix_read_recent_messages`: the room's history as the server has it.

use std::collections::HashMap;

use ruma::{OwnedEventId, OwnedUserId};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::call::{Invocation, ToolError};
use crate::bridge::conversation::audience;
use crate::bridge::served::room::attachment;
use crate::matrix::api::Direction;
use crate::matrix::events::event::Event;
use crate::matrix::events::message::Message;
use crate::matrix::room::visibility::View;
use crate::support::{fits_within, rfc3339};
use crate::text;

const MAX_LAST: usize = 50;
/// The whole result is within 16,000 characters; the rest is for its sentence and brackets.
const MAX_LENGTH: usize = 15_900;
/// Of one message's text, as JSON.
const MAX_PIECE: usize = 12_000;
const PAGE_SIZE: usize = 100;
/// How far back we look through edits, reactions and the like.
const MAX_PAGES: usize = 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Arguments {
    last: Option<usize>,
    event_id: Option<String>,
    offset: Option<usize>,
}

/// The newest content that each sender has given each message.
type Edits = HashMap<(OwnedEventId, OwnedUserId), Value>;

impl Invocation<'_> {
    pub(super) async fn read_recent(&self, arguments: Arguments) -> Result<Value, ToolError> {
        let messages = match arguments {
            Arguments { last: Some(last @ 1..=MAX_LAST), event_id: None, offset: None } => {
                within_bound(self.newest(last).await?)
            }
            Arguments { last: None, event_id: Some(id), offset } => vec![self.one(&id, offset.unwrap_or(0)).await?],
            _ => {
                let problem = format!(
                    "last must be an integer from 1 to {MAX_LAST}, or else give eventId with an optional offset"
                );
                return Err(ToolError::Arguments(problem));
            }
        };
        Ok(json!({"messages": messages}))
    }

    async fn newest(&self, last: usize) -> Result<Vec<Value>, ToolError> {
        let (client, room) = (self.open().client(), &self.open().room);
        let (mut newest_first, mut edits, mut from) = (Vec::new(), Edits::new(), None);
        let (mut view, mut oldest) = (self.guest().map(|guest| self.room.view(&guest)), None);
        for _ in 0..MAX_PAGES {
            let page = client.api.page(&room.id, Direction::Backward, (from.as_deref(), None), PAGE_SIZE).await?;
            for raw in &page.chunk {
                if newest_first.len() < last
                    && view.as_ref().is_none_or(View::shows)
                    && let Some((event, row)) = self.read(raw, &mut edits).await?
                {
                    oldest = Some(event);
                    newest_first.push(row);
                }
                view.iter_mut().for_each(|view| view.step_back(raw));
            }
            if newest_first.len() == last || page.end.is_none() || page.end == from {
                break;
            }
            from = page.end;
        }
        if let Some(Event { id, time, .. }) = oldest {
            audience::note_given(self.room, self.chat, &id, time)
                .await
                .map_err(|error| ToolError::NotReady(error.detail()))?;
        }
        Ok(newest_first)
    }

    /// One message from its character `offset` on, and where the next piece starts if there is more.
    async fn one(&self, event_id: &str, offset: usize) -> Result<Value, ToolError> {
        let (raw, mut edits) = (self.event(event_id).await?, Edits::new());
        let author = Event::read(&raw).map(|event| event.sender);
        if self.room.policy().edits {
            for edit in self.open().client().api.edits(&self.open().room.id, event_id).await?.chunk {
                let Some(outer) = Event::read(&edit).filter(|outer| Some(&outer.sender) == author.as_ref()) else {
                    continue;
                };
                if edits.is_empty() && self.admit(&outer).await {
                    self.read(&edit, &mut edits).await?;
                }
            }
        }
        let mut row = match self.read(&raw, &mut edits).await? {
            Some((event, row)) if self.admit(&event).await => row,
            _ => return Err(ToolError::UnknownEvent),
        };
        let rest: Vec<char> = row["text"].as_str().unwrap_or_default().chars().skip(offset).collect();
        let mut fits = fits_within(MAX_PIECE);
        let piece: String = rest.iter().take_while(|c| fits(text::length(&json!(c).to_string()) - 2)).collect();
        if piece.chars().count() < rest.len() {
            row["nextOffset"] = (offset + piece.chars().count()).into();
        }
        row["text"] = piece.into();
        Ok(row)
    }

    /// Events must come newest first, so that an edit is met before its message.
    async fn read(&self, raw: &RawValue, edits: &mut Edits) -> Result<Option<(Event, Value)>, ToolError> {
        let Some(mut event) = self.open().client().open(&self.open().room, raw).await? else { return Ok(None) };
        if let Some((target, content)) = event.edit().filter(|_| self.room.policy().edits)
            && !self.open().hides(&event).await
        {
            edits.entry((target, event.sender.clone())).or_insert(content.clone());
        }
        if let Some(content) =
            edits.remove(&(event.id.clone(), event.sender.clone())).filter(|_| Message::of(&event).is_some())
        {
            event = event.with_content(content);
        }
        let Some(row) = self.row(&event) else { return Ok(None) };
        Ok((!self.open().hides(&event).await).then_some((event, row)))
    }

    fn row(&self, event: &Event) -> Option<Value> {
        let message = self.room.policy().message(event).filter(|_| self.room.shows(&event.sender))?;
        let mut words = message.text.to_string();
        message.complete(&mut words, self.room.policy().gives_notices);
        let mut row = json!({
            "eventId": event.id, "roomId": self.open().room.id, "sender": event.sender, "time": rfc3339(event.time),
            "displayName": self.open().room.state().roster.label(&event.sender), "text": words,
        });
        if let Some(thread) = message.thread {
            row["thread"] = json!(thread);
        }
        if let Some(file) = message.file {
            row["attachment"] = json!(attachment(&file));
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
