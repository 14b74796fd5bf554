//! What both rows of one host share.

use napi_derive::napi;

use crate::dsh::conversations;
use crate::dsh::host::SessionEvent;

/// Give one to both rows, and tell it DSH's events instead of them.
#[napi]
#[derive(Default)]
pub struct Conversations {
    pub(super) shared: conversations::Conversations,
}

#[napi]
impl Conversations {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi(catch_unwind)]
    pub fn observe(&self, event: SessionEvent) {
        self.shared.observe(&event);
    }
}

#[napi]
pub const MESSAGE_ID_PREFIX: &str = crate::dsh::handoff::ID_PREFIX;
