//! The people, the homeserver and DSH around a bridge that can be ended and started again.

use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::dsh::{Act, Dsh};
use super::homeserver::{self, AGENT, Homeserver, OWNER, Reply, Shared};
use crate::bridge::calls::ToolCall;
use crate::bridge::context::{Context, STATE_DIRECTORY, stored_ledger};
use crate::bridge::served::chats::Chat;
use crate::bridge::served::request;
use crate::bridge::status::report::Readiness;
use crate::bridge::supervisor::Bridge;
use crate::bridge::tasks::places;
use crate::dsh::conversations::Conversations;
use crate::git::tests::sh;
use crate::journal::power;
use crate::journal::store::{FILE, Journal};
use crate::journal::task::Phase;
use crate::support::lock;
use crate::testing::{paused_runtime, serve};

/// The clock moves this much when nothing is left to do. Left to itself, it would jump to a request's timeout while
/// the answer is in the socket.
pub const TICK: Duration = Duration::from_millis(50);
const PATIENCE: Duration = Duration::from_secs(20 * 60);

type ToolResult = JoinHandle<Result<Value, String>>;

/// A room, and a thread in it.
pub type Place = (&'static str, Option<String>);
pub const ALONE: Place = (homeserver::DIRECT, None);
pub const SHARED: Place = (homeserver::TEAM, None);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    /// DSH goes on without the plugin.
    Unload,
    Kill,
    /// All that the journal has not flushed is lost too.
    PowerCut,
}

/// Its number is its place among the requests.
#[derive(Debug)]
pub struct Request {
    pub event_id: String,
    pub sender: &'static str,
    pub place: Place,
}

pub struct World {
    pub server: Shared,
    pub settings: Value,
    pub requests: Vec<Request>,
    dsh: Arc<Mutex<Dsh>>,
    life: Option<(Runtime, Arc<Bridge>)>,
    lives: usize,
    listener: TcpListener,
    folder: tempfile::TempDir,
}

impl World {
    /// With both rooms served.
    pub fn new() -> Self {
        let mut world = Self::unstarted();
        world.start();
        assert!(world.until(Self::is_ready), "the rooms were not served");
        world
    }

    pub fn unstarted() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let settings = json!({
            "homeserverUrl": format!("http://{}", listener.local_addr().unwrap()), "userId": AGENT, "owners": [OWNER],
            "workspaceId": "a", "rooms": {"*": {"threadConversations": true}},
        });
        let (server, folder) = (Homeserver::with_rooms(), tempfile::tempdir().unwrap());
        let dsh: Arc<Mutex<Dsh>> = Arc::default();
        let path = |id| folder.path().join(id).to_string_lossy().into_owned();
        lock(&dsh).workspaces.extend(["a", "b", "third"].map(|id| (id.to_owned(), path(id))));
        Self { server, settings, requests: Vec::new(), dsh, life: None, lives: 0, listener, folder }
    }

    fn is_ready(&self) -> bool {
        let rooms = self.life.as_ref().and_then(|(_, bridge)| bridge.rooms());
        rooms.is_some_and(|rooms| rooms.all_served().iter().filter(|room| room.open.is_ready()).count() == 2)
    }

    pub fn dsh(&self) -> MutexGuard<'_, Dsh> {
        lock(&self.dsh)
    }

    fn home(&self) -> PathBuf {
        self.folder.path().join(self.lives.to_string())
    }

    pub fn tasks(&self) -> PathBuf {
        self.home().join(STATE_DIRECTORY).join("tasks")
    }

    pub fn has_task_that_ends(&self) -> bool {
        let chats = self.life.iter().flat_map(|(_, bridge)| bridge.context.chats.all());
        chats.filter_map(|chat| chat.task()).any(|task| task.phase != Phase::Open)
    }

    pub fn open_copy(&self, (_, thread): &Place) -> Option<PathBuf> {
        let context = &self.life.as_ref()?.1.context;
        let is_it = |chat: &Arc<Chat>| chat.thread.as_ref().map(ToString::to_string) == *thread;
        let chat = context
            .chats
            .all()
            .into_iter()
            .find(is_it)
            .filter(|it| it.task().is_some_and(|it| it.phase == Phase::Open))?;
        places::copy_of(context, &chat).map(|copy| copy.folder)
    }

    /// Runs a script in the workspace `a`.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        sh(self.folder.path(), &format!("mkdir -p a; cd a; {script}"))
    }

    /// As [`Self::ask`], for a task. Gives its thread, and its name is `req-<n>`.
    pub fn start_task(&mut self, room: &'static str, words: &str) -> Place {
        let event_id =
            self.say(OWNER, &(room, None), &format!("!task req-{} {}{words}", self.requests.len(), "_".repeat(200)));
        let place = (room, Some(event_id.clone()));
        self.requests.push(Request { event_id, sender: OWNER, place: place.clone() });
        place
    }

    pub fn start(&mut self) {
        let (runtime, server, directory) = (paused_runtime(), self.server.clone(), self.home().join(STATE_DIRECTORY));
        power::watch();
        let (journal, run) = (Journal::open_inline(&directory).unwrap(), self.dsh().restarts.to_string());
        let conversations = Conversations::new(&run, move |id| stored_ledger(&directory, id));
        let (host, sessions) = super::host::hosts(&self.dsh);
        let context = Context::new(self.home(), host, sessions, conversations.clone()).with_journal(journal);
        let bridge = Arc::new(Bridge::new(context));
        conversations.subscribe(Arc::downgrade(&bridge) as _);
        let answer = move |url, body| homeserver::answer(server.clone(), url, body);
        runtime.spawn(serve(self.listener.try_clone().unwrap(), answer));
        let follower = bridge.clone();
        runtime.spawn(async move { follower.follow_work().await });
        self.life = Some((runtime, bridge));
        self.dsh().load(conversations);
        self.save();
    }

    /// Has `settings` come into force.
    pub fn save(&self) {
        let ((runtime, bridge), settings) = (self.life.as_ref().unwrap(), self.settings.clone());
        let bridge = bridge.clone();
        runtime.spawn(async move { bridge.configure(&settings).await });
    }

    pub fn end(&mut self, end: End) {
        let old = self.home();
        self.lives += 1;
        power::copy(&old.join(STATE_DIRECTORY), &self.home().join(STATE_DIRECTORY), end == End::PowerCut);
        if end == End::Unload {
            self.dsh().unload()
        } else {
            self.dsh().restart()
        }
        self.life = None;
        let _ = std::fs::rename(old.join(STATE_DIRECTORY).join("tasks"), self.tasks());
        std::fs::remove_dir_all(old).unwrap();
    }

    pub fn pass(&self, ticks: u32) {
        for _ in 0..ticks {
            self.dsh().step();
            self.life.iter().for_each(|(runtime, _)| runtime.block_on(async { sleep(TICK).await }));
        }
    }

    pub fn pass_minutes(&self, minutes: u32) {
        self.pass(minutes * (60_000 / TICK.as_millis() as u32));
    }

    /// Tells whether it came true within twenty minutes of the moved clock.
    pub fn until(&self, is_true: impl Fn(&Self) -> bool) -> bool {
        let mut passed = 0;
        while !is_true(self) && TICK * passed < PATIENCE {
            let ticks = 1 + passed / 8;
            self.pass(ticks);
            passed += ticks;
        }
        is_true(self)
    }

    /// Nothing runs, waits or is owed, and the bridge has read all that the rooms hold.
    pub fn is_settled(&self) -> bool {
        let Some((_, bridge)) = self.life.as_ref().filter(|_| self.is_ready()) else { return false };
        let (end, rooms) = (self.server.borrow().events.len().to_string(), bridge.rooms().unwrap().all_served());
        let is_quiet = self.dsh().is_idle()
            && rooms.iter().all(|room| lock(&room.running).is_empty())
            && rooms.iter().any(|room| room.open.read_until.borrow().as_ref() == Some(&end));
        is_quiet && self.status().counters.sends_pending == 0
    }

    pub fn say(&self, sender: &str, place: &Place, body: &str) -> String {
        let mut content = json!({"msgtype": "m.text", "body": body});
        if body.starts_with(['!', 'r']) {
            content["m.mentions"] = json!({"user_ids": [AGENT]});
        }
        self.send(sender, place, content)
    }

    pub fn send(&self, sender: &str, (room, thread): &Place, mut content: Value) -> String {
        if let Some(root) = thread {
            content["m.relates_to"] = json!({"rel_type": "m.thread", "event_id": root});
        }
        let mut event_id = String::new();
        self.server.send_modify(|server| event_id = server.add(room, sender, "m.room.message", content));
        event_id
    }

    /// `words` are for the model of [`Dsh`]. Gives the request's number.
    pub fn ask(&mut self, sender: &'static str, place: &Place, words: &str) -> usize {
        let event_id = self.say(sender, place, &format!("req-{} {words}", self.requests.len()));
        self.requests.push(Request { event_id, sender, place: place.clone() });
        self.requests.len() - 1
    }

    pub fn ask_with_script(&mut self, sender: &'static str, place: &Place, script: impl Into<Vec<Act>>) -> usize {
        self.dsh().scripts.insert(self.requests.len(), script.into());
        self.ask(sender, place, "")
    }

    pub fn set_typing(&self, room: &'static str, users: &[&'static str]) {
        self.server.send_modify(|server| drop(server.typing.insert(room, users.to_vec())));
    }

    /// Puts a [`homeserver::Proxy`] before the homeserver, until [`Self::mend`].
    pub fn intercept(
        &self,
        proxy: impl Fn(&str, &Url, &mut dyn FnMut(&Url) -> Reply) -> Reply + Send + Sync + 'static,
    ) {
        self.server.send_modify(|server| server.proxy = Some(Arc::new(proxy)));
    }

    pub fn mend(&self) {
        self.server.send_modify(|server| (server.proxy, server.hangs, server.is_down) = (None, false, false));
    }

    pub fn status(&self) -> Readiness {
        self.life.as_ref().map(|(runtime, bridge)| runtime.block_on(bridge.readiness())).unwrap()
    }

    #[track_caller]
    pub fn settle(&self) {
        assert_eq!(super::promises::settle(self), [""; 0], "{:#?}", self.posts());
    }

    /// Waits for one, and gives the newest.
    #[track_caller]
    pub fn post_with(&self, words: &str) -> Post {
        let find = |world: &World| world.posts().into_iter().rfind(|post| post.body.contains(words));
        assert!(self.until(|world| find(world).is_some()), "no post has {words:?}: {:#?}", self.posts());
        find(self).unwrap()
    }

    /// An owner's command, and the first post after it that has these words.
    #[track_caller]
    pub fn command(&self, place: &Place, command: &str, words: &str) -> Post {
        let before = self.posts().len();
        self.say(OWNER, place, command);
        let find = |world: &World| world.posts().into_iter().skip(before).find(|post| post.body.contains(words));
        assert!(self.until(|world| find(world).is_some()), "no post has {words:?}: {:#?}", self.posts());
        find(self).unwrap()
    }

    pub fn limit_sends(&self) {
        let now = self.life.as_ref().map(|(runtime, _)| runtime.block_on(async { Instant::now() }));
        self.server.send_modify(|server| server.refilled_at = now);
    }

    /// The model of the last turn calls `matrix_send_message`.
    pub fn send_as_agent(&self, body: &str) -> ToolResult {
        let (runtime, bridge) = self.life.as_ref().map(|(runtime, bridge)| (runtime, bridge.clone())).unwrap();
        let (name, session_id) = ("matrix_send_message".into(), self.dsh().turns.last().unwrap().session_id.clone());
        let call = ToolCall { name, arguments: json!({"body": body}), session_id, call_id: body.into(), cwd: None };
        runtime
            .spawn(async move { bridge.call_tool(call, &CancellationToken::new()).await.map_err(|it| it.to_string()) })
    }

    #[track_caller]
    pub fn result_of(&self, call: ToolResult) -> Result<Value, String> {
        assert!(self.until(|_| call.is_finished()), "the tool gave no result");
        self.life.as_ref().unwrap().0.block_on(call).unwrap()
    }

    /// DSH asks for an approval or an answer.
    pub fn open_request(&self, request: request::Request) {
        let (runtime, bridge) = self.life.as_ref().unwrap();
        runtime.block_on(async { bridge.open_request(request) });
    }

    pub fn journal(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.home().join(STATE_DIRECTORY).join(FILE)).unwrap()
    }

    /// Between an end and the next start.
    pub fn change_journal(&self, sql: &str) {
        assert!(self.journal().execute(sql, []).unwrap() > 0);
    }

    pub fn posts(&self) -> Vec<Post> {
        let server = self.server.borrow();
        let posts = server.events.iter().filter(|it| it["sender"] == AGENT && it["type"] == "m.room.message");
        let post = |event: &Value| {
            let (content, relation) = (event["content"].clone(), &event["content"]["m.relates_to"]);
            let thread = relation["event_id"].as_str().filter(|_| relation["rel_type"] == "m.thread").map(Into::into);
            let room = [homeserver::DIRECT, homeserver::TEAM].into_iter().find(|room| event["room_id"] == *room);
            Post { place: (room.unwrap(), thread), body: unsigned(content["body"].as_str().unwrap()).into(), content }
        };
        posts.map(post).collect()
    }
}

#[derive(Debug)]
pub struct Post {
    pub place: Place,
    pub body: String,
    pub content: Value,
}

/// Without a task's name.
fn unsigned(body: &str) -> &str {
    body.strip_prefix("[req-").and_then(|rest| rest.split_once("] ")).map_or(body, |(_, rest)| rest)
}
