//! Whose lists of devices we follow. We keep track ourselves, since the machine asks about all servers in one request.

use std::collections::HashSet;
use std::sync::Mutex;

use ruma::api::client::sync::sync_events::DeviceLists;
use ruma::{OwnedUserId, UserId};

use super::queue::Queue;
use crate::support::lock;

/// A user's list of devices is current if they are tracked and not in the queue. At a start nobody's is.
#[derive(Default)]
pub struct Lists {
    tracked: Mutex<HashSet<OwnedUserId>>,
    pub queue: Queue,
}

impl Lists {
    pub fn track(&self, users: &[OwnedUserId]) {
        let mut tracked = lock(&self.tracked);
        self.queue.ask(users.iter().filter(|user_id| tracked.insert((*user_id).clone())).cloned());
    }

    pub fn is_tracked(&self, user_id: &UserId) -> bool {
        lock(&self.tracked).contains(user_id)
    }

    /// A `first` sync does not say whose devices changed while we were away.
    pub fn note_changes(&self, changes: &DeviceLists, first: bool) {
        let mut tracked = lock(&self.tracked);
        for user_id in &changes.left {
            tracked.remove(user_id);
        }
        match first {
            true => self.queue.ask(tracked.iter().cloned()),
            false => self.queue.ask(changes.changed.iter().filter(|user_id| tracked.contains(*user_id)).cloned()),
        }
    }
}
