//! The arguments and the result of a command's function.

use std::sync::Arc;

use crate::bridge::conversation::audience;
use crate::bridge::conversation::choice::{self, Switch};
use crate::bridge::error::Result;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::Rooms;
use crate::bridge::texts::catalogue::Language;
use crate::dsh::control::Model;
use crate::ids::SessionId;
use crate::journal::chat::Moved;
use crate::journal::record::{Kind, Record};
use crate::rights::Asker;
use crate::support::now;

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub rooms: &'a Arc<Rooms>,
    pub room: &'a Arc<ServedRoom>,
    pub chat: &'a Arc<Chat>,
    /// The message that gave the command, and what follows its name there.
    pub record: &'a Record,
    pub words: &'a str,
    pub language: Language,
}

/// Only a command that runs in order may change anything here. Its changes commit together with its answer.
#[derive(Default)]
pub struct Done {
    /// Empty if something else gives the answer.
    pub text: String,
    /// The same as HTML, from a command that acts at once.
    pub html: Option<String>,
    pub switch: Option<Switch>,
    pub moved: Option<Moved>,
    pub model: Option<Model>,
    /// The room's present members may hear the conversation that `switch` leads to.
    pub shared: bool,
    /// The chat takes over the work of that conversation, and its running turn.
    pub takes_over: bool,
    /// The request that takes the command's place in the inbox. The command then gets no answer of its own.
    pub becomes: Option<(Kind, Record)>,
}

impl Call<'_> {
    /// Its sender, as someone who asks this conversation for work.
    pub fn asker(&self, session_id: &SessionId) -> Asker {
        let Record { sender, label, owner, rights, event_id, thread, .. } = self.record.clone();
        // A turn that begins in this very millisecond must count as later.
        let (chat, session_id, time) = (self.chat.id, session_id.clone(), now() - 1);
        Asker { rights, user_id: sender, label, owner, bot: false, chat, session_id, event_id, thread, time }
    }

    /// The chat's conversation, made if need be. `None` while the chat waits to take one from DSH.
    pub async fn conversation(&self) -> Result<Option<SessionId>> {
        audience::leave_if_barred(self.room, self.chat, self.room.place(self.chat)).await?;
        Ok(choice::conversation(self.room, self.chat).await?.map(|handoff| handoff.session_id().clone()))
    }
}

/// The command's message goes on as this request.
pub fn ask(record: Record) -> Result<Done> {
    Ok(Done { becomes: Some((Kind::Trigger, Record { command: None, ..record })), ..Done::default() })
}

pub fn say(text: impl Into<String>) -> Result<Done> {
    Ok(Done { text: text.into(), ..Done::default() })
}
