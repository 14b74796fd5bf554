//! One-line plumbing: the clock, IDs, locks and panics.

use std::panic::AssertUnwindSafe;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use sha2::{Digest, Sha256};

/// Milliseconds since the epoch, the unit of both Matrix and the crosstalk files.
pub type Millis = i64;

pub const HOUR: Millis = 3_600_000;

pub fn now() -> Millis {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Millis)
}

pub fn is_older_than(time: Millis, limit: Millis) -> bool {
    now().saturating_sub(time) > limit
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

/// `None` if `task` panics, which must not reach the host.
pub async fn survive<T>(task: impl Future<Output = T>) -> Option<T> {
    AssertUnwindSafe(task).catch_unwind().await.ok()
}

/// Runs all `tasks` to their end. Unlike `join!`, it polls only the one that was woken.
pub async fn together<const N: usize>(tasks: [BoxFuture<'_, ()>; N]) {
    FuturesUnordered::from_iter(tasks).collect().await
}

/// Tells of each size in turn whether it and all before it fit in `budget`.
pub fn fits_within(budget: usize) -> impl FnMut(usize) -> bool {
    let mut used = 0usize;
    move |size| {
        used = used.saturating_add(size);
        used <= budget
    }
}

/// Runs slow work where it holds up no other task. Its panic is the caller's.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and drops this task next.
        Err(Err(_)) => std::future::pending().await,
    }
}
