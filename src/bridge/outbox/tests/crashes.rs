//! Crashes at each step of a send. A crash drops the runtime, and the next life opens the same journal.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::join_all;
use proptest::prelude::*;
use proptest::sample::select;
use ruma::{RoomId, UserId};
use serde_json::json;
use tokio::time::{advance, timeout};
use tokio_util::sync::CancellationToken;

use super::homeserver::{self, Fate, Homeserver, ROOM, USER};
use crate::bridge::account::{Account, StoredLogin};
use crate::bridge::credentials::CredentialStore;
use crate::bridge::open_room::OpenRoom;
use crate::bridge::outbox::queue::{Draft, Outbox};
use crate::bridge::outbox::retry::{SendError, Sent};
use crate::bridge::recovery_keys::RecoveryKeys;
use crate::dsh::host::Call;
use crate::journal::store::{self, Journal};
use crate::matrix::api::Api;
use crate::matrix::auth::login::Credentials;
use crate::matrix::auth::session::Session;
use crate::matrix::client::Client;
use crate::matrix::http::server::Server;
use crate::matrix::sync::filter::Scope;
use crate::support::lock;
use crate::tasks::Tasks;
use crate::testing::{on_paused_clock, seeded};

/// The clock moves this much each time that every task has had a turn, so a count of ticks names a step.
const TICK: Duration = Duration::from_millis(20);
const FOREVER: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug)]
struct Life {
    script: Vec<Fate>,
    /// How long the caller of each send waits. They all call at once.
    patience: Vec<Duration>,
    crash_after: Duration,
    forgets_transactions: bool,
}

fn life() -> impl Strategy<Value = Life> {
    use Fate::*;
    let fate = select(vec![Answered, Answered, Dropped, StoredAndDropped, StoredAndFailed, RateLimited, Refused]);
    let patience = prop_oneof![Just(FOREVER), (0..40u32).prop_map(|ticks| TICK * ticks)];
    let ticks = prop_oneof![0..12u32, 0..90u32];
    (prop::collection::vec(fate, 0..6), prop::collection::vec(patience, 0..4), ticks, prop::bool::weighted(0.7))
        .prop_map(|(script, patience, ticks, forgets_transactions)| Life {
            script,
            patience,
            crash_after: TICK * ticks,
            forgets_transactions,
        })
}

async fn start(directory: &Path, homeserver: &Arc<Mutex<Homeserver>>) -> Arc<Outbox> {
    // Left to itself, a paused clock would jump to a request's timeout while its answer is in the socket.
    tokio::spawn(async {
        loop {
            advance(TICK).await;
        }
    });
    let server = Server::discover(&[homeserver::serve(homeserver.clone())]).await.unwrap();
    let (journal, user_id) = (Arc::new(Journal::open_inline(directory).unwrap()), UserId::parse(USER).unwrap());
    let login = Arc::new(StoredLogin { journal: journal.clone(), user_id: user_id.clone(), homeserver: String::new() });
    let credentials = Credentials { password: None, token: Some("token".into()), browser_device: None };
    let api = Api { session: Session::open(&server, &user_id, &credentials, login).await.unwrap() };
    let credential_store =
        CredentialStore { read: Call::new(|_| async { Ok(None) }), write: Call::new(|_| async { Ok(()) }) };
    let stored = journal.write(|tables| tables.room(&RoomId::parse(ROOM).unwrap())).await.unwrap();
    let left = journal.read(move |tables| tables.stored_sends(stored.key)).await.unwrap();
    let recovery_keys = RecoveryKeys { credential_store, journal: journal.clone(), user_id };
    let client = Client::new(api, directory.into(), Arc::new(recovery_keys.clone()));
    let account = Arc::new(Account { client, journal, recovery_keys });
    account.client.scope.send_replace(Scope::Only(vec![stored.id.clone()]));
    let open = Arc::new(OpenRoom::new(account.clone(), &stored, Tasks::here()));
    open.read_until.send_replace(Some(String::new()));
    let outbox = Arc::new(Outbox::new(open.clone()));
    outbox.settle_later(left, true);
    tokio::spawn(async move { account.client.run().await });
    open.until_ready().await;
    outbox
}

/// Sends are numbered in the order of their calls.
#[derive(Default)]
struct Story {
    homeserver: Arc<Mutex<Homeserver>>,
    called: u64,
    told: Mutex<BTreeMap<u64, Result<Sent, SendError>>>,
}

impl Story {
    fn live(&mut self, directory: &Path, life: &Life) {
        lock(&self.homeserver).script = life.script.iter().copied().collect();
        let numbers = self.called..;
        self.called += life.patience.len() as u64;
        on_paused_clock(async {
            let (outbox, told) = (&start(directory, &self.homeserver).await, &self.told);
            let sends = life.patience.iter().zip(numbers).map(|(patience, number)| async move {
                let cancel = CancellationToken::new();
                let outcome = outbox
                    .send(
                        Draft { kind: "m.room.message", content: json!({"number": number}), chat: None },
                        *patience,
                        &cancel,
                    )
                    .await;
                lock(told).insert(number, outcome);
            });
            let run = async {
                join_all(sends).await;
                // A pending send goes on after its caller has had an answer.
                if life.crash_after != FOREVER {
                    std::future::pending().await
                }
            };
            let _ = timeout(life.crash_after, run).await;
        });
        if life.forgets_transactions {
            lock(&self.homeserver).transactions.clear();
        }
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn done_is_there_once_an_error_is_absent_and_order_is_kept(lives in prop::collection::vec(life(), 1..4)) {
        let (directory, mut story) = (tempfile::tempdir().unwrap(), Story::default());
        // This send waits behind whatever the crashes left.
        let last = Life { script: vec![], patience: vec![FOREVER], crash_after: FOREVER, forgets_transactions: false };
        for life in lives.iter().chain([&last]) {
            story.live(directory.path(), life);
        }

        let (homeserver, told) = (lock(&story.homeserver), lock(&story.told));
        let room: Vec<u64> = homeserver.events.iter().map(|event| event["content"]["number"].as_u64().unwrap()).collect();
        prop_assert!(room.is_sorted_by(|earlier, later| earlier < later), "repeated or reordered: {:?}", room);
        prop_assert_eq!(room.last(), Some(&(story.called - 1)));
        let mut missing = 0;
        for (number, outcome) in told.iter() {
            let found = room.iter().position(|sent| sent == number).map(|position| format!("${position}"));
            match outcome {
                Ok(Sent::Done { event_id }) => prop_assert_eq!(found.as_deref(), Some(event_id.as_str())),
                Ok(Sent::Pending) => missing += u32::from(found.is_none()),
                Err(error) => prop_assert_eq!(found, None, "{} was told: {}", number, error),
            }
        }
        let counters = store::inspect(directory.path()).unwrap().unwrap().1;
        prop_assert_eq!(counters.sends_pending, 0);
        prop_assert!(missing <= counters.sends_unknown, "a pending send was dropped and not counted");
    }
}
