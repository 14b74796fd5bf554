//! An abort signal as the core takes it.

use napi_derive::napi;
use tokio_util::sync::CancellationToken;

/// Carries a tool call's abort signal into the core.
#[napi]
#[derive(Default)]
pub struct Cancellation {
    pub(super) token: CancellationToken,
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
