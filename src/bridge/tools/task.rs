//! `start_task`: the agent starts a task as an owner's `!task` would, under a post of ours.

use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Invocation, ToolError};
use crate::bridge::chat::runner;
use crate::bridge::conversation::envelope::{self, MAX_LENGTH};
use crate::bridge::outbox::queue::TOOL_PATIENCE;
use crate::bridge::outbox::retry::Sent;
use crate::bridge::tasks::refusal::Refusal;
use crate::bridge::tasks::start;
use crate::bridge::texts::catalogue::{Language, words};
use crate::dsh::turn::Turn;
use crate::journal::inbox::Arrival;
use crate::journal::record::{Kind, Record};
use crate::rights::Asker;
use crate::support::now;
use crate::text;

/// With its frame, a longer one would not fit an envelope.
const MAX_TASK: usize = 12_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    task: String,
    name: Option<String>,
}

impl Invocation<'_> {
    pub async fn start_task(&self, Arguments { task, name }: Arguments) -> Result<Value, ToolError> {
        let (room, refuse) = (self.room, |refusal: Refusal| ToolError::Task(refusal.words(Language::English, false)));
        if task.trim().is_empty() || text::length(&task) > MAX_TASK {
            return Err(ToolError::Arguments(format!("task must have 1 to {MAX_TASK} characters")));
        }
        let is_later = room.handoff(self.chat).and_then(|handoff| handoff.turn(Turn::is_later)) != Some(false);
        let may_start =
            |asker: &Asker| asker.owner && asker.rights.is_full() && !is_later && self.chat.task().is_none();
        let Some(asker) = room.running_turn(self.chat).filter(may_start) else {
            return Err(ToolError::Task(
                "Only a turn that an owner's request in the room has opened can start one.".into(),
            ));
        };
        start::check(room, self.chat, None).await.map_err(refuse)?;
        let root =
            room.own_chat.notice(&words!(room.language(), "task-by-agent", task = text::line(&task, 2000)), None, None);
        let Sent::Done { event_id } = room.outbox.send(root, TOOL_PATIENCE, self.cancel).await? else {
            return Err(ToolError::Task("The homeserver has not confirmed its thread. Try again.".into()));
        };
        let Asker { user_id: sender, label, .. } = asker.clone();
        let record = Record { sender, time: now(), owner: true, bot: true, ..Record::new(event_id.clone()) };
        let (text, label) = (format!("!task {task}"), format!("{label}'s agent"));
        let record = Record { text, label, thread: Some(event_id.clone()), ..record };
        let store = async {
            let chat = room.open_chat(Some(event_id)).await?.ok_or(Refusal::Said("too-many-chats"))?;
            start::reserve(room, &chat, name.as_ref().unwrap_or(&task), &task, Some(asker)).await?;
            let arrival =
                Arrival { chat: chat.id, kind: Kind::Command, length: envelope::least_length(&record), record };
            let key = room.open.key;
            room.open.journal().write(move |tables| tables.append(key, &[arrival], MAX_LENGTH)).await?;
            Ok(chat)
        };
        let chat = store.await.map_err(refuse)?;
        runner::wake(self.rooms, room, &chat);
        Ok(json!({"started": chat.name()}))
    }
}
