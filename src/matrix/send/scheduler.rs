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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Approval,
    Answer,
}

/// Sorted by who is next: priority, the room's last send, and arrival.
type Ticket = (Priority, u64, u64);

#[derive(Default)]
struct State {
    paused_until: Option<Instant>,
    waiting: BTreeSet<Ticket>,
    last_send: HashMap<OwnedRoomId, u64>,
    count: u64,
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

    /// The error that a send would get now, while a pause lasts.
    pub fn limit(&self) -> Option<MatrixError> {
        let left = lock(&self.state).paused_until?.duration_since(Instant::now());
        (!left.is_zero()).then_some(MatrixError::RateLimited(left))
    }

    pub fn sent(&self, room: &RoomId) {
        let mut state = lock(&self.state);
        state.count += 1;
        let count = state.count;
        state.last_send.insert(room.to_owned(), count);
    }

    pub fn pause(&self, asked: Duration) {
        let mut state = lock(&self.state);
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
