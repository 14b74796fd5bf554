//! Clock, IDs, locking and back-off.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sha2::{Digest, Sha256};

/// Milliseconds since the epoch, the unit of both Matrix and the crosstalk files.
pub type Millis = i64;

pub const HOUR: Millis = 3_600_000;

pub fn now() -> Millis {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Millis)
}

pub fn rfc3339(time: Millis) -> String {
    const END_OF_YEAR_9999: Millis = 253_402_300_799_000;
    let time = UNIX_EPOCH + Duration::from_millis(time.clamp(0, END_OF_YEAR_9999) as u64);
    humantime::format_rfc3339_seconds(time).to_string()
}

/// Up to 32 random hex digits.
pub fn random_hex(digits: usize) -> String {
    format!("{:032x}", rand::random::<u128>())[..digits].to_owned()
}

/// Up to 64 hex digits that stand for `text` where the text itself is unsafe or too long.
pub fn digest(text: &str, digits: usize) -> String {
    format!("{:x}", Sha256::digest(text))[..digits].to_owned()
}

/// A panic under a lock is reported by its own task; it must not spread to the next caller.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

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

    pub fn step(&mut self) -> Duration {
        let pause = self.next;
        self.next = (pause * 2).min(self.ceiling);
        pause
    }

    pub async fn pause(&mut self) {
        tokio::time::sleep(self.step()).await;
    }
}
