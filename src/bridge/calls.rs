//! What DSH and remote crosstalk ask of the running bridge.

use std::sync::Arc;

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::chat::in_room::InRoom;
use super::chat::registry::Chat;
use super::chat::request::{Request, Resolution};
use super::chat::{later, typing};
use super::config::room::Reply;
use super::error::Result;
use super::room::open::OpenRoom;
use super::status::codes::Detail;
use super::supervisor::{Bridge, Connection};
use super::tools::call::{Invocation, ToolError};
use super::tools::specs;
use crate::dsh::conversations::Observer;
use crate::dsh::host::{Happening, SessionEvent};
use crate::journal::room::StoredRoom;
use crate::support::lock;

pub struct ToolCall {
    pub name: String,
    pub arguments: Value,
    pub session_id: Option<String>,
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

    /// A program that knows only one room names no conversation.
    fn chat_of(&self, session_id: Option<&str>) -> Option<Arc<Chat>> {
        session_id.map_or_else(|| self.main_chat(), |session_id| self.context.chats.of_session(session_id))
    }

    fn in_room(&self, chat: Arc<Chat>) -> Option<InRoom> {
        self.rooms()?.in_room(chat)
    }

    pub async fn call_tool(&self, call: ToolCall, cancel: &CancellationToken) -> std::result::Result<Value, ToolError> {
        let chat = self.chat_of(call.session_id.as_deref());
        if chat.is_none() && call.session_id.is_some() {
            return Err(ToolError::NoRoom);
        }
        let Some(chat) = chat.and_then(|chat| self.in_room(chat)) else {
            return Err(ToolError::NotReady(self.readiness().await.detail.unwrap_or(Detail::ServerUnreachable)));
        };
        let session_id = call.session_id.map(Into::into).or_else(|| chat.chat.session_id()).ok_or(ToolError::NoRoom)?;
        Invocation { chat: &chat, session_id: &session_id, call_id: &call.call_id, cwd: call.cwd.as_deref(), cancel }
            .run(&call.name, call.arguments)
            .await
    }

    /// Asking in the room about a send would publish its text, so that stays in the browser.
    pub fn open_request(&self, request: Request) {
        let has_approvers =
            |chat: &Arc<Chat>| chat.memory().settings.as_ref().is_some_and(|settings| settings.has_approvers());
        let Some(chat) = self.chat_of(request.session_id.as_deref()).filter(has_approvers) else { return };
        if !request.tool_name.as_deref().is_some_and(specs::sends)
            && let Some(open) = self.context.requests.open(
                chat.id,
                self.in_room(chat.clone()).and_then(|chat| chat.running_turn()?.thread),
                request,
            )
            && let Some(chat) = self.in_room(chat).filter(|chat| !chat.is_exposed())
        {
            chat.room.spawn(chat.clone().post_request(open));
        }
    }

    pub fn resolve_request(&self, id: String, resolution: Resolution) {
        let Some(open) = self.context.requests.matching(|open| open.request.id == id).pop() else { return };
        match self.context.chats.get(open.chat).and_then(|chat| self.in_room(chat)) {
            Some(chat) => drop(chat.room.open.tasks.spawn(chat.clone().close_request(id, resolution))),
            None => drop(self.context.requests.close(&id)),
        }
    }

    /// A room for remote crosstalk, which needs no main room and no workspace.
    pub async fn lend(self: &Arc<Self>, room: &str) -> Result<(Arc<OpenRoom>, StoredRoom)> {
        self.until_configured().await;
        self.connect(false);
        let mut connections = self.connection.subscribe();
        let connected = connections
            .wait_for(|connection| connection.as_ref().is_none_or(|connection| connection.rooms.is_some()))
            .await;
        match connected.ok().and_then(|connection| connection.clone()) {
            Some(Connection { rooms: Some(rooms), .. }) => rooms.lend(room).await,
            _ if lock(&self.saved).invalid.is_some() => Err(Detail::InvalidSettings.into()),
            _ => Err(Detail::NoAccount.into()),
        }
    }

    /// The row is stopping.
    pub async fn close(self: Arc<Self>) {
        let Some(rooms) = self.rooms() else { return };
        let mut typing: Vec<_> = rooms.table().served.values().cloned().collect();
        typing.retain(|room| *room.typing.borrow() > 0);
        futures_util::future::join_all(typing.iter().map(|room| typing::set(room, false))).await;
    }
}

impl Observer for Bridge {
    fn observe(&self, event: &SessionEvent, _: bool) {
        self.context.main.observe(event);
        if !matches!(event.kind, Happening::Step | Happening::ToolResult) {
            return;
        }
        let answers =
            |chat: &Arc<Chat>| chat.memory().settings.as_ref().is_some_and(|settings| settings.reply != Reply::Tools);
        let Some(chat) = self.context.chats.of_session(&event.session_id).filter(answers) else { return };
        let (handoff, in_room) = (self.context.handoff(&event.session_id.as_str().into()), self.in_room(chat.clone()));
        if event.kind == Happening::ToolResult {
            if later::note_work(&chat, &handoff) {
                in_room.inspect(InRoom::store_work);
            }
            return;
        }
        later::adopt(&chat, &handoff, in_room.as_ref().is_some_and(|chat| chat.room.profile().role.private));
        if let Some(chat) = in_room {
            chat.take_up_later_turns();
            chat.tell_of_reports_elsewhere(&handoff);
        }
    }
}
