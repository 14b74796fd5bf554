//! Why a start has stopped, or what it is retrying.

use std::sync::Mutex;

use crate::backoff::{Backoff, Wait};
use crate::matrix::api::ApiError;
use crate::matrix::status::Detail;
use crate::support::lock;

#[derive(Clone, Debug, PartialEq)]
pub enum Hindrance {
    MissingSettings,
    MissingCredential,
    Invalid { key: String },
    Fault(Detail),
}

impl From<Detail> for Hindrance {
    fn from(detail: Detail) -> Self {
        Self::Fault(detail)
    }
}

#[derive(Default)]
pub struct Hindered {
    cause: Mutex<Option<Hindrance>>,
    pub wait: Wait,
}

impl Hindered {
    pub fn get(&self) -> Option<Hindrance> {
        lock(&self.cause).clone()
    }

    /// A fault is logged when it appears, and not while it lasts.
    pub fn set(&self, hindrance: Option<Hindrance>) {
        let before = std::mem::replace(&mut *lock(&self.cause), hindrance.clone());
        if let Some(Hindrance::Fault(detail)) = hindrance.filter(|now| Some(now) != before.as_ref()) {
            tracing::warn!("the Matrix bridge is not working: {detail}");
        }
    }

    /// Repeats a step until it works or can never work, and shows its failure meanwhile.
    pub async fn persist<T, Step>(&self, step: impl Fn() -> Step) -> Result<T, Detail>
    where
        Step: Future<Output = Result<T, ApiError>>,
    {
        let mut backoff = Backoff::up_to(15);
        loop {
            match step().await {
                Ok(value) => {
                    self.set(None);
                    return Ok(value);
                }
                Err(error) if error.detail().is_final() => return Err(error.detail()),
                Err(error) => {
                    self.set(Some(error.detail().into()));
                    self.wait.begin(error.retry_after());
                    backoff.pause_at_least(error.retry_after()).await;
                }
            }
        }
    }
}
