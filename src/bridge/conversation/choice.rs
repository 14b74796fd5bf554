//! Gives a chat its conversation: made at the first trigger, and made anew when it can no longer be used.

use std::sync::Arc;

use crate::audience::{Audience, Place};
use crate::bridge::conversation::permissions;
use crate::bridge::error::{Result, dsh};
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::status::codes::Detail;
use crate::bridge::texts::catalogue::words;
use crate::dsh::control::{ListedConversation, Listing, ModelChoice, NewConversation};
use crate::dsh::handoff::Handoff;
use crate::ids::{ChatId, SessionId};
use crate::journal::chat::StoredChat;
use crate::journal::database::Flush;
use crate::journal::record::{Kind, Waiting};
use crate::journal::tables::Tables;
use crate::support::random_hex;
use crate::text;

/// The conversation that a chat is to have next.
pub struct Switch {
    pub chat: ChatId,
    pub workspace_id: String,
    /// Absent for a new one.
    pub existing: Option<SessionId>,
    pub place: Place,
}

impl Switch {
    /// A new conversation's ID is stored before DSH is asked, so a crash in between makes no second one.
    pub fn apply(self, tables: Tables<'_>) -> crate::journal::error::Result<bool> {
        let new = self.existing.is_none();
        let session_id = self.existing.unwrap_or_else(new_session_id);
        tables.set_session(self.chat, Some(&session_id))?;
        tables.change_chat(self.chat, |state| (state.new, state.pinned) = (new, true))?;
        tables.own(self.chat, &session_id, &self.workspace_id, self.place)?;
        tables.change_conversation(&session_id, |conversation| {
            conversation.made |= new;
            // Outside the main room, a conversation that was begun in DSH comes only by an owner's `!resume`.
            conversation.audience.lent &= self.place.takes_conversation;
        })?;
        Ok(true)
    }
}

/// It looks like the IDs that DSH makes.
fn new_session_id() -> SessionId {
    let groups = [8, 4, 4, 4, 12].map(random_hex);
    format!("session-{}", groups.join("-")).into()
}

/// The conversation, with its tools and ready for a message. `None` while the chat waits to take one from DSH.
pub async fn conversation(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> Result<Option<Handoff>> {
    let (context, workspace_id) = (&room.context, room.workspace_id(chat)?);
    if !room.takes_conversation(chat) {
        replace_if_unusable(room, chat, &workspace_id).await?;
    }
    let StoredChat { session_id: Some(session_id), state, .. } = chat.stored() else { return Ok(None) };
    if state.new {
        create(room, chat, &session_id, &workspace_id).await?;
    }
    own(room, chat).await?;
    permissions::apply_permissions(room, chat).await?;
    if let Some((provider, model)) = state.model {
        let choice = ModelChoice { session_id: session_id.to_string(), provider, model };
        // The model may have gone from DSH since it was chosen, which must not hold the chat up.
        let _ = context
            .host
            .control
            .select_model
            .call(choice)
            .await
            .inspect_err(|error| tracing::warn!("cannot choose the model: {error}"));
    }
    chat.memory().settings = Some(room.policy());
    context.register_tools(chat).await?;
    Ok(Some(context.handoff(&session_id)))
}

/// Gives the conversation the tools of the present settings if it is awake. A cold one gets them as it wakes.
pub async fn update_tools(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> Result<()> {
    chat.memory().settings = Some(room.policy());
    let context = &room.context;
    if chat.session_id().is_some_and(|session_id| context.conversations.is_live(&session_id)) {
        return context.register_tools(chat).await;
    }
    chat.memory().registered = None;
    Ok(())
}

/// A `!use` holds until the setting changes, and does not come back with the old value.
pub async fn end_move(room: &ServedRoom, chat: &Arc<Chat>) -> Result<()> {
    let (id, setting) = (chat.id, room.policy().workspace_id.clone());
    if chat.memory().stored.state.moved.as_ref().is_none_or(|moved| moved.setting == setting) {
        return Ok(());
    }
    room.context.change_chat(chat, Flush::Now, move |tables| tables.change_chat(id, |state| state.moved = None)).await
}

/// Puts on record that the conversation has served this room, so that it never goes to another by itself.
pub async fn own(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> Result<()> {
    let (stored, place) = (chat.stored(), room.place(chat));
    let on_record =
        stored.conversation.is_some_and(|known| known.workspace_id.is_some() && known.audience.has_served(place));
    let Some(session_id) = stored.session_id.filter(|_| !on_record) else { return Ok(()) };
    let workspace_id = room.workspace_id(chat)?;
    room.context
        .change_chat(chat, Flush::Now, move |tables| {
            // A conversation that we create is recorded at that moment.
            let is_lent = tables.owner_of(session_id.as_str())?.is_none();
            tables.own(stored.id, &session_id, &workspace_id, place)?;
            tables.change_conversation(&session_id, |conversation| conversation.audience.lent |= is_lent)
        })
        .await
}

async fn replace_if_unusable(room: &Arc<ServedRoom>, chat: &Arc<Chat>, workspace_id: &str) -> Result<()> {
    let StoredChat { session_id, state, conversation, .. } = chat.stored();
    if let Some(desk) = chat.desk().filter(|desk| session_id.iter().all(|own| own == desk))
        && take_from_desk(room, chat, desk, workspace_id).await?
    {
        return Ok(());
    }
    let moved = conversation.and_then(|known| known.workspace_id).is_some_and(|known| known != workspace_id);
    let listing = listing(room, workspace_id, session_id.as_ref()).await?;
    let (switch, notice) = match (session_id, listing) {
        (None, _) => (fresh(room, chat, workspace_id), None),
        _ if moved => (return_to(room, chat, workspace_id).await?, Some("workspace-changed")),
        (_, Listing::Archived) => (fresh(room, chat, workspace_id), Some("conversation-archived")),
        (_, Listing::Unlisted) if !state.new => (fresh(room, chat, workspace_id), Some("conversation-deleted")),
        _ => return Ok(()),
    };
    let notices = notice.map(|id| chat.notice(&words!(room.language(), id), None, None)).into_iter().collect();
    room.commit_and_post(chat, notices, |tables| switch.apply(tables)).await
}

/// Tells whether the thread has the conversation, which need not be in any workspace.
async fn take_from_desk(room: &Arc<ServedRoom>, chat: &Arc<Chat>, desk: SessionId, workspace_id: &str) -> Result<bool> {
    let context = &room.context;
    let facts =
        context.sessions.summarize.call(desk.to_string()).await.map_err(dsh(Detail::SessionInspectionFailed))?;
    let holder = context.chats.of_session(desk.as_str());
    let is_usable = facts.is_some_and(|facts| facts.is_eligible())
        && room.refuses_desk().is_none()
        && holder.as_ref().is_none_or(|holder| holder.id == chat.id);
    if is_usable && holder.is_none() {
        context.away.change(|away| away.taken_back.retain(|other| *other != desk));
        let switch = Switch { existing: Some(desk), ..fresh(room, chat, workspace_id) };
        room.commit_and_post(chat, Vec::new(), |tables| switch.apply(tables)).await?;
    }
    Ok(is_usable)
}

pub async fn listing(room: &ServedRoom, workspace_id: &str, session_id: Option<&SessionId>) -> Result<Listing> {
    let asked = ListedConversation {
        workspace_id: workspace_id.to_owned(),
        session_id: session_id.map(SessionId::to_string).unwrap_or_default(),
    };
    match room.context.host.control.listing.call(asked).await.map_err(dsh(Detail::SessionInspectionFailed))? {
        Listing::NoWorkspace => Err(Detail::WorkspaceNotFound.into()),
        listing => Ok(listing),
    }
}

pub fn fresh(room: &Arc<ServedRoom>, chat: &Arc<Chat>, workspace_id: &str) -> Switch {
    Switch { chat: chat.id, workspace_id: workspace_id.to_owned(), existing: None, place: room.place(chat) }
}

/// The chat's last conversation in a workspace, or else a new one.
pub async fn return_to(room: &Arc<ServedRoom>, chat: &Arc<Chat>, workspace_id: &str) -> Result<Switch> {
    let switch = fresh(room, chat, workspace_id);
    let (chat, workspace, place) = (switch.chat, switch.workspace_id.clone(), switch.place);
    let all = room.open.journal().read(move |tables| tables.conversations_of(chat, &workspace)).await?;
    // Even the main room does not go back by itself to what was said in private.
    let fits = |audience: &Audience| audience.bar(place).is_none() && audience.private <= place.private;
    let last = all.into_iter().find(|(_, audience)| fits(audience)).map(|(session_id, _)| session_id);
    let usable = listing(room, workspace_id, last.as_ref()).await? == Listing::Listed;
    Ok(Switch { existing: last.filter(|_| usable), ..switch })
}

/// A new conversation's title: the first words of its request, or `None` if no request waits.
async fn title(room: &ServedRoom, chat: &Chat) -> Result<Option<String>> {
    let (key, id) = (room.open.key, chat.id);
    let next = room.open.journal().read(move |tables| tables.next_waiting(key, id, 1)).await?.pop();
    let Some(Waiting { record, .. }) = next.filter(|next| next.kind == Kind::Trigger) else { return Ok(None) };
    let mut subject = record.attachment.filter(|_| record.bare).map_or(record.text, |file| file.name);
    if let Some(root) = chat.thread.as_ref().filter(|_| chat.name().is_none()) {
        let root = room.quotes.find(&room.open, root).await.ok().flatten().filter(|root| room.shows(&root.sender));
        subject = root.and_then(|root| root.opening).unwrap_or(subject);
    }
    let subject = text::line(subject.trim(), 50);
    Ok(Some(match subject.contains(|c| !text::is_blank(c)) {
        true if room.policy().direct => subject,
        true => format!("{subject} ({})", text::line(&room.name(), 24)),
        false => room.name(),
    }))
}

async fn create(room: &Arc<ServedRoom>, chat: &Arc<Chat>, session_id: &SessionId, workspace_id: &str) -> Result<()> {
    let (settings, title) = (room.policy(), title(room, chat).await?);
    // Once it has been applied, `!permission` may have changed it.
    let is_applied = chat.stored().conversation.is_some_and(|known| known.permissions.is_some());
    let conversation = NewConversation {
        workspace_id: workspace_id.to_owned(),
        session_id: session_id.to_string(),
        title,
        preset: chat.task().and_then(|task| task.preset).or(settings.preset.clone()),
        permissions: settings.permissions.clone().filter(|_| !is_applied),
    };
    room.context.host.control.create.call(conversation).await.map_err(dsh(Detail::ConversationNotCreated))
}
