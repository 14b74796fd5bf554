//! What DSH and remote crosstalk ask of the running bridge.

use std::sync::Arc;

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::chat::in_room::InRoom;
use super::chat::registry::Chat;
use super::chat::request::{Request, Resolution};
use super::chat::{later, typing};
use super::config::room::{Reply, RoomSettings};
use super::error::Result;
use super::room::open::OpenRoom;
use super::status::codes::Detail;
use super::supervisor::{Bridge, Connection};
use super::tools::call::{Invocation, ToolError};
use crate::dsh::conversations::Observer;
use crate::dsh::gate::NO_APPROVALS;
use crate::dsh::host::{Happening, SessionEvent};
use crate::dsh::workers::Worker;
use crate::ids::ChatId;
use crate::journal::room::StoredRoom;
use crate::rights::Asker;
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

    /// The chat that a conversation or a subagent works for now, or else its own, if that chat hears of its requests.
    fn chat_for_requests(&self, session_id: Option<&str>) -> Option<Arc<Chat>> {
        let has =
            |chat: &Arc<Chat>, wanted: fn(&RoomSettings) -> bool| chat.memory().settings.as_deref().is_some_and(wanted);
        let worker = session_id.and_then(|id| self.context.conversations.worker(id));
        let asked = worker.and_then(|worker| {
            let chat = self.context.chats.of_asker(&worker.asker)?;
            // A guest's request must expire even where only the browser shows it.
            (!worker.asker.rights.is_full() || has(&chat, |settings| settings.has_approvers() && settings.explains()))
                .then_some(chat)
        });
        asked.or_else(|| self.chat_of(session_id).filter(|chat| has(chat, RoomSettings::has_approvers)))
    }

    /// The chat of a guest's turn in that chat's own conversation, although the chat may not be loaded yet.
    fn chat_of_guest(&self, session_id: &str) -> Option<ChatId> {
        let Worker { root, asker, .. } = self.context.conversations.worker(session_id)?;
        (!asker.rights.is_full() && root == asker.session_id).then_some(asker.chat)
    }

    pub fn takes_requests(&self, session_id: &str) -> bool {
        self.chat_for_requests(Some(session_id)).is_some() || self.chat_of_guest(session_id).is_some()
    }

    /// One for a room that is not served yet is posted as that room starts.
    pub fn open_request(&self, request: Request) {
        let chat = self.chat_for_requests(request.session_id.as_deref());
        let session_id = request.session_id.as_deref().map(Into::into).or_else(|| chat.as_ref()?.session_id());
        let id = chat.map(|chat| chat.id).or_else(|| self.chat_of_guest(session_id.as_ref()?.as_str()));
        let Some(id) = id else { return };
        let worker = session_id.and_then(|id| self.context.conversations.worker(id.as_str()));
        if let Some(open) = self.context.requests.open(id, worker, request)
            && let Some((rooms, chat)) =
                self.rooms().zip(self.context.chats.get(id).and_then(|chat| self.in_room(chat)))
        {
            chat.attend_to(rooms, open);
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

    /// A guest's mail may leave work behind in a conversation that no room has.
    fn note_guest_of_worker(&self, session_id: &str) {
        let worker = self.context.conversations.worker(session_id);
        let worker = worker.filter(|worker| worker.is_delegate() && !worker.asker.rights.is_full());
        let Some((Worker { session_id, asker, .. }, rooms)) = worker.zip(self.rooms()) else { return };
        rooms.tasks.clone().spawn(async move {
            let noted = rooms.account.journal.write(move |tables| tables.note_guest(&session_id, &asker)).await;
            let _ = noted.inspect_err(|error| tracing::warn!("cannot note a worker's guest: {error}"));
        });
    }

    /// The row is stopping.
    pub async fn close(self: Arc<Self>) {
        let Some(rooms) = self.rooms() else { return };
        super::scripts::rooms::write_down(&rooms).await;
        let mut typing = rooms.all_served();
        typing.retain(|room| *room.typing.borrow() > 0);
        futures_util::future::join_all(typing.iter().map(|room| typing::set(room, false))).await;
        // A renewal that is cut off may cost the sign-in.
        rooms.account.client.api.session.is_rejected().await;
    }
}

impl Observer for Bridge {
    fn observe(&self, event: &SessionEvent, woke: bool) {
        self.context.main.observe(event);
        if woke {
            let chat = self.context.chats.of_session(&event.session_id);
            chat.and_then(|chat| self.in_room(chat)).inspect(InRoom::follow_permissions);
        }
        if event.kind == Happening::Step {
            self.note_guest_of_worker(&event.session_id);
        }
        if !matches!(event.kind, Happening::TurnStart | Happening::Step | Happening::ToolResult) {
            return;
        }
        let Some(chat) = self.context.chats.of_session(&event.session_id) else { return };
        let handoff = || self.context.handoff(&event.session_id.as_str().into());
        if event.kind == Happening::TurnStart {
            return later::restore_work(&chat, handoff);
        }
        let (handoff, in_room) = (handoff(), self.in_room(chat.clone()));
        // A chat has no settings until its room has caught up, and a turn does not wait for that.
        let settings = chat.memory().settings.clone();
        let settings =
            settings.or_else(|| in_room.as_ref().filter(|chat| !chat.is_main()).map(|chat| chat.room.settings()));
        let answers = settings.is_some_and(|settings| settings.reply != Reply::Tools);
        match (event.kind, in_room) {
            (Happening::ToolResult, Some(chat)) => {
                chat.store_work(&handoff);
                if event.detail.as_ref().is_some_and(|result| result.ends_with(NO_APPROVALS)) {
                    chat.tell_of_refusal();
                }
            }
            (Happening::Step, in_room) if answers => {
                later::adopt(&chat, &handoff, in_room.as_ref().is_some_and(InRoom::is_private));
                if let Some(chat) = in_room {
                    chat.take_up_later_turns();
                    chat.tell_of_reports_elsewhere(&handoff);
                }
            }
            _ => {}
        }
    }

    fn mail_held(&self, asker: &Asker, name: &str) {
        let chat = self.context.chats.of_asker(asker).and_then(|chat| self.in_room(chat));
        chat.filter(|chat| chat.room.settings().explains()).inspect(|chat| chat.tell_of_held_mail(asker, name));
    }

    fn room_of(&self, session_id: &str) -> Option<String> {
        let InRoom { room, .. } = self.in_room(self.context.chats.of_session(session_id)?)?;
        Some(room.name())
    }

    fn peer_waits(&self, asker: &Asker, name: &str, cwd: &str) {
        let chat = self.context.chats.of_asker(asker).and_then(|chat| self.in_room(chat));
        chat.filter(|chat| chat.room.settings().explains()).inspect(|chat| chat.tell_of_waiting_peer(asker, name, cwd));
    }
}
