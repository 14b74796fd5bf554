//! `matrix_send_message` and `matrix_react`, and the steps that every sending tool shares.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::call::{Invocation, ToolError};
use crate::bridge::outbox::queue::TOOL_PATIENCE;
use crate::bridge::outbox::retry::Sent;
use crate::bridge::said::parts::cleaned;
use crate::bridge::served::answered::Answered;
use crate::dsh::turn::Turn;
use crate::matrix::address::{self, MAX_ID};
use crate::matrix::events::event::{self, Event, MESSAGE, REACTION};
use crate::matrix::room::roster::{MAX_LISTED, Roster};
use crate::matrix::send::compose;
use crate::text;

pub const MAX_BODY: usize = 16_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Arguments {
    body: String,
    voice: Option<bool>,
    reply_to_event_id: Option<String>,
    mentions: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Reaction {
    event_id: String,
    key: String,
}

impl Invocation<'_> {
    pub(super) async fn send_message(&self, arguments: Arguments) -> Result<Value, ToolError> {
        let Arguments { body, voice, reply_to_event_id, mentions } = arguments;
        if body.trim().is_empty() || body.chars().count() > MAX_BODY {
            return Err(ToolError::Arguments(format!(
                "body must have from 1 to {MAX_BODY} characters and not be blank"
            )));
        }
        // Only there has the model been told of the word for silence.
        let body = if self.room.policy().falls_back() { cleaned(&body) } else { body };
        if body.is_empty() {
            return Err(ToolError::Arguments("to stay silent, end the turn with NO_REPLY and do not send it".into()));
        }
        let labels = mentions.unwrap_or_default();
        let mentioned = || resolve(&labels, &self.open().room.state().roster);
        let before = mentioned()?;
        let relation = self.unless_cancelled(self.relation(reply_to_event_id.as_deref())).await?;
        let mut content = match voice {
            Some(true) => self.unless_cancelled(self.voice(body.clone())).await?,
            _ => compose::text(&body, self.room.policy().markdown, |content| {
                // The mentions and the relation are still to come.
                self.room
                    .outbox
                    .check_size(&json!([content, before, relation, self.answered(), self.answered()]))
                    .is_ok()
            }),
        };
        // The roster may have changed while we waited for the server.
        if mentioned()? != before {
            return Err(ToolError::Arguments("a mentioned label now belongs to another member".into()));
        }
        if !before.is_empty() {
            content["m.mentions"] = json!({"user_ids": before});
        }
        let sent = self.post(MESSAGE, content, relation).await?;
        self.room.context.handoff(self.session_id).change_turn(|turn| turn.last_send = Some(body));
        Ok(sent)
    }

    pub(super) async fn react(&self, Reaction { event_id, key }: Reaction) -> Result<Value, ToolError> {
        if !event::is_emoji(&key) {
            return Err(ToolError::Arguments("key must be one emoji".into()));
        }
        self.unless_cancelled(self.event(&event_id)).await?;
        self.post(REACTION, json!({}), Some(json!({"rel_type": "m.annotation", "event_id": event_id, "key": key})))
            .await
    }

    /// Where what the running turn sends goes, unless it replies to something.
    fn turn_relation(&self) -> Option<Value> {
        let asker = self.room.running_turn(self.chat)?;
        Some(compose::in_thread(asker.thread.as_deref()?, &asker.event_id))
    }

    /// What a send in the room's own turn answers.
    fn answered(&self) -> Option<Answered> {
        self.room.running_turn(self.chat).map(|asker| Answered::through(&asker.event_id))
    }

    /// An event that the server confirms is in the room.
    pub(super) async fn event(&self, event_id: &str) -> Result<Box<RawValue>, ToolError> {
        let event_id = address::event_id(event_id).ok_or(ToolError::UnknownEvent)?;
        self.open().client().api.event(&self.open().room.id, &event_id).await?.ok_or(ToolError::UnknownEvent)
    }

    /// The `m.relates_to` of a reply to `event_id`.
    pub(super) async fn relation(&self, event_id: Option<&str>) -> Result<Option<Value>, ToolError> {
        let Some(event_id) = event_id else { return Ok(None) };
        // An encrypted event has its relation in the clear too, so the thread is known without its key.
        let target = Event::read(&self.event(event_id).await?).ok_or(ToolError::UnknownEvent)?;
        // A thread's root is in no thread itself.
        let own = self.chat.thread.clone().filter(|root| *root == target.id);
        Ok(Some(compose::reply(&target.id, target.thread().filter(|_| self.room.policy().threads).or(own).as_deref())))
    }

    pub(super) async fn post(
        &self,
        kind: &'static str,
        mut content: Value,
        relation: Option<Value>,
    ) -> Result<Value, ToolError> {
        self.cancel.run_until_cancelled(self.room.until_said_is_shown(self.chat, self.session_id)).await;
        self.check_ready()?;
        self.answered().inspect(|answered| answered.mark(&mut content));
        let relation = relation.or_else(|| self.turn_relation());
        let sent = self.room.outbox.send(self.chat.draft(kind, content, relation), TOOL_PATIENCE, self.cancel).await?;
        self.room.context.handoff(self.session_id).change_turn(Turn::note_send);
        Ok(match sent {
            Sent::Done { event_id } => json!({"sent": true, "eventId": event_id}),
            Sent::Pending => json!({"sent": false, "pending": true}),
        })
    }
}

/// The user IDs behind `labels`, each once and in order. A member who has no name has no label to match.
fn resolve(labels: &[String], roster: &Roster) -> Result<Vec<String>, ToolError> {
    if labels.len() > MAX_LISTED * 8 {
        return Err(ToolError::Arguments(format!("mentions may have at most {} entries", MAX_LISTED * 8)));
    }
    let mut user_ids = Vec::new();
    for label in labels {
        let user_id = roster.holder(label).map(str::to_owned).ok_or_else(|| ToolError::UnknownLabel {
            requested: text::prefix(label, MAX_ID).into(),
            valid: roster
                .listed()
                .into_iter()
                .map(|member| member.display_name)
                .filter(|label| roster.holder(label).is_some())
                .collect(),
        })?;
        if !user_ids.contains(&user_id) {
            user_ids.push(user_id);
        }
    }
    Ok(user_ids)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(labels: &[&str]) -> Result<Vec<String>, String> {
        let members = [("@a:x", "Ann"), ("@b:x", "Bo"), ("@c:x", "Twin"), ("@d:x", "Twin"), ("@e:x", "@e:x")];
        let mut roster = Roster::default();
        let crowd = (0..1000).map(|number| (format!("@f{number}:x"), ""));
        for (id, name) in crowd
            .chain(members.map(|(id, name)| (id.to_owned(), name)))
            .chain([("@z:x".to_owned(), "Zoe of the far end")])
        {
            roster.update(&id, &json!({"membership": "join", "displayname": name}), 0);
        }
        resolve(&labels.iter().map(|label| (*label).to_owned()).collect::<Vec<_>>(), &roster)
            .map_err(|error| error.to_string())
    }

    #[test]
    fn only_an_exact_and_unique_label_resolves() {
        assert_eq!(resolved(&["Bo", "Ann", "Bo"]).unwrap(), ["@b:x", "@a:x"]);
        assert_eq!(resolved(&["Zoe of the far end", "Zoe of…"]).unwrap(), ["@z:x"]);
        for label in ["ann", "Ann ", "Twin", "@a:x", "@e:x", "@room", ""] {
            let error = resolved(&["Ann", label]).unwrap_err();
            assert!(
                error.starts_with(&format!("\"{label}\""))
                    && error.ends_with(r#"["Ann","Bo","Twin (@c:x)","Twin (@d:x)"]"#),
                "{error}"
            );
        }
    }
}
