//! Why one part of the bridge has stopped, or what it is retrying. Each room and chat has its own.

use std::error::Error;
use std::fmt::Display;
use std::sync::Mutex;

use super::codes::Detail;
use crate::backoff::{Backoff, Wait};
use crate::bridge::error::{BridgeError, Result};
use crate::support::lock;

#[derive(Default)]
pub struct Fault {
    detail: Mutex<Option<Detail>>,
    pub wait: Wait,
}

impl Fault {
    pub fn get(&self) -> Option<Detail> {
        *lock(&self.detail)
    }

    pub fn clear(&self) {
        lock(&self.detail).take();
    }

    /// A fault is logged when it appears, and not while it lasts.
    pub fn set(&self, subject: impl Display, error: &BridgeError) {
        self.wait.begin(error.retry_after());
        if lock(&self.detail).replace(error.detail()) != Some(error.detail()) {
            match error.source().filter(|_| matches!(error, BridgeError::Dsh(..))) {
                Some(cause) => tracing::warn!("{subject} is not working: {error} ({cause})"),
                None => tracing::warn!("{subject} is not working: {error}"),
            }
        }
    }

    /// Repeats a step until it works, and shows its failure meanwhile. `None` if the sign-in is rejected.
    pub async fn retry<T, Step>(&self, subject: impl Display + Sync, step: impl Fn() -> Step) -> Option<T>
    where
        Step: Future<Output = Result<T>>,
    {
        let mut backoff = Backoff::up_to(15);
        loop {
            match step().await {
                Ok(value) => {
                    self.clear();
                    return Some(value);
                }
                Err(error) => {
                    self.set(&subject, &error);
                    if error.is_rejection() {
                        return None;
                    }
                    backoff.pause_at_least(error.retry_after()).await;
                }
            }
        }
    }
}
