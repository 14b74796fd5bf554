//! The napi exports. They convert and delegate, and decide nothing.

pub mod cli;
mod convert;
pub mod crosstalk;
mod log;
pub mod matrix;
mod worker;

use napi_derive::napi;
use tokio_util::sync::CancellationToken;

/// Carries a tool call's abort signal into the core.
#[napi]
#[derive(Default)]
pub struct Cancellation {
    token: CancellationToken,
}

#[napi]
impl Cancellation {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi]
    pub fn cancel(&self) {
        self.token.cancel();
    }
}

#[napi]
pub const MESSAGE_ID_PREFIX: &str = crate::handoff::ID_PREFIX;
