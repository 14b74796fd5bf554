//! Applies a change of the setting `permissions` once, so that a later choice in DSH holds until the next change.

use super::in_room::InRoom;
use crate::bridge::error::{Result, dsh};
use crate::bridge::status::codes::Detail;
use crate::dsh::control::Permissions;
use crate::journal::database::Flush;
use crate::journal::tables::Tables;

impl InRoom {
    fn has_outdated_permissions(&self) -> bool {
        let settings = self.room.settings();
        let wanted = Some(settings.permissions.as_deref().unwrap_or_default());
        let memory = self.chat.memory();
        memory.stored.conversation.as_ref().is_some_and(|known| known.made && known.permissions.as_deref() != wanted)
    }

    /// For a conversation that is awake, whose next turn may not be the room's. If it fails, the room's next request waits.
    pub fn follow_permissions(&self) {
        let is_live = self.session_id().is_some_and(|id| self.room.context.conversations.is_live(&id));
        if is_live && self.has_outdated_permissions() {
            let chat = self.clone();
            self.room.open.tasks.spawn(async move {
                let applied = chat.apply_permissions().await;
                applied.inspect_err(|error| chat.chat.fault.set(&chat.room.open.room.id, error)).ok()
            });
        }
    }

    /// It wakes the conversation if there is a change.
    pub async fn apply_permissions(&self) -> Result<()> {
        if !self.has_outdated_permissions() {
            return Ok(());
        }
        let (stored, context) = (self.chat.stored(), &self.room.context);
        let Some((session_id, known)) = stored.session_id.zip(stored.conversation) else { return Ok(()) };
        let preset = self.room.settings().permissions.clone();
        let applied = Some(preset.clone().unwrap_or_default());
        // One that has just been made has DSH's default.
        if known.permissions.is_some() || preset.is_some() {
            let change = Permissions { session_id: session_id.to_string(), preset };
            context.control()?.set_permissions.call(change).await.map_err(dsh(Detail::ConversationNotCreated))?;
        }
        let note = move |tables: Tables<'_>| tables.change_conversation(&session_id, |it| it.permissions = applied);
        context.change_chat(&self.chat, Flush::Now, note).await
    }
}
