//! The bridge's own posts in a chat.

use std::sync::Arc;

use ruma::EventId;
use serde_json::{Value, json};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::chats::Chat;
use super::room::ServedRoom;
use crate::bridge::error::Result;
use crate::bridge::outbox::queue::{Draft, PATIENCE};
use crate::bridge::texts::catalogue::Language;
use crate::journal::database::Flush;
use crate::journal::record::Record;
use crate::journal::tables::Tables;
use crate::matrix::events::event::{MESSAGE, OWN_POST};
use crate::matrix::send::{compose, html};
use crate::rights::Asker;

const MAX_MENTIONS: usize = 20;

impl Chat {
    /// What has no relation yet goes to the chat's thread, if it is one.
    pub fn draft(&self, kind: &'static str, mut content: Value, relation: Option<Value>) -> Draft {
        let in_thread = || self.thread.as_deref().map(|root| compose::in_thread(root, root));
        compose::relate(&mut content, relation.or_else(in_thread));
        self.sign(&mut content);
        Draft { kind, content, chat: Some(self.id) }
    }

    pub fn named(&self, text: &str) -> String {
        self.name().map_or_else(|| text.to_owned(), |name| format!("[{name}] {text}"))
    }

    /// Starts a message with the chat's name, for the phones that hide threads. A file's body may be its only name.
    pub fn sign(&self, content: &mut Value) {
        let Some(name) = self.name() else { return };
        let is_text = matches!(content["msgtype"].as_str(), Some("m.text" | "m.notice"));
        if let Some(body) = content["body"].as_str().filter(|_| is_text || content.get("filename").is_some()) {
            content["body"] = self.named(body).into();
        }
        if let Some(formatted) = content["formatted_body"].as_str() {
            let name = format!("<strong>[{}]</strong>", html::lines(&name));
            content["formatted_body"] = match formatted.strip_prefix("<p>") {
                Some(rest) => format!("<p>{name} {rest}").into(),
                None => format!("<p>{name}</p>{formatted}").into(),
            };
        }
    }

    /// The bridge's own words. They skip the agent's sends, and no agent reads them.
    pub fn notice(&self, text: &str, reply_to: Option<&EventId>, thread: Option<&EventId>) -> Draft {
        let content = json!({"msgtype": "m.notice", "body": text, "m.mentions": {}, OWN_POST: "notice"});
        let thread = thread.or(self.thread.as_deref());
        self.draft(MESSAGE, content, reply_to.map(|event_id| compose::reply(event_id, thread)))
    }

    /// A notice about someone's request.
    pub fn notice_to(&self, asker: &Asker, text: &str) -> Draft {
        self.notice(text, Some(&asker.event_id), asker.thread.as_deref())
    }
}

impl ServedRoom {
    pub fn language(&self) -> Language {
        self.policy().language
    }

    /// Makes the phones of these people ring. By Matrix's default rules none does for a notice, and in a room with
    /// others only for a mention.
    pub fn ring(&self, draft: &mut Draft, people: &[String]) {
        let policy = self.policy();
        if policy.gives_notices {
            let people: Vec<_> =
                people.iter().filter(|it| !policy.direct && !it.is_empty()).take(MAX_MENTIONS).collect();
            draft.content["msgtype"] = "m.text".into();
            draft.content["m.mentions"] = if people.is_empty() { json!({}) } else { json!({"user_ids": people}) };
        }
    }

    /// A notice that rings for whoever asked.
    pub fn alert(&self, chat: &Chat, asker: &Asker, text: &str) -> Draft {
        let mut notice = chat.notice_to(asker, text);
        self.ring(&mut notice, &Vec::from_iter((!asker.bot).then(|| asker.user_id.clone())));
        notice
    }

    /// The same for the sender of a message.
    pub fn alert_about(&self, chat: &Chat, record: &Record, text: &str) -> Draft {
        let mut notice = chat.notice(text, Some(&record.event_id), record.thread.as_deref());
        self.ring(&mut notice, &Vec::from_iter((!record.bot).then(|| record.sender.clone())));
        notice
    }

    /// Sends a notice that is about the present, and so is not kept over a restart.
    pub async fn tell(&self, notice: Draft) {
        if let Err(error) = self.outbox.send(notice, PATIENCE, &CancellationToken::new()).await {
            tracing::warn!("a notice was not sent to the room: {error}");
        }
    }

    /// The same, and nothing waits for it.
    pub fn tell_soon(self: &Arc<Self>, notice: Draft) {
        let room = self.clone();
        self.spawn(async move { room.tell(notice).await });
    }

    /// Nothing waits for this notice either, but it is kept over a restart.
    pub fn post_soon(self: &Arc<Self>, chat: &Arc<Chat>, notice: Draft) {
        let (room, chat) = (self.clone(), chat.clone());
        self.spawn(async move {
            let posted = room.commit_and_post(&chat, vec![notice], |_| Ok(true)).await;
            let _ = posted.inspect_err(|error| tracing::warn!("a notice was not sent to the room: {error}"));
        });
    }

    /// Commits a change together with what the room is told of it, so that a crash parts neither from the other.
    /// `change` tells whether it was made.
    pub async fn commit_and_post(
        &self,
        chat: &Arc<Chat>,
        drafts: Vec<Draft>,
        change: impl FnOnce(Tables<'_>) -> crate::journal::error::Result<bool> + Send + 'static,
    ) -> Result<()> {
        self.commit_and_send(chat, drafts, change).await.map(drop)
    }

    /// The same, and gives the tasks that send.
    pub async fn commit_and_send(
        &self,
        chat: &Arc<Chat>,
        drafts: Vec<Draft>,
        change: impl FnOnce(Tables<'_>) -> crate::journal::error::Result<bool> + Send + 'static,
    ) -> Result<Vec<JoinHandle<Option<bool>>>> {
        let key = self.open.key;
        let sends: Vec<_> = drafts.into_iter().map(|draft| self.outbox.owe(draft)).collect();
        let store = move |tables: Tables<'_>| {
            let sends = if change(tables)? { sends } else { Vec::new() };
            sends.iter().try_for_each(|send| tables.store_send(key, send)).map(|()| sends)
        };
        Ok(self.outbox.settle_later(self.context.change_chat(chat, Flush::Now, store).await?, false))
    }
}
