//! A chat together with the room that serves it now. The other files of this folder add what it does.

use std::sync::Arc;

use ruma::EventId;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::registry::Chat;
use crate::audience::Place;
use crate::bridge::error::Result;
use crate::bridge::outbox::queue::{Draft, PATIENCE};
use crate::bridge::room::served::ServedRoom;
use crate::dsh::handoff::Handoff;
use crate::dsh::origin::Origin;
use crate::ids::SessionId;
use crate::journal::database::Flush;
use crate::journal::tables::Tables;
use crate::matrix::events::event::{MESSAGE, OWN_POST};
use crate::matrix::send::compose;
use crate::rights::Asker;

#[derive(Clone)]
pub struct InRoom {
    pub room: Arc<ServedRoom>,
    pub chat: Arc<Chat>,
}

impl InRoom {
    /// The room's own chat, which is no thread's.
    pub fn of(room: Arc<ServedRoom>) -> Self {
        Self { chat: room.own_chat.clone(), room }
    }

    /// The main room's own chat, which chooses among existing conversations.
    pub fn is_main(&self) -> bool {
        self.chat.thread.is_none() && self.room.is_main()
    }

    /// A turn outlasts a reload, so this does not wait for the tools. Only the main chat's conversation is in doubt
    /// until it has them.
    pub fn session_id(&self) -> Option<SessionId> {
        if self.is_main() { self.chat.session_id() } else { self.chat.memory().stored.session_id.clone() }
    }

    pub fn handoff(&self) -> Option<Handoff> {
        self.session_id().map(|session_id| self.room.context.handoff(&session_id))
    }

    /// Who asked for the running turn, if that is this chat's.
    pub fn running_turn(&self) -> Option<Asker> {
        self.handoff()?.turn(|turn| turn.asker.clone().filter(|_| turn.origin == Some(Origin::Chat(self.chat.id))))?
    }

    /// Where what the running turn sends goes, unless it replies to something.
    pub fn turn_relation(&self) -> Option<Value> {
        let asker = self.running_turn()?;
        Some(compose::in_thread(asker.thread.as_deref()?, &asker.event_id))
    }

    pub fn is_private(&self) -> bool {
        self.room.profile().role.private
    }

    pub fn place(&self) -> Place {
        Place { main: self.is_main(), private: self.is_private(), encrypted: self.room.open.room.is_encrypted() }
    }

    /// Whether it still has a conversation that must no longer be heard here.
    pub fn is_exposed(&self) -> bool {
        self.chat.bar(self.place()).is_some()
    }

    /// What has no relation yet goes to the chat's thread, if it is one.
    pub fn draft(&self, kind: &'static str, mut content: Value, relation: Option<Value>) -> Draft {
        compose::relate(
            &mut content,
            relation.or_else(|| self.chat.thread.as_deref().map(|root| compose::in_thread(root, root))),
        );
        Draft { kind, content, chat: Some(self.chat.id) }
    }

    /// The bridge's own words. They skip the agent's sends, and no agent reads them.
    pub fn notice(&self, text: &str, reply_to: Option<&EventId>, thread: Option<&EventId>) -> Draft {
        let content = json!({"msgtype": "m.notice", "body": text, "m.mentions": {}, OWN_POST: "notice"});
        let thread = thread.or(self.chat.thread.as_deref());
        self.draft(MESSAGE, content, reply_to.map(|event_id| compose::reply(event_id, thread)))
    }

    /// Sends a notice that is about the present, and so is not kept over a restart.
    pub async fn tell(&self, text: &str, reply_to: Option<&EventId>, thread: Option<&EventId>) {
        self.send_notice(self.notice(text, reply_to, thread)).await
    }

    pub async fn send_notice(&self, notice: Draft) {
        if let Err(error) = self.room.outbox.send(notice, PATIENCE, &CancellationToken::new()).await {
            tracing::warn!("a notice was not sent to the room: {error}");
        }
    }

    /// A notice about someone's request. It is kept over a restart, and nothing waits for it.
    pub fn post_notice(&self, text: &str, asker: &Asker) {
        let (chat, notice) = (self.clone(), self.notice(text, Some(&asker.event_id), asker.thread.as_deref()));
        self.room.spawn(async move {
            let posted = chat.commit_and_post(vec![notice], |_| Ok(true)).await;
            let _ = posted.inspect_err(|error| tracing::warn!("a notice was not sent to the room: {error}"));
        });
    }

    /// Commits a change together with what the room is told of it, so that a crash parts neither from the other.
    /// `change` tells whether it was made.
    pub async fn commit_and_post(
        &self,
        drafts: Vec<Draft>,
        change: impl FnOnce(Tables<'_>) -> crate::journal::error::Result<bool> + Send + 'static,
    ) -> Result<()> {
        let (outbox, key) = (&self.room.outbox, self.room.open.key);
        let sends: Vec<_> = drafts.into_iter().map(|draft| outbox.owe(draft)).collect();
        let store = move |tables: Tables<'_>| {
            let sends = if change(tables)? { sends } else { Vec::new() };
            sends.iter().try_for_each(|send| tables.store_send(key, send)).map(|()| sends)
        };
        outbox.settle_later(self.room.context.change_chat(&self.chat, Flush::Now, store).await?, false);
        Ok(())
    }
}
