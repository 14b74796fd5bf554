//! A chat's name in crosstalk follows it from one conversation to the next.

use std::sync::Arc;

use crate::bridge::error::Result;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::journal::database::Flush;

/// Gives the chat's present conversation the name that `!name` gave the chat, or its task's.
pub async fn follow(room: &ServedRoom, chat: &Arc<Chat>) -> Result<()> {
    let (context, id) = (&room.context, chat.id);
    let of_task = || Some((chat.name().filter(|_| chat.task().is_some())?, None));
    let named = chat.memory().stored.state.peer_name.clone();
    let (Some((name, holder)), Some(session_id)) = (named.or_else(of_task), chat.session_id()) else { return Ok(()) };
    let Some(peers) = context.conversations.peers().filter(|_| holder.as_ref() != Some(&session_id)) else {
        return Ok(());
    };
    peers.admit(&session_id).await;
    holder.inspect(|holder| peers.take_name(holder, &name));
    if peers.rename(&session_id, &name).is_err() {
        return Ok(());
    }
    let named = Some((name, Some(session_id)));
    context.change_chat(chat, Flush::Later, move |tables| tables.change_chat(id, |state| state.peer_name = named)).await
}
