//! All that the card shows of the running bridge.

use std::collections::{HashMap, HashSet};

use futures_util::future::OptionFuture;
use napi_derive::napi;
use serde_json::{Value, json};

use crate::bridge::served::rooms::Rooms;
use crate::bridge::status::codes::State;
use crate::bridge::status::report::Readiness;
use crate::bridge::supervisor::Bridge;
use crate::bridge::work::usage;
use crate::config::WarningKind;
use crate::dsh::host::SessionFacts;
use crate::support::lock;

#[napi(object, object_from_js = false)]
pub struct Overview {
    pub readiness: Readiness,
    /// By the ID of each room that is served.
    pub rooms: HashMap<String, RoomView>,
    /// The settings of rooms that are not served, each as JSON.
    pub unserved: HashMap<String, String>,
    /// A main room is set, or a key that only one would use.
    pub has_main: bool,
    /// The account serves no room, and is there for crosstalk's other machines.
    pub only_crosstalk: bool,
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

/// Who may do what in a room, and what is at work there.
#[napi(object, object_from_js = false)]
pub struct RoomView {
    #[napi(ts_type = "'full' | 'ask' | 'talk' | 'none'")]
    pub guests: Value,
    pub approvers: Vec<String>,
    pub allowed_senders: Vec<String>,
    pub permissions: Option<String>,
    pub tokens: i64,
    pub daily_tokens: Option<i64>,
    pub tasks: Vec<String>,
}

async fn views(rooms: &Rooms) -> HashMap<String, RoomView> {
    let spenders = rooms.account.journal.read(|tables| tables.rooms_with_usage()).await.unwrap_or_default();
    let mut views = HashMap::new();
    for room in rooms.all_served() {
        let (policy, key, owned) =
            (room.policy(), room.open.key, |ids: Vec<&str>| ids.into_iter().map(Into::into).collect());
        let view = RoomView {
            guests: json!(policy.guests),
            approvers: owned(policy.approvers.typed()),
            allowed_senders: owned(policy.allowed_senders.typed()),
            permissions: policy.permissions.clone(),
            tokens: if spenders.contains(&key) { usage::today(&room, Some(key)).await.unwrap_or(0) } else { 0 },
            daily_tokens: policy.daily_tokens,
            tasks: room.chats().iter().filter_map(|chat| chat.task().and(chat.name())).collect(),
        };
        views.insert(room.open.room.id.to_string(), view);
    }
    views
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
        let (settings, served) = (context.settings(), self.rooms());
        let rooms = OptionFuture::from(served.as_deref().map(views)).await.unwrap_or_default();
        let in_use: HashSet<_> = served.iter().flat_map(|it| it.all_served()).flat_map(|it| it.ids.clone()).collect();
        let is_unserved = |id| readiness.state == State::Bound && !in_use.contains(id) && !settings.lists(id);
        let unserved = settings.with_entries().filter(|(id, _)| is_unserved(*id));
        let unserved = unserved.map(|(id, entry)| (id.to_string(), entry.to_string())).collect();
        let saved = lock(&self.saved);
        let signed_out = matches!(&saved.credentials, Some(Ok(credentials)) if credentials.is_empty());
        Overview {
            rooms,
            unserved,
            has_main: settings.main_room.is_some()
                || (settings.account.is_some() && !settings.has_other_rooms() && readiness.remote.is_none())
                || settings.warnings.iter().any(|warning| warning.kind == WarningKind::Unused),
            only_crosstalk: readiness.remote.is_some()
                && readiness.field.as_deref() == Some("roomId")
                && saved.invalid.is_none(),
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
