//! The chats that are served, and which of them each conversation belongs to. An idle chat is only its entry here.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};

use ruma::{OwnedEventId, OwnedRoomId, RoomId};
use tokio::sync::OwnedSemaphorePermit;

use crate::audience::{Bar, Place};
use crate::bridge::policy::room::Policy;
use crate::bridge::served::answered::MAX_ALSO;
use crate::bridge::status::codes::Detail;
use crate::bridge::status::fault::Fault;
use crate::dsh::handoff::Handoff;
use crate::ids::{ChatId, RoomKey, SessionId};
use crate::journal::chat::StoredChat;
use crate::journal::record::Record;
use crate::journal::task::Task;
use crate::rights::Asker;
use crate::support::lock;

pub const MAX_CHATS: usize = 10_000;

/// A room, or one of its threads, with its conversation. It outlasts a new connection.
pub struct Chat {
    pub id: ChatId,
    pub thread: Option<OwnedEventId>,
    pub fault: Fault,
    memory: Mutex<Memory>,
}

pub struct Memory {
    pub room_id: OwnedRoomId,
    /// As the journal has it.
    pub stored: StoredChat,
    /// What its conversation's tools and prompt are made from. Without it the conversation has none.
    pub settings: Option<Arc<Policy>>,
    /// What DSH was last told to give which conversation.
    pub registered: Option<(SessionId, Arc<Policy>)>,
    /// The workspace in which the main room's conversation was chosen.
    pub chosen_in: Option<String>,
    /// The handoff that is offering its envelope, by which that can be taken back.
    pub offering: Option<Handoff>,
    /// The request that was last handed over, until the chat is idle.
    pub request: Option<Arc<Handed>>,
    /// What `!sessions` last showed.
    pub listed: Vec<SessionId>,
    /// The answers and commands that have been acted on since the last outcome.
    pub acted_on: Vec<OwnedEventId>,
    /// How many of its messages are shown as waiting.
    pub shown_waiting: usize,
    /// The last reason for a wait that the room was told.
    pub told: Option<Detail>,
    /// By a goal's ID, the round and the text that its notice is still to show.
    pub round_texts: HashMap<String, (Option<u32>, String)>,
    /// A task's place among those that run, until the chat is idle.
    pub slot: Option<OwnedSemaphorePermit>,
}

/// A request that more may follow.
pub struct Handed {
    /// Of the message that opens its turn.
    pub message_id: String,
    /// Its last part so far.
    pub last: Record,
}

impl Chat {
    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        lock(&self.memory)
    }

    pub fn stored(&self) -> StoredChat {
        self.memory().stored.clone()
    }

    /// Set for a task, and for a conversation from the desk.
    pub fn name(&self) -> Option<String> {
        Some(self.memory().stored.state.named.as_ref()?.name.clone())
    }

    /// The conversation from the desk that its thread is for, whether it has that now or not.
    pub fn desk(&self) -> Option<SessionId> {
        self.memory().stored.state.named.as_ref()?.desk.clone()
    }

    pub fn task(&self) -> Option<Box<Task>> {
        self.memory().stored.state.named.as_ref()?.task.clone()
    }

    /// Its conversation, while that has the room's tools.
    pub fn session_id(&self) -> Option<SessionId> {
        let memory = self.memory();
        memory.stored.session_id.clone().filter(|_| memory.settings.is_some())
    }

    /// Its conversation, and the earlier ones in which it has work.
    pub fn conversations(&self) -> Vec<SessionId> {
        let StoredChat { session_id, watched, .. } = &self.memory().stored;
        watched.iter().filter(|id| Some(*id) != session_id.as_ref()).chain(session_id).cloned().collect()
    }

    /// Another machine's chat may have the same number, but not the same conversation.
    pub fn is_asked_by(&self, asker: &Asker) -> bool {
        let StoredChat { session_id, watched, .. } = &self.memory().stored;
        asker.chat == self.id && watched.iter().chain(session_id).any(|id| *id == asker.session_id)
    }

    /// Why its conversation must not be heard in `place`. One that is not on record is the main room's choice.
    pub fn bar(&self, place: Place) -> Option<Bar> {
        let StoredChat { session_id, conversation, .. } = &self.memory().stored;
        match conversation {
            Some(known) => known.audience.bar(place),
            None => (session_id.is_some() && !place.takes_conversation).then_some(Bar::Lent),
        }
    }

    pub fn note_acted_on(&self, event_id: OwnedEventId) {
        let acted_on = &mut self.memory().acted_on;
        acted_on.insert(0, event_id);
        acted_on.truncate(MAX_ALSO);
    }

    pub fn note_request(&self, message_id: &str, last: Record) {
        self.memory().request = Some(Arc::new(Handed { message_id: message_id.to_owned(), last }));
    }

    pub fn detail(&self) -> Option<Detail> {
        let unreadable = self.memory().offering.as_ref().is_some_and(Handoff::is_unreadable);
        self.fault.get().or(unreadable.then_some(Detail::SessionInspectionFailed))
    }

    /// Where `!use` has moved it, or else the setting.
    pub fn workspace_id(&self, settings: &Policy) -> Option<String> {
        let moved = self.memory().stored.state.moved.clone().filter(|moved| moved.setting == settings.workspace_id);
        moved.map(|moved| moved.to).or_else(|| settings.workspace_id.clone())
    }
}

#[derive(Default)]
pub struct Registry {
    by_id: Mutex<HashMap<ChatId, Arc<Chat>>>,
    by_session: Mutex<HashMap<SessionId, Arc<Chat>>>,
    /// Rooms that were served earlier in this run.
    served: Mutex<HashSet<RoomKey>>,
}

impl Registry {
    /// Adds a chat, or brings it up to date. Also gives the conversation that it has lost by that.
    pub fn load(&self, room_id: &RoomId, stored: StoredChat) -> (Arc<Chat>, Option<SessionId>) {
        let new = || {
            let memory = Memory {
                room_id: room_id.to_owned(),
                stored: stored.clone(),
                settings: None,
                registered: None,
                chosen_in: None,
                offering: None,
                request: None,
                listed: Vec::new(),
                told: None,
                slot: None,
                round_texts: HashMap::new(),
                acted_on: Vec::new(),
                shown_waiting: 0,
            };
            Arc::new(Chat {
                id: stored.id,
                thread: stored.thread.clone(),
                fault: Fault::default(),
                memory: Mutex::new(memory),
            })
        };
        let chat = lock(&self.by_id).entry(stored.id).or_insert_with(new).clone();
        let session_id = stored.session_id.clone();
        let before = {
            let mut memory = chat.memory();
            memory.room_id = room_id.to_owned();

            std::mem::replace(&mut memory.stored, stored).session_id
        };
        let lost = self.release(&chat, before.filter(|before| Some(before) != session_id.as_ref()));
        lock(&self.by_session).extend(session_id.map(|session_id| (session_id, chat.clone())));
        (chat, lost)
    }

    /// Gives the conversation that it had.
    pub fn remove(&self, id: ChatId) -> Option<SessionId> {
        let chat = lock(&self.by_id).remove(&id)?;
        self.release(&chat, chat.stored().session_id)
    }

    fn release(&self, chat: &Arc<Chat>, session_id: Option<SessionId>) -> Option<SessionId> {
        let mut by_session = lock(&self.by_session);
        let session_id = session_id.filter(|id| by_session.get(id).is_some_and(|holder| Arc::ptr_eq(holder, chat)))?;
        by_session.remove(&session_id);
        chat.memory().registered = None;
        Some(session_id)
    }

    pub fn get(&self, id: ChatId) -> Option<Arc<Chat>> {
        lock(&self.by_id).get(&id).cloned()
    }

    pub fn of_session(&self, session_id: &str) -> Option<Arc<Chat>> {
        lock(&self.by_session).get(session_id).cloned()
    }

    /// The chat that was asked, if it is one of ours.
    pub fn of_asker(&self, asker: &Asker) -> Option<Arc<Chat>> {
        self.get(asker.chat).filter(|chat| chat.is_asked_by(asker))
    }

    pub fn all(&self) -> Vec<Arc<Chat>> {
        lock(&self.by_id).values().cloned().collect()
    }

    pub fn is_full(&self) -> bool {
        lock(&self.by_id).len() >= MAX_CHATS
    }

    /// Tells whether it is the room's first time in this run.
    pub fn begin_serving(&self, room: RoomKey) -> bool {
        lock(&self.served).insert(room)
    }
}
