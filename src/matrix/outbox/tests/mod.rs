//! Crashes at each step of a send. A crash drops the runtime, and the next life opens the same journal.

mod homeserver;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use futures_util::future::join_all;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;
use tokio::time::{advance, timeout};
use tokio_util::sync::CancellationToken;

use super::tests::homeserver::{Fate, Homeserver, ROOM, USER};
use super::{Outbox, SendError, Sent};
use crate::dsh::host::Call;
use crate::matrix::api::{Api, Server, Session};
use crate::matrix::bound::BoundRoom;
use crate::matrix::connection::Connection;
use crate::matrix::credentials::{Credentials, Vault};
use crate::matrix::journal::Journal;
use crate::matrix::room::Room;
use crate::support::lock;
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
    let server = Server::discover(&[homeserver::serve(homeserver.clone()).await]).await.unwrap();
    let session =
        Session::open(&server, USER, &Credentials { password: None, token: Some("token".into()) }, None).await.unwrap();
    let vault = Vault { read: Call::new(|_| async { Ok(None) }), write: Call::new(|_| async { Ok(()) }) };
    let journal = Arc::new(Journal::open(directory).unwrap());
    let connection = Arc::new(Connection::new(Api { server, session }, journal, directory.into(), vault));
    let room = Arc::new(Room::new(ROOM));
    let outbox = Arc::new(Outbox::new(connection.clone(), room.clone()));
    outbox.resume().await.unwrap();
    connection.subscribe("test", room.clone(), Weak::<BoundRoom>::new()).unwrap();
    tokio::spawn(connection.clone().run());
    connection.synced(&room).await;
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
                let outcome = outbox.send("m.room.message", json!({"number": number}), *patience, &cancel).await;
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
                Ok(Sent::Done { event_id }) => prop_assert_eq!(found.as_ref(), Some(event_id)),
                Ok(Sent::Pending) => missing += u32::from(found.is_none()),
                Err(error) => prop_assert_eq!(found, None, "{} was told: {}", number, error),
            }
        }
        let counters = Journal::open(directory.path()).unwrap().read(|tables| tables.counters()).unwrap();
        prop_assert_eq!(counters.sends_pending, 0);
        prop_assert!(missing <= counters.sends_unknown, "a pending send was dropped and not counted");
    }
}
