//! Keeps DSH told which conversations have a room's tools and prompt.

use crate::bridge::context::Context;
use crate::bridge::conversation::{prompt, specs};
use crate::bridge::error::{Result, dsh};
use crate::bridge::host::Binding;
use crate::bridge::policy::room::{Policy, Reply};
use crate::bridge::served::chats::Chat;
use crate::bridge::status::codes::Detail;

fn binding(session_id: &str, chat: &Chat, settings: &Policy) -> Binding {
    let is_task = chat.task().is_some();
    Binding {
        session_id: session_id.to_owned(),
        tools: specs::specs(settings, is_task),
        section: prompt::section(settings, is_task),
        streams: settings.streams(),
        ask_to_present: (settings.approve_sends && settings.reply != Reply::Tools)
            .then(|| specs::WHY_A_SEND_ASKS.into()),
    }
}

impl Context {
    /// What a conversation is to be given as it comes to life.
    pub fn binding(&self, session_id: &str) -> Option<Binding> {
        let chat = self.chats.of_session(session_id)?;
        let settings = chat.memory().settings.clone()?;
        Some(binding(session_id, &chat, &settings))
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
                .call(binding(session_id.as_str(), chat, settings))
                .await
                .map_err(dsh(Detail::ToolRegistrationFailed))?;
            chat.memory().registered = wanted;
        }
        Ok(())
    }
}
