//! The row against a host that logs whatever it is offered.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::config::Config;
use super::host::CrosstalkHost;
use super::peers::known::Known;
use super::peers::resting::MAX_AWAKE;
use super::peers::{address, registry, sweep};
use super::service::Crosstalk;
use super::store::identity::{MessageId, MessageIds, Ref};
use super::store::mailbox::Mailbox;
use super::store::message::{Message, Sender};
use super::store::root::Root;
use crate::dsh::conversations::Conversations;
use crate::dsh::host::{
    Call, Happening, HostError, Offer, Place, SessionEvent, SessionFacts, SessionHost, Whereabouts,
};
use crate::files;
use crate::support::{lock, now};
use crate::testing::seeded;
use crate::watcher::Watcher;

pub fn message(text: &str) -> Message {
    let from = json!({"name": "api-teal", "ref": "ct-abcdef", "cwd": "/work/api"});
    let from: Sender = serde_json::from_value(from).unwrap();
    serde_json::from_value(
        json!({"id": MessageIds::default().next(), "sentAt": now(), "from": from, "text": text, "parley": 1}),
    )
    .unwrap()
}

struct Rig {
    home: TempDir,
    root: Root,
    mailbox: Mailbox,
    ids: MessageIds,
    dsh: Conversations,
    log: Arc<Mutex<Vec<String>>>,
    sessions: Vec<String>,
}

impl Rig {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let root = Root::at(&home.path().join("crosstalk"));
        root.create().unwrap();
        Self {
            mailbox: Mailbox::of(&root, &Ref::of("s")),
            home,
            root,
            ids: MessageIds::default(),
            dsh: Conversations::default(),
            log: Arc::default(),
            sessions: vec!["s".into()],
        }
    }

    fn config(&self, raw: Value) -> Config {
        Config::parse(&raw, self.home.path()).unwrap()
    }

    fn put(&self, text: &str) {
        self.mailbox.put(&Message { id: self.ids.next(), ..message(text) }, true).unwrap();
    }

    /// Serves the cold conversation `s`, whose first `failures` wakes and offers throw.
    fn start(&self, config: Value, watcher: Watcher, failures: (usize, usize)) -> Arc<Crosstalk> {
        let countdown = |left: usize| {
            let left = Mutex::new(left);
            move || {
                left.lock()
                    .map(|mut left| left.checked_sub(1).map(|less| *left = less))
                    .unwrap()
                    .map_or(Ok(()), |()| Err(HostError("no".into())))
            }
        };
        let (wake, offer, log) = (countdown(failures.0), countdown(failures.1), self.log.clone());
        let logged = || std::future::ready(Ok(Whereabouts { place: Place::Logged, busy: false }));
        let (began, ids) = (now(), self.sessions.clone());
        let inspect = Call::new(move |session_id: String| {
            let last_event_at = Some((began - session_id.parse().unwrap_or(0)) as f64);
            std::future::ready(Ok(Some(SessionFacts {
                session_id,
                started: true,
                last_event_at,
                ..Default::default()
            })))
        });
        let sessions = SessionHost {
            offer: Call::new(move |offered: Offer| {
                let taken = offer()
                    .map(|()| log.lock().unwrap().push(offered.blocks[0].rsplit('\n').next().unwrap().to_owned()));
                async move { taken.and(logged().await) }
            }),
            locate: Call::new(move |_| logged()),
            withdraw: Call::new(move |_| logged()),
            summarize: inspect.clone(),
            inspect,
        };
        let host = CrosstalkHost {
            stop_turn: Call::new(|_| async { Ok(()) }),
            has_workspaces: Call::new(|()| async { Ok(true) }),
            list_sessions: Call::new(move |()| std::future::ready(Ok(ids.clone()))),
            wake: Call::new(move |_| std::future::ready(wake())),
        };
        let crosstalk =
            Arc::new(Crosstalk::with_watcher(self.config(config), host, sessions, self.dsh.clone(), watcher));
        self.dsh.subscribe(Arc::downgrade(&crosstalk) as _);
        tokio::spawn(crosstalk.clone().run());
        crosstalk
    }

    async fn logged(&self, count: usize) -> Vec<String> {
        until(|| self.log.lock().unwrap().len() >= count).await;
        self.log.lock().unwrap().clone()
    }

    fn fates(&self) -> Vec<Value> {
        let directory = self.root.receipts(&message("").from.reference);
        files::json_names(&directory)
            .map(|name| files::read::<Value>(&directory.join(name)).unwrap()["fate"].take())
            .collect()
    }
}

async fn until(condition: impl Fn() -> bool) {
    let met = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), met).await.unwrap();
}

#[tokio::test]
async fn polling_alone_delivers_mail_from_before_and_after_the_start() {
    let rig = Rig::new();
    rig.put("early");
    rig.start(json!({"inboxPollMs": 10}), Watcher::polling_only(), (0, 0));
    rig.logged(1).await;
    rig.put("late");
    assert_eq!(rig.logged(2).await, ["early", "late"]);
}

#[test]
fn of_two_thousand_conversations_few_are_held_open_and_all_are_reached_even_after_a_restart() {
    let rig = Rig { sessions: (0..2000).map(|age| (age * 1000).to_string()).collect(), ..Rig::new() };
    let listed = || address::peers(&rig.root, 60_000);
    for (life, oldest) in ["1999000", "1998000"].map(Ref::of).into_iter().enumerate() {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let crosstalk = rig.start(json!({"inboxPollMs": 10}), Watcher::polling_only(), (0, 0));
            let is_settled = || lock(&crosstalk.conversations).len() == MAX_AWAKE;
            while !(crosstalk.resting.refs().count() == 2000 - MAX_AWAKE && is_settled() && listed().len() == 2000) {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            assert_eq!(registry::refs(&rig.root).count(), MAX_AWAKE);
            let name = Known { root: &rig.root, reference: &oldest }.identity().unwrap().name;
            let (first, more) = address::shortlist(listed(), "");
            assert_eq!((&*first[0].reference, first.len(), more), (Ref::of("0").as_str(), 20, 1980));
            assert_eq!(address::shortlist(listed(), &name.to_uppercase()).0[0].name, name);
            let found = address::resolve(&rig.root, 60_000, &name, &Ref::of("s")).unwrap();
            assert!(matches!(found.location, address::Location::Here(_)));
            Mailbox::of(&rig.root, &found.reference).put(&message(&name), true).unwrap();
            assert_eq!(rig.logged(life + 1).await[life], name);
        });
        drop(runtime);
        assert_eq!(listed(), []);
    }
}

#[tokio::test]
async fn the_watcher_alone_delivers() {
    let rig = Rig::new();
    rig.start(json!({"inboxPollMs": 86_400_000}), Watcher::start(), (0, 0));
    until(|| rig.mailbox.inbox.exists()).await;
    rig.put("one");
    assert_eq!(rig.logged(1).await, ["one"]);
}

#[tokio::test]
async fn a_handoff_that_throws_is_tried_again_in_order() {
    let rig = Rig::new();
    ["one", "two"].into_iter().for_each(|text| rig.put(text));
    rig.start(Value::Null, Watcher::start(), (0, 1));
    assert_eq!(rig.logged(2).await, ["one", "two"]);
}

#[tokio::test]
async fn mail_for_a_conversation_that_cannot_wake_is_held_and_then_delivered() {
    let rig = Rig::new();
    rig.start(json!({"inboxPollMs": 10, "maxInboxAttempts": 2}), Watcher::start(), (usize::MAX, 0));
    until(|| rig.mailbox.inbox.exists()).await;
    rig.put("one");
    until(|| rig.fates() == ["asleep"]).await;
    assert_eq!(files::json_names(&rig.mailbox.held).count(), 1);
    rig.dsh.observe(&SessionEvent {
        session_id: "s".into(),
        kind: Happening::Idle,
        id: None,
        text: None,
        detail: None,
    });
    assert_eq!(rig.logged(1).await, ["one"]);
}

#[test]
fn naming_reads_only_the_heartbeats_of_peers_that_have_claimed_no_name() {
    for has_claimed in [false, true] {
        let (rig, other) = (Rig::new(), Ref::of("other"));
        let name =
            |reference: &Ref, config| Known { root: &rig.root, reference }.name("/a", &rig.config(config)).unwrap();
        if has_claimed {
            name(&other, json!({}));
        }
        let heartbeat = json!({
            "name": "wren", "ref": other, "pid": 1, "cwd": "/a", "status": "idle", "startedAt": 1, "heartbeatAt": now(),
        });
        files::replace(&rig.root.heartbeat(&other), &heartbeat).unwrap();
        assert_eq!(name(&Ref::of("s"), json!({"name": "wren"})) == "wren", has_claimed);
    }
}

#[test]
fn the_sweep_holds_a_dead_peers_mail_until_it_expires() {
    let rig = Rig::new();
    crate::private::directory(&rig.mailbox.inbox).unwrap();
    rig.put("unread");
    sweep::stale(&rig.root, &rig.config(Value::Null));
    assert!(!rig.mailbox.inbox.exists());
    let held = rig.mailbox.held.join(rig.mailbox.unread().first().unwrap());

    let two_days_ago = std::time::SystemTime::now() - Duration::from_secs(48 * 3600);
    std::fs::File::options().write(true).open(held).unwrap().set_modified(two_days_ago).unwrap();
    sweep::stale(&rig.root, &rig.config(json!({"holdHours": 49})));
    assert_eq!(rig.mailbox.unread().len(), 1);
    sweep::stale(&rig.root, &rig.config(Value::Null));
    assert_eq!((rig.mailbox.unread().len(), rig.fates()), (0, vec![json!("expired")]));
}

#[test]
fn a_name_from_before_folders_were_transliterated_stays() {
    let (rig, reference) = (Rig::new(), Ref::of("s"));
    let name = |reference: &Ref, cwd| Known { root: &rig.root, reference }.name(cwd, &rig.config(json!({}))).unwrap();
    let first = name(&reference, "/");
    assert_eq!((first.starts_with("root-"), name(&reference, "/前端")), (true, first));
    assert!(name(&Ref::of("new"), "/前端").starts_with("qian-duan-"));
}

#[cfg(unix)]
#[test]
fn a_link_is_not_read() {
    let rig = Rig::new();
    rig.put("real");
    let real = rig.mailbox.held.join(rig.mailbox.unread().first().unwrap());
    std::os::unix::fs::symlink(real, rig.mailbox.held.join("link.json")).unwrap();
    assert!(matches!(rig.mailbox.read("link.json"), Err(files::ReadError::Invalid(_))));
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_text_survives_its_file(text in "\\PC*|[\\x00-\\x1f\"\\\\\u{feff}]*", summary in prop::option::of(".*")) {
        let (rig, sent) = (Rig::new(), Message { summary, ..message(&text) });
        rig.mailbox.put(&sent, false).unwrap();
        prop_assert_eq!(rig.mailbox.read(&sent.file_name()).unwrap(), sent);
    }

    #[test]
    fn an_id_or_a_ref_that_is_read_is_one_path_segment(id in "(msg-|ct-abcdef|\\.\\.|/|\\\\|a){1,4}") {
        for accepted in [MessageId::parse(&id).map(|id| id.to_string()), Ref::parse(&id).map(|id| id.to_string())].into_iter().flatten() {
            prop_assert!(!accepted.contains(['/', '\\', '.']));
        }
    }
}
