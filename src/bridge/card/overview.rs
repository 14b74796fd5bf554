//! All that the card shows of the running bridge.

use napi_derive::napi;

use crate::bridge::status::report::{Readiness, RoomStatus};
use crate::bridge::supervisor::Bridge;
use crate::dsh::host::SessionFacts;
use crate::support::lock;

#[napi(object, object_from_js = false)]
pub struct Overview {
    pub readiness: Readiness,
    pub rooms: Option<Vec<RoomStatus>>,
    pub conversation: Option<ConversationView>,
    /// What `keepConversation` would bind at the next start.
    pub kept: Option<ConversationView>,
    /// No account is signed in, so the card offers the set-up.
    pub first_run: Option<bool>,
    /// It serves more than a main room.
    pub many_rooms: Option<bool>,
    /// Under the settings in force, every member of the main room can have the agent do anything.
    pub open_to_all: Option<bool>,
}

#[napi(object, object_from_js = false)]
#[derive(Clone)]
pub struct ConversationView {
    pub title: Option<String>,
    pub preset: Option<String>,
    pub approval_policy: Option<String>,
    pub takes_images: bool,
}

impl Bridge {
    pub async fn overview(&self) -> Overview {
        let (context, readiness) = (&self.context, self.readiness_with_titles().await);
        let mut conversation = None;
        if let Some(session_id) = readiness.session_id.clone()
            && let Ok(Some(SessionFacts { title, preset, approval_policy, .. })) =
                context.sessions.inspect.call(session_id.clone()).await
        {
            let takes_images = context.host.takes_images.call(session_id).await.unwrap_or(false);
            conversation = Some(ConversationView { title, preset, approval_policy, takes_images });
        }
        let keeps = self.main_chat().is_some_and(|chat| {
            let memory = chat.memory();
            memory.stored.state.pinned || memory.settings.as_ref().is_some_and(|settings| settings.keep_conversation)
        });
        let (settings, saved) = (context.settings(), lock(&self.saved));
        let signed_out = matches!(&saved.credentials, Some(Ok(credentials)) if credentials.is_empty());
        Overview {
            rooms: readiness.rooms.clone(),
            readiness,
            kept: conversation.clone().filter(|_| keeps),
            conversation,
            first_run: Some(
                saved.invalid.is_none() && settings.main_room.is_none() && (settings.account.is_none() || signed_out),
            ),
            many_rooms: Some(settings.has_other_rooms()),
            open_to_all: Some(settings.is_open_to_all()),
        }
    }

    /// The main room chooses again.
    pub fn forget_conversation(&self) {
        self.context.main.hints().forget = true;
        self.context.main.changed.notify_one();
    }
}
