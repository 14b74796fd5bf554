//! A room that the agent serves: what its intake, its chats and its tools share.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use ruma::{EventId, OwnedEventId, OwnedRoomId, OwnedUserId, UserId};
use tokio::sync::{Notify, Semaphore, mpsc, watch};

use crate::bridge::context::Context;
use crate::bridge::error::Result;
use crate::bridge::open_room::OpenRoom;
use crate::bridge::outbox::queue::Outbox;
use crate::bridge::policy::resolve::Known;
use crate::bridge::policy::room::Policy;
use crate::bridge::policy::settings::Settings;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::limits::Limits;
use crate::bridge::served::quotes::Quotes;
use crate::ids::{ChatId, SessionId};
use crate::journal::database::Flush;
use crate::journal::record::{Attachment, Record};
use crate::journal::reply_due::Due;
use crate::journal::room::StoredRoom;
use crate::matrix::events::event::Event;
use crate::matrix::events::message::{File, Message};
use crate::support::lock;

/// Past this many waiting triggers, newer events stay on the server.
pub const MAX_WAITING: usize = 5000;
pub const MAX_RUNNING_TASKS: usize = 8;
/// Notices, answers and commands that are being worked on at one time.
const MAX_JOBS: usize = 320;

/// What a chat's runner is told from outside.
pub enum Signal {
    Wake { trigger_is_next: bool },
    Owed(Due),
    Work(SessionId),
}

/// A room's policy, and what it was worked out from.
struct Resolved {
    policy: Arc<Policy>,
    saved: Arc<Settings>,
    version: u64,
}

pub struct ServedRoom {
    pub context: Arc<Context>,
    pub open: Arc<OpenRoom>,
    pub outbox: Arc<Outbox>,
    pub quotes: Quotes,
    pub limits: Limits,
    /// Its ID, and then those of the rooms that it has replaced.
    pub ids: Vec<OwnedRoomId>,
    pub own_chat: Arc<Chat>,
    pub threads: Mutex<HashMap<OwnedEventId, Arc<Chat>>>,
    /// The chats that have a runner.
    pub running: Mutex<HashMap<ChatId, mpsc::UnboundedSender<Signal>>>,
    /// The journal's count of triggers and commands that wait.
    pub waiting: watch::Sender<usize>,
    /// How many of its turns show as typing.
    pub typing: watch::Sender<usize>,
    /// Whose voice note is being transcribed.
    pub speaker: Mutex<Option<OwnedUserId>>,
    /// Its settings or its members have changed.
    pub changed: Notify,
    /// Its work has used tokens or is about to, or its cap has changed.
    pub spending: Notify,
    pub waits_for_tokens: AtomicBool,
    pub task_slots: Arc<Semaphore>,
    /// The last part of the newest `!task`, which a file may follow, and that task's thread.
    pub last_task: Mutex<Option<(Record, OwnedEventId)>>,
    /// A thread was refused a chat.
    pub over_limit: AtomicBool,
    main: AtomicBool,
    /// The owners who had verified when it was first served, until it is confirmed.
    unconfirmed: Mutex<Vec<String>>,
    resolved: Mutex<Option<Resolved>>,
    jobs: Arc<Semaphore>,
}

impl ServedRoom {
    pub fn new(
        context: Arc<Context>,
        open: Arc<OpenRoom>,
        stored: &StoredRoom,
        own_chat: Arc<Chat>,
        main: bool,
    ) -> Self {
        Self {
            context,
            outbox: Arc::new(Outbox::new(open.clone())),
            open,
            quotes: Quotes::default(),
            limits: Limits::default(),
            ids: [stored.id.clone()].into_iter().chain(stored.facts.former.iter().cloned()).collect(),
            own_chat,
            threads: Mutex::default(),
            running: Mutex::default(),
            waiting: watch::Sender::default(),
            typing: watch::Sender::default(),
            speaker: Mutex::default(),
            changed: Notify::new(),
            spending: Notify::new(),
            waits_for_tokens: AtomicBool::new(false),
            task_slots: Arc::new(Semaphore::new(MAX_RUNNING_TASKS)),
            last_task: Mutex::default(),
            over_limit: AtomicBool::new(false),
            main: AtomicBool::new(main),
            unconfirmed: Mutex::new(stored.facts.unconfirmed.clone().unwrap_or_default().owners),
            resolved: Mutex::default(),
            jobs: Arc::new(Semaphore::new(MAX_JOBS)),
        }
    }

    pub fn me(&self) -> &UserId {
        self.open.client().user_id()
    }

    pub fn name(&self) -> String {
        let room = &self.open.room;
        room.state().name(self.me()).unwrap_or_else(|| room.id.to_string())
    }

    /// It follows the present settings and members, so a change counts from the next event on.
    pub fn policy(&self) -> Arc<Policy> {
        let (saved, state) = (self.context.settings(), self.open.room.state());
        let mut cached = lock(&self.resolved);
        cached.take_if(|old| !Arc::ptr_eq(&old.saved, &saved) || old.version != state.version);
        let resolved = cached.get_or_insert_with(|| {
            let (main, doubted) = (self.main.load(Ordering::Relaxed), lock(&self.unconfirmed));
            let policy = saved.policy(Known { ids: &self.ids, main, state: &state, me: self.me(), doubted: &doubted });
            Resolved { policy: Arc::new(policy), saved, version: state.version }
        });
        resolved.policy.clone()
    }

    pub fn set_main(&self, main: bool) {
        if self.main.swap(main, Ordering::Relaxed) != main {
            lock(&self.resolved).take();
        }
        self.changed.notify_one();
    }

    /// It holds for an owner who has left too, since what they wrote before may still be read.
    pub fn is_unconfirmed(&self, user_id: &str) -> bool {
        self.policy().doubted.iter().any(|owner| owner == user_id)
    }

    pub fn confirm(&self) {
        lock(&self.unconfirmed).clear();
        lock(&self.resolved).take();
        self.changed.notify_one();
    }

    pub fn chats(&self) -> Vec<Arc<Chat>> {
        [self.own_chat.clone()].into_iter().chain(lock(&self.threads).values().cloned()).collect()
    }

    /// The room's own chat, or a thread's if it has one.
    pub fn existing_chat(&self, thread: Option<&EventId>) -> Option<Arc<Chat>> {
        thread.map_or_else(|| Some(self.own_chat.clone()), |thread| lock(&self.threads).get(thread).cloned())
    }

    /// The same, and a thread gets one. `None` past the limit.
    pub async fn open_chat(&self, thread: Option<OwnedEventId>) -> Result<Option<Arc<Chat>>> {
        if let Some(chat) = self.existing_chat(thread.as_deref()) {
            return Ok(Some(chat));
        }
        let (key, full) = (self.open.key, self.context.chats.is_full());
        self.over_limit.store(full, Ordering::Relaxed);
        if full {
            return Ok(None);
        }
        let open = self.open.journal().commit(Flush::Later, move |tables| tables.open_chat(key, thread.as_deref()));
        let chat = self.context.chats.load(&self.open.room.id, open.await?).0;
        lock(&self.threads).extend(chat.thread.clone().map(|thread| (thread, chat.clone())));
        Ok(Some(chat))
    }

    /// Whether this sender's events can count for anything.
    pub fn wants(&self, sender: &UserId) -> bool {
        let settings = self.policy();
        sender != self.me() && (settings.hears(sender) || settings.is_approver(sender))
    }

    /// Whether the model may see this sender's words, in a quote or in history.
    pub fn shows(&self, sender: &UserId) -> bool {
        sender == self.me() || self.policy().hears(sender)
    }

    /// Past the bound a job is dropped. That leaves a request unanswered, and silence never approves.
    pub fn spawn(&self, job: impl Future<Output = ()> + Send + 'static) {
        if let Ok(permit) = self.jobs.clone().try_acquire_owned() {
            self.open.tasks.spawn(async move {
                job.await;
                drop(permit);
            });
        }
    }

    pub async fn count_waiting(&self) -> Result<()> {
        let key = self.open.key;
        self.waiting.send_replace(self.open.journal().read(move |tables| tables.waiting(key)).await?);
        Ok(())
    }

    /// Who wrote `event` and when, with the text and the file of its `message`.
    pub fn record_of(&self, event: &Event, message: Option<&Message<'_>>) -> Record {
        Record {
            sender: event.sender.to_string(),
            label: self.open.room.state().roster.label(&event.sender),
            time: event.time,
            late: event.late,
            thread: event.thread(),
            text: message.map(|message| message.text.to_string()).unwrap_or_default(),
            attachment: message.and_then(|message| message.file.as_ref()).map(attachment),
            ..Record::new(event.id.clone())
        }
    }
}

pub fn attachment(file: &File) -> Attachment {
    Attachment { name: file.name.clone(), media_type: file.media_type.clone(), size: file.size }
}
