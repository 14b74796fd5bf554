//! How long a room waits for a request that fails, before it reads on without it.

use std::time::Duration;

use tokio::time::Instant;

use crate::matrix::error::MatrixError;

const PATIENCE: Duration = Duration::from_secs(15);

/// Counts from the first failure. While the whole server is away it does not count, since nothing newer could be read.
#[derive(Default)]
pub struct Patience(Option<Instant>);

impl Patience {
    /// Whether to go on without what has failed. If not, the failure is to be passed on, and the step repeated.
    pub fn gives_up(&mut self, error: &MatrixError) -> bool {
        match error {
            MatrixError::Refused { status: 400 | 403, .. } => true,
            _ if error.is_ambiguous() || error.is_refusal() || matches!(error, MatrixError::KeyStore(_)) => {
                self.0.get_or_insert_with(Instant::now).elapsed() >= PATIENCE
            }
            _ => false,
        }
    }

    /// `None` for a failure that is given up on.
    pub fn or_give_up<T>(&mut self, result: Result<T, MatrixError>) -> Result<Option<T>, MatrixError> {
        match result {
            Err(error) if self.gives_up(&error) => Ok(None),
            result => result.map(Some),
        }
    }

    pub fn reset(&mut self) {
        self.0 = None;
    }
}
