//! Gives a chat its conversation: made at the first trigger, and made anew when it can no longer be used.

use super::in_room::InRoom;
use crate::audience::{Audience, Place};
use crate::bridge::error::{Result, dsh};
use crate::bridge::status::codes::Detail;
use crate::dsh::control::{ListedConversation, Listing, ModelChoice, NewConversation};
use crate::dsh::handoff::Handoff;
use crate::ids::{ChatId, SessionId};
use crate::journal::chat::StoredChat;
use crate::journal::database::Flush;
use crate::journal::tables::Tables;
use crate::support::random_hex;
use crate::text;

const ARCHIVED: &str = "The conversation was archived, so a new one starts here.";
pub const DELETED: &str = "The conversation was deleted, so a new one starts here.";
const MOVED: &str = "The workspace has changed, so the conversation has too.";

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
        tables.change_chat(self.chat, |state| (state.new, state.made, state.pinned) = (new, new, true))?;
        tables.own(self.chat, &session_id, &self.workspace_id, self.place)?;
        tables.change_conversation(&session_id, |conversation| {
            conversation.made |= new;
            // Outside the main room, only an owner's `!resume` leads to one that was lent.
            conversation.audience.lent &= self.place.main;
        })?;
        Ok(true)
    }
}

/// In the form of DSH's own.
fn new_session_id() -> SessionId {
    let groups = [8, 4, 4, 4, 12].map(random_hex);
    format!("session-{}", groups.join("-")).into()
}

impl InRoom {
    /// A thread follows its room until it is moved itself.
    pub fn workspace_id(&self) -> Result<String> {
        let chat = if self.chat.stored().state.moved.is_some() { &self.chat } else { &self.room.own_chat };
        Ok(chat.workspace_id(&self.room.settings()).ok_or(Detail::NoWorkspace)?)
    }

    /// The conversation, with its tools and ready for a message. `None` while the main room waits for one.
    pub async fn conversation(&self) -> Result<Option<Handoff>> {
        let (context, workspace_id) = (&self.room.context, self.workspace_id()?);
        self.leave_if_barred(self.place()).await?;
        if !self.is_main() {
            self.replace_if_unusable(&workspace_id).await?;
        }
        let StoredChat { session_id: Some(session_id), state, .. } = self.chat.stored() else { return Ok(None) };
        if state.new {
            self.create(&session_id, &workspace_id).await?;
        }
        self.own().await?;
        self.apply_permissions().await?;
        if let Some((provider, model)) = state.model {
            let choice = ModelChoice { session_id: session_id.to_string(), provider, model };
            // The model may have gone from DSH since it was chosen, which must not hold the chat up.
            let _ = context
                .control()?
                .select_model
                .call(choice)
                .await
                .inspect_err(|error| tracing::warn!("cannot choose the model: {error}"));
        }
        self.chat.memory().settings = Some(self.room.settings());
        context.register_tools(&self.chat).await?;
        Ok(Some(context.handoff(&session_id)))
    }

    /// Gives the conversation the tools of the present settings if it is awake. A cold one gets them as it wakes.
    pub async fn update_tools(&self) -> Result<()> {
        self.chat.memory().settings = Some(self.room.settings());
        let context = &self.room.context;
        if self.chat.session_id().is_some_and(|session_id| context.conversations.is_live(&session_id)) {
            return context.register_tools(&self.chat).await;
        }
        self.chat.memory().registered = None;
        Ok(())
    }

    /// Puts on record that the conversation has served this room, so that it never goes to another by itself.
    pub async fn own(&self) -> Result<()> {
        let (stored, place) = (self.chat.stored(), self.place());
        let on_record =
            stored.conversation.is_some_and(|known| known.workspace_id.is_some() && known.audience.has_served(place));
        let Some(session_id) = stored.session_id.filter(|_| !on_record) else { return Ok(()) };
        let workspace_id = self.workspace_id()?;
        self.room
            .context
            .change_chat(&self.chat, Flush::Now, move |tables| {
                // We put our own on record as we make them.
                let is_lent = tables.owner_of(session_id.as_str())?.is_none();
                tables.own(stored.id, &session_id, &workspace_id, place)?;
                tables.change_conversation(&session_id, |conversation| conversation.audience.lent |= is_lent)
            })
            .await
    }

    async fn replace_if_unusable(&self, workspace_id: &str) -> Result<()> {
        let StoredChat { session_id, state, conversation, .. } = self.chat.stored();
        let moved = conversation.and_then(|known| known.workspace_id).is_some_and(|known| known != workspace_id);
        let listing = self.listing(workspace_id, session_id.as_ref()).await?;
        let (switch, notice) = match (session_id, listing) {
            (None, _) => (self.fresh(workspace_id), None),
            _ if moved => (self.return_to(workspace_id).await?, Some(MOVED)),
            (_, Listing::Archived) => (self.fresh(workspace_id), Some(ARCHIVED)),
            (_, Listing::Unlisted) if !state.new => (self.fresh(workspace_id), Some(DELETED)),
            _ => return Ok(()),
        };
        let notices = notice.map(|text| self.notice(text, None, None)).into_iter().collect();
        self.commit_and_post(notices, |tables| switch.apply(tables)).await
    }

    pub async fn listing(&self, workspace_id: &str, session_id: Option<&SessionId>) -> Result<Listing> {
        let asked = ListedConversation {
            workspace_id: workspace_id.to_owned(),
            session_id: session_id.map(SessionId::to_string).unwrap_or_default(),
        };
        match self.room.context.control()?.listing.call(asked).await.map_err(dsh(Detail::SessionInspectionFailed))? {
            Listing::NoWorkspace => Err(Detail::WorkspaceNotFound.into()),
            listing => Ok(listing),
        }
    }

    pub fn fresh(&self, workspace_id: &str) -> Switch {
        Switch { chat: self.chat.id, workspace_id: workspace_id.to_owned(), existing: None, place: self.place() }
    }

    /// The chat's last conversation in a workspace, or else a new one.
    pub async fn return_to(&self, workspace_id: &str) -> Result<Switch> {
        let switch = self.fresh(workspace_id);
        let (chat, workspace, place) = (switch.chat, switch.workspace_id.clone(), switch.place);
        let all = self.room.open.journal().read(move |tables| tables.conversations_of(chat, &workspace)).await?;
        // Even the main room does not go back by itself to what was said in private.
        let fits = |audience: &Audience| audience.bar(place).is_none() && audience.private <= place.private;
        let last = all.into_iter().find(|(_, audience)| fits(audience)).map(|(session_id, _)| session_id);
        let usable = self.listing(workspace_id, last.as_ref()).await? == Listing::Listed;
        Ok(Switch { existing: last.filter(|_| usable), ..switch })
    }

    async fn create(&self, session_id: &SessionId, workspace_id: &str) -> Result<()> {
        let (settings, mut title) = (self.room.settings(), self.room.name());
        if let Some(root) = &self.chat.thread {
            let opening = self
                .room
                .quotes
                .find(&self.room.open, root)
                .await
                .ok()
                .flatten()
                .and_then(|root| root.opening.filter(|_| self.room.shows(&root.sender)));
            title = format!("{}: {}", text::line(&title, 40), text::line(opening.as_deref().unwrap_or("thread"), 40));
        }
        let conversation = NewConversation {
            workspace_id: workspace_id.to_owned(),
            session_id: session_id.to_string(),
            title,
            preset: settings.preset.clone(),
            permissions: settings.permissions.clone(),
        };
        self.room.context.control()?.create.call(conversation).await.map_err(dsh(Detail::ConversationNotCreated))
    }
}
