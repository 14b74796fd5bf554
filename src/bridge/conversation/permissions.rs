//! Applies a change of the setting `permissions` once, so that a later choice in DSH holds until the next change.

use std::sync::Arc;

use crate::bridge::error::{Result, dsh};
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::status::codes::Detail;
use crate::dsh::control::Permissions;
use crate::journal::database::Flush;
use crate::journal::tables::Tables;

fn has_outdated_permissions(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> bool {
    let settings = room.policy();
    let wanted = Some(settings.permissions.as_deref().unwrap_or_default());
    let memory = chat.memory();
    memory.stored.conversation.as_ref().is_some_and(|known| known.made && known.permissions.as_deref() != wanted)
}

/// For a conversation that is awake, whose next turn may not be the room's. If it fails, the room's next request waits.
pub fn follow_permissions(room: &Arc<ServedRoom>, chat: &Arc<Chat>) {
    let is_live = room.session_id(chat).is_some_and(|id| room.context.conversations.is_live(&id));
    if is_live && has_outdated_permissions(room, chat) {
        let (tasks, room, chat) = (&room.open.tasks, room.clone(), chat.clone());
        tasks.spawn(async move {
            apply_permissions(&room, &chat).await.inspect_err(|error| chat.fault.set(&room.open.room.id, error)).ok()
        });
    }
}

/// It wakes the conversation if there is a change.
pub async fn apply_permissions(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> Result<()> {
    if !has_outdated_permissions(room, chat) {
        return Ok(());
    }
    let (stored, context) = (chat.stored(), &room.context);
    let Some((session_id, known)) = stored.session_id.zip(stored.conversation) else { return Ok(()) };
    let preset = room.policy().permissions.clone();
    let applied = Some(preset.clone().unwrap_or_default());
    // One that has just been made has DSH's default.
    if known.permissions.is_some() || preset.is_some() {
        let change = Permissions { session_id: session_id.to_string(), preset };
        context.host.control.set_permissions.call(change).await.map_err(dsh(Detail::ConversationNotCreated))?;
    }
    let note = move |tables: Tables<'_>| tables.change_conversation(&session_id, |it| it.permissions = applied);
    context.change_chat(chat, Flush::Now, note).await
}
