//! The bridge's own posts in a chat.

use std::sync::Arc;

use ruma::EventId;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::chats::Chat;
use super::room::ServedRoom;
use crate::bridge::error::Result;
use crate::bridge::outbox::queue::{Draft, PATIENCE};
use crate::journal::database::Flush;
use crate::journal::tables::Tables;
use crate::matrix::events::event::{MESSAGE, OWN_POST};
use crate::matrix::send::compose;
use crate::rights::Asker;

impl Chat {
    /// What has no relation yet goes to the chat's thread, if it is one.
    pub fn draft(&self, kind: &'static str, mut content: Value, relation: Option<Value>) -> Draft {
        let in_thread = || self.thread.as_deref().map(|root| compose::in_thread(root, root));
        compose::relate(&mut content, relation.or_else(in_thread));
        Draft { kind, content, chat: Some(self.id) }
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

/// Makes a phone ring for a notice, and for this user in a room with others.
pub fn ring(mut notice: Draft, user_id: &str) -> Draft {
    (notice.content["msgtype"], notice.content["m.mentions"]) = ("m.text".into(), json!({"user_ids": [user_id]}));
    notice
}

impl ServedRoom {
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
        let key = self.open.key;
        let sends: Vec<_> = drafts.into_iter().map(|draft| self.outbox.owe(draft)).collect();
        let store = move |tables: Tables<'_>| {
            let sends = if change(tables)? { sends } else { Vec::new() };
            sends.iter().try_for_each(|send| tables.store_send(key, send)).map(|()| sends)
        };
        self.outbox.settle_later(self.context.change_chat(chat, Flush::Now, store).await?, false);
        Ok(())
    }
}
