//! Keeps DSH told which conversations have a room's tools and prompt.

use std::sync::Arc;

use ruma::RoomId;

use super::prompt;
use super::registry::Chat;
use crate::bridge::config::room::RoomSettings;
use crate::bridge::context::Context;
use crate::bridge::error::{Result, dsh};
use crate::bridge::host::Binding;
use crate::bridge::status::codes::Detail;
use crate::bridge::tools::specs;
use crate::ids::{ChatId, SessionId};
use crate::journal::database::Flush;
use crate::journal::tables::Tables;

fn binding(session_id: &str, settings: &RoomSettings) -> Binding {
    Binding {
        session_id: session_id.to_owned(),
        tools: specs::specs(settings),
        section: prompt::section(settings),
        requests: settings.has_approvers(),
        streams: Some(settings.streams()),
    }
}

impl Context {
    /// What a conversation is to be given as it comes to life.
    pub fn binding(&self, session_id: &str) -> Option<Binding> {
        let settings = self.chats.of_session(session_id)?.memory().settings.clone()?;
        Some(binding(session_id, &settings))
    }

    /// Has DSH register the chat's tools, unless it has done so for these settings. That wakes the conversation.
    pub async fn register_tools(&self, chat: &Chat) -> Result<()> {
        let wanted = {
            let memory = chat.memory();
            memory
                .stored
                .session_id
                .clone()
                .zip(memory.settings.clone())
                .filter(|wanted| Some(wanted) != memory.registered.as_ref())
        };
        if let Some((session_id, settings)) = &wanted {
            self.host
                .bind
                .call(binding(session_id.as_str(), settings))
                .await
                .map_err(dsh(Detail::ToolRegistrationFailed))?;
            chat.memory().registered = wanted;
        }
        Ok(())
    }

    /// Commits a change to a chat, and brings its entry up to date.
    pub async fn change_chat<T: Send + 'static>(
        &self,
        chat: &Arc<Chat>,
        flush: Flush,
        change: impl FnOnce(Tables<'_>) -> crate::journal::error::Result<T> + Send + 'static,
    ) -> Result<T> {
        let id = chat.id;
        let (result, stored) =
            self.journal().await?.commit(flush, move |tables| Ok((change(tables)?, tables.chat(id)?))).await?;
        let room_id = chat.memory().room_id.clone();
        self.unbind(self.chats.load(&room_id, stored).1);
        Ok(result)
    }

    pub fn forget_chat(&self, id: ChatId) {
        self.unbind(self.chats.remove(id));
    }

    pub fn forget_chats(&self, of_room: impl Fn(&RoomId) -> bool) {
        let chats = self.chats.all().into_iter().filter(|chat| of_room(&chat.memory().room_id));
        chats.for_each(|chat| self.forget_chat(chat.id));
    }

    /// The tools refuse its calls from now on, so nothing waits for DSH to take them away.
    pub fn unbind(&self, session_id: Option<SessionId>) {
        if let Some((unbind, session_id)) = self.host.unbind.as_ref().zip(session_id) {
            tokio::spawn(unbind.call(session_id.to_string()));
        }
    }
}
