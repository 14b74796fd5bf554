//! Pauses between retries.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use crate::support::lock;

/// Pauses that double from a quarter of a second up to a ceiling.
pub struct Backoff {
    next: Duration,
    ceiling: Duration,
}

impl Backoff {
    const FIRST: Duration = Duration::from_millis(250);

    pub fn up_to(seconds: u64) -> Self {
        Self { next: Self::FIRST, ceiling: Duration::from_secs(seconds) }
    }

    pub fn reset(&mut self) {
        self.next = Self::FIRST;
    }

    pub async fn pause(&mut self) {
        self.pause_at_least(Duration::ZERO).await;
    }

    pub async fn pause_at_least(&mut self, asked: Duration) {
        let pause = self.next;
        self.next = (pause * 2).min(self.ceiling);
        tokio::time::sleep(pause.max(asked)).await;
    }
}

/// A wait that a server has asked for, kept so that a status can count it down.
#[derive(Default)]
pub struct Wait(Mutex<Option<Instant>>);

impl Wait {
    pub fn begin(&self, asked: Duration) {
        *lock(&self.0) = Some(Instant::now() + asked);
    }

    pub fn seconds_left(&self) -> Option<u32> {
        let left = lock(&self.0).as_ref()?.duration_since(Instant::now());
        (!left.is_zero()).then(|| left.as_secs_f64().ceil() as u32)
    }
}
