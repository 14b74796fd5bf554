//! Spends the account's rate limit. While the homeserver lets everything through, nothing waits here. Once it has
//! asked for a pause, sends leave one at a time: the most urgent first, and among equals the room that has waited
//! longest for its turn.

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;
use std::time::Duration;

use ruma::{OwnedRoomId, RoomId};
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use crate::matrix::error::MatrixError;
use crate::support::lock;

/// Lets one request reach the server before the next competes with it for the same allowance.
const SPACING: Duration = Duration::from_millis(250);

/// No server says what is left, so we reckon with Synapse's defaults: ten events, and then one every five seconds.
const STEP: Duration = Duration::from_secs(5);
const BURST: u32 = 10;
/// Progress leaves this many for approvals and answers.
const RESERVED: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Approval,
    Answer,
    /// Taking away what makes us look busy.
    Tidying,
}

/// Sorted by who is next: priority, the room's last send, and arrival.
type Ticket = (Priority, u64, u64);

#[derive(Default)]
struct State {
    paused_until: Option<Instant>,
    waiting: BTreeSet<Ticket>,
    last_send: HashMap<OwnedRoomId, u64>,
    count: u64,
    /// When a server with Synapse's default limits would have given back all that we have spent.
    refilled_at: Option<Instant>,
}

impl State {
    fn spend(&mut self) {
        let now = Instant::now();
        self.refilled_at = Some((self.refilled_at.unwrap_or(now).max(now) + STEP).min(now + STEP * BURST));
    }
}

#[derive(Default)]
pub struct Scheduler {
    state: Mutex<State>,
    changed: Notify,
}

struct Waiting<'a>(&'a Scheduler, Ticket);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).waiting.remove(&self.1);
        self.0.changed.notify_waiters();
    }
}

impl Scheduler {
    /// Waits until a request may leave.
    pub async fn turn(&self, priority: Priority, room: &RoomId) {
        let waiting = {
            let mut state = lock(&self.state);
            state.count += 1;
            let ticket = (priority, state.last_send.get(room).copied().unwrap_or(0), state.count);
            state.waiting.insert(ticket);
            Waiting(self, ticket)
        };
        loop {
            let changed = self.changed.notified();
            let pause = {
                let mut state = lock(&self.state);
                let pause = state.paused_until.filter(|until| *until > Instant::now());
                if pause.is_none() && state.waiting.first() == Some(&waiting.1) {
                    state.paused_until = (state.waiting.len() > 1).then(|| Instant::now() + SPACING);
                    return;
                }
                pause
            };
            match pause {
                Some(until) => drop(timeout_at(until, changed).await),
                None => changed.await,
            }
        }
    }

    /// Takes one event's allowance, if nothing that matters more could need it.
    pub fn take_spare(&self) -> bool {
        self.take_leaving(RESERVED)
    }

    /// The same for what matters nearly as much as an answer.
    pub fn take_last_but_one(&self) -> bool {
        self.take_leaving(1)
    }

    fn take_leaving(&self, reserved: u32) -> bool {
        let mut state = lock(&self.state);
        let spare = state.waiting.is_empty()
            && state.refilled_at.is_none_or(|at| at <= Instant::now() + STEP * (BURST - reserved - 1));
        if spare {
            state.spend();
        }
        spare
    }

    pub async fn until_spare(&self) {
        self.until_leaving(RESERVED).await
    }

    /// Takes one event's allowance, as soon as that leaves `reserved`.
    pub async fn until_leaving(&self, reserved: u32) {
        while !self.take_leaving(reserved) {
            tokio::time::sleep(STEP / 5).await;
        }
    }

    /// The error that a send would get now, while a pause lasts.
    pub fn limit(&self) -> Option<MatrixError> {
        let left = lock(&self.state).paused_until?.duration_since(Instant::now());
        (!left.is_zero()).then_some(MatrixError::RateLimited(left))
    }

    pub fn sent(&self, room: &RoomId) {
        let mut state = lock(&self.state);
        state.count += 1;
        state.spend();
        let count = state.count;
        state.last_send.insert(room.to_owned(), count);
    }

    pub fn pause(&self, asked: Duration) {
        let mut state = lock(&self.state);
        state.refilled_at = Some(Instant::now() + asked.max(STEP) + STEP * (BURST - 1));
        state.paused_until = state.paused_until.max(Some(Instant::now() + asked.max(SPACING)));
    }
}

#[cfg(test)]
#[test]
fn after_a_pause_approvals_go_first_and_rooms_take_turns() {
    use Priority::*;
    let (scheduler, order) = (Scheduler::default(), Mutex::new(Vec::new()));
    let send = async |priority, room: &'static str, count| {
        for _ in 0..count {
            let room_id = RoomId::parse(room).unwrap();
            scheduler.turn(priority, &room_id).await;
            scheduler.sent(&room_id);
            lock(&order).push(room);
        }
    };
    crate::testing::on_paused_clock(async {
        scheduler.pause(Duration::from_secs(5));
        tokio::join!(send(Answer, "!a", 3), send(Answer, "!b", 2), send(Approval, "!c", 1));
    });
    assert_eq!(*lock(&order), ["!c", "!a", "!b", "!a", "!b", "!a"]);
}

#[cfg(test)]
#[test]
fn five_minutes_of_progress_in_many_rooms_never_use_up_what_an_approval_needs() {
    crate::testing::on_paused_clock(async {
        let (scheduler, mut allowance, mut edits) = (Scheduler::default(), 10.0, 0);
        for _second in 0..300 {
            for _room in 0..20 {
                if scheduler.take_spare() {
                    (allowance, edits) = (allowance - 1.0, edits + 1);
                }
            }
            assert!(allowance > 3.9, "{allowance}");
            tokio::time::sleep(Duration::from_secs(1)).await;
            allowance = f64::min(allowance + 0.2, 10.0);
        }
        assert!(edits >= 60);
    });
}
