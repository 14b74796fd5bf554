//! Pauses between retries.

use std::time::Duration;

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
