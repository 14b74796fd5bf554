//! What DSH and remote crosstalk ask of the running bridge.

use std::sync::Arc;

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::chat::typing;
use super::decisions::approvals;
use super::desk;
use super::error::Result;
use super::open_room::OpenRoom;
use super::policy::room::Policy;
use super::served::chats::Chat;
use super::served::request::{Request, Resolution};
use super::served::room::ServedRoom;
use super::status::codes::Detail;
use super::supervisor::{Bridge, Connection};
use super::tools::call::{Invocation, ToolError};
use crate::dsh::workers::Worker;
use crate::ids::ChatId;
use crate::journal::room::StoredRoom;
use crate::support::lock;

pub struct ToolCall {
    pub name: String,
    pub arguments: Value,
    pub session_id: String,
    pub call_id: String,
    pub cwd: Option<String>,
}

impl Bridge {
    pub fn main_chat(&self) -> Option<Arc<Chat>> {
        self.rooms()
            .and_then(|rooms| rooms.main_room())
            .map(|room| room.own_chat.clone())
            .or_else(|| lock(&self.early_main).clone())
    }

    /// The chat with its room, while that is served.
    pub(super) fn served(&self, chat: Option<Arc<Chat>>) -> Option<(Arc<ServedRoom>, Arc<Chat>)> {
        self.rooms()?.room_of(chat.as_ref()?).zip(chat)
    }

    pub async fn call_tool(&self, call: ToolCall, cancel: &CancellationToken) -> std::result::Result<Value, ToolError> {
        let chat = self.context.chats.of_session(&call.session_id).ok_or(ToolError::NoRoom)?;
        let Some((rooms, (room, chat))) = &self.rooms().zip(self.served(Some(chat))) else {
            return Err(ToolError::NotReady(self.readiness().await.detail.unwrap_or(Detail::ServerUnreachable)));
        };
        let (session_id, cwd) = (&call.session_id.into(), call.cwd.as_deref());
        Invocation { rooms, room, chat, session_id, call_id: &call.call_id, cwd, cancel }
            .run(&call.name, call.arguments)
            .await
    }

    /// The chat that a conversation or a subagent works for now, or else its own, if that chat hears of its requests.
    fn chat_for_requests(&self, session_id: &str) -> Option<ChatId> {
        let (chats, worker) = (&self.context.chats, self.context.conversations.worker(session_id));
        let has = |chat: &Chat, wanted: fn(&Policy) -> bool| chat.memory().settings.as_deref().is_none_or(wanted);
        let asked = worker.and_then(|Worker { root, asker, .. }| match chats.of_asker(&asker) {
            // A guest's request must expire even where only the browser shows it.
            Some(_) if !asker.rights.is_full() => Some(asker.chat),
            Some(chat) => has(&chat, |policy| policy.has_approvers() && policy.gives_notices).then_some(chat.id),
            // The chat is not loaded yet, and posts the request as its room starts.
            None => (root == asker.session_id).then_some(asker.chat),
        });
        // A thread from the desk is shown only the turns that it has been given.
        let own = || {
            chats
                .of_session(session_id)
                .filter(|chat| chat.session_id().is_some() && has(chat, Policy::has_approvers) && chat.desk().is_none())
        };
        asked.or_else(|| own().map(|chat| chat.id))
    }

    pub fn takes_requests(&self, session_id: &str) -> bool {
        self.chat_for_requests(session_id).is_some() || self.context.away.has_turn_of(session_id)
    }

    pub fn open_request(&self, request: Request) {
        let Some(id) = self.chat_for_requests(&request.session_id) else {
            return desk::noting::note_request(&self.context, &request.session_id);
        };
        let worker = self.context.conversations.worker(&request.session_id);
        if let Some(open) = self.context.requests.open(id, worker, request)
            && let Some((rooms, (room, chat))) = self.rooms().zip(self.served(self.context.chats.get(id)))
        {
            approvals::attend_to(rooms, room, chat, open);
        }
    }

    pub fn resolve_request(&self, id: String, resolution: Resolution) {
        let Some(open) = self.context.requests.matching(|open| open.request.id == id).pop() else { return };
        match self.served(self.context.chats.get(open.chat)) {
            Some((room, chat)) => {
                drop(room.open.tasks.spawn(approvals::close_request(room.clone(), chat, id, resolution)))
            }
            None => drop(self.context.requests.close(&id)),
        }
    }

    /// A room for remote crosstalk, which needs no main room and no workspace.
    pub async fn open_remote_room(self: &Arc<Self>, room: &str) -> Result<(Arc<OpenRoom>, StoredRoom)> {
        self.until_configured().await;
        self.connect(false);
        let mut connections = self.connection.subscribe();
        let connected = connections
            .wait_for(|connection| connection.as_ref().is_none_or(|connection| connection.rooms.is_some()))
            .await;
        match connected.ok().and_then(|connection| connection.clone()) {
            Some(Connection { rooms: Some(rooms), .. }) => rooms.open_remote_room(room).await,
            _ if lock(&self.saved).invalid.is_some() => Err(Detail::InvalidSettings.into()),
            _ => Err(Detail::NoAccount.into()),
        }
    }

    /// The row is stopping.
    pub async fn close(self: Arc<Self>) {
        let _ = super::work::usage::store(&self.context).await;
        let Some(rooms) = self.rooms() else { return };
        super::scripts::rooms::write_down(&rooms).await;
        let mut typing = rooms.all_served();
        typing.retain(|room| *room.typing.borrow() > 0);
        futures_util::future::join_all(typing.iter().map(|room| typing::set(room, false))).await;
        // A renewal that is cut off may cost the sign-in.
        rooms.account.client.api.session.is_rejected().await;
    }
}
