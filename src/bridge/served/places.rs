//! A chat in its room: which conversation it has there, what that is doing, and who hears it.

use super::chats::Chat;
use super::room::ServedRoom;
use crate::audience::Place;
use crate::bridge::error::Result;
use crate::bridge::status::codes::Detail;
use crate::dsh::handoff::Handoff;
use crate::dsh::origin::Origin;
use crate::ids::SessionId;
use crate::rights::Asker;

impl ServedRoom {
    /// The ID of the reason why nothing from the desk may be shown here, if there is one.
    pub fn refuses_desk(&self) -> Option<&'static str> {
        let policy = self.policy();
        match policy.private && self.open.room.is_encrypted() {
            true => (!policy.has_named_threads()).then_some("needs-threads"),
            false => Some("away-elsewhere"),
        }
    }

    /// Whether the chat takes a conversation that exists in DSH, instead of making its own.
    pub fn takes_conversation(&self, chat: &Chat) -> bool {
        chat.thread.is_none() && self.policy().takes_conversation
    }

    pub fn place(&self, chat: &Chat) -> Place {
        let policy = self.policy();
        Place {
            takes_conversation: chat.thread.is_none() && policy.takes_conversation,
            private: policy.private,
            encrypted: self.open.room.is_encrypted(),
        }
    }

    /// Whether the chat still has a conversation that must no longer be heard here.
    pub fn is_exposed(&self, chat: &Chat) -> bool {
        chat.bar(self.place(chat)).is_some()
    }

    /// A thread follows its room until it is moved itself.
    pub fn workspace_id(&self, chat: &Chat) -> Result<String> {
        let (is_moved, own) = {
            let state = &chat.memory().stored.state;
            (state.moved.is_some(), state.named.as_ref().and_then(|named| named.workspace_id.clone()))
        };
        if let Some(own) = own.filter(|_| !is_moved) {
            return Ok(own);
        }
        let chat = if is_moved { chat } else { &self.own_chat };
        Ok(chat.workspace_id(&self.policy()).ok_or(Detail::NoWorkspace)?)
    }

    /// A turn outlasts a reload, so this does not wait for the tools. Only a conversation that is taken from DSH is in
    /// doubt until it has them.
    pub fn session_id(&self, chat: &Chat) -> Option<SessionId> {
        if self.takes_conversation(chat) { chat.session_id() } else { chat.memory().stored.session_id.clone() }
    }

    pub fn handoff(&self, chat: &Chat) -> Option<Handoff> {
        self.session_id(chat).map(|session_id| self.context.handoff(&session_id))
    }

    /// Who asked for the turn that runs in the chat's conversation, if that turn is the chat's.
    pub fn running_turn(&self, chat: &Chat) -> Option<Asker> {
        self.handoff(chat)?.turn(|turn| turn.asker.clone().filter(|_| turn.origin == Some(Origin::Chat(chat.id))))?
    }
}
