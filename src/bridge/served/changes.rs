//! Changes to the chats, in the journal and in memory together.

use std::sync::Arc;

use ruma::RoomId;

use super::chats::Chat;
use crate::bridge::context::Context;
use crate::bridge::error::Result;
use crate::ids::{ChatId, SessionId};
use crate::journal::database::Flush;
use crate::journal::tables::Tables;

impl Context {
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
        if let Some(session_id) = session_id {
            tokio::spawn(self.host.unbind.call(session_id.to_string()));
        }
    }
}
