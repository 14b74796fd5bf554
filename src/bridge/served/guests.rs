//! What a guest of a served room may read there. Where the homeserver cannot say, they may not.

use std::time::Duration;

use ruma::EventId;
use tokio::time::timeout;

use crate::audience::Oldest;
use crate::backoff::Backoff;
use crate::bridge::served::room::ServedRoom;
use crate::matrix::address;
use crate::matrix::room::visibility::{Changes, View};
use crate::support::Millis;

const ATTEMPTS: usize = 3;
const PATIENCE: Duration = Duration::from_secs(10);

impl ServedRoom {
    pub fn is_guest(&self, user_id: &str) -> bool {
        !self.policy().is_approver(user_id) || self.is_unconfirmed(user_id)
    }

    /// Whether a turn for this user may be given the event.
    pub async fn may_read(&self, user_id: &str, event_id: &EventId, time: Millis) -> bool {
        !self.is_guest(user_id)
            || self.was_joined(user_id, time)
            || self.changes_since(event_id).await.is_some_and(|changes| changes.shows_event(self.view(user_id)))
    }

    /// Whether the history setting shows this guest all from `oldest` on.
    pub async fn may_read_since(&self, user_id: &str, Oldest { event_id, time }: &Oldest) -> bool {
        let Some(event_id) = event_id else {
            return self.open.room.state().roster.joined_since(user_id).is_some_and(|since| since <= *time);
        };
        self.was_joined(user_id, *time)
            || self.changes_since(event_id).await.is_some_and(|changes| changes.shows_all_since(self.view(user_id)))
    }

    pub fn view(&self, user_id: &str) -> View {
        View::present(&self.open.room, user_id)
    }

    /// Needs no request if the guest joined on our own server, whose clock we trust.
    fn was_joined(&self, user_id: &str, time: Millis) -> bool {
        address::server_of(user_id) == self.me().server_name().as_str()
            && self.open.room.state().roster.joined_since(user_id).is_some_and(|since| since < time)
    }

    async fn changes_since(&self, event_id: &EventId) -> Option<Changes> {
        let ask = async {
            let mut backoff = Backoff::up_to(1);
            for _ in 0..ATTEMPTS {
                match self.open.client().api.changes_since(&self.open.room, event_id).await {
                    Err(error) if error.is_temporary() => backoff.pause_at_least(error.retry_after()).await,
                    changes => return changes.ok(),
                }
            }
            None
        };
        timeout(PATIENCE, ask).await.ok().flatten()
    }
}
