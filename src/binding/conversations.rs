//! What both rows of one host share.

use std::path::Path;

use napi_derive::napi;

use crate::bridge::context::{STATE_DIRECTORY, stored_ledger};
use crate::dsh::conversations;
use crate::dsh::gate::{GatedCall, Restriction};
use crate::dsh::host::SessionEvent;

/// Give one to both rows, and tell it DSH's events instead of them.
#[napi]
pub struct Conversations {
    pub(super) shared: conversations::Conversations,
}

#[napi]
impl Conversations {
    /// `run` tells this process of DSH from every other.
    #[napi(constructor)]
    pub fn new(dsh_home: String, run: String) -> Self {
        let directory = Path::new(&dsh_home).join(STATE_DIRECTORY);
        Self { shared: conversations::Conversations::new(&run, move |id| stored_ledger(&directory, id)) }
    }

    #[napi(catch_unwind)]
    pub fn observe(&self, event: SessionEvent) {
        self.shared.observe(&event);
    }

    /// Null if the call may run as DSH sees fit.
    #[napi(catch_unwind)]
    pub fn restriction(&self, call: GatedCall) -> Option<Restriction> {
        self.shared.restriction(&call)
    }

    /// A subagent has been started, or its parent has given it more to do.
    #[napi(catch_unwind)]
    pub fn delegate(&self, session_id: String, parent_id: String) {
        self.shared.delegate(&session_id, &parent_id);
    }

    #[napi(catch_unwind)]
    pub fn end_subagent(&self, session_id: String) {
        self.shared.end_subagent(&session_id);
    }

    /// The conversations and subagents that must not go on without `restriction` being asked.
    #[napi(catch_unwind)]
    pub fn restricted(&self) -> Vec<String> {
        self.shared
            .workers()
            .into_iter()
            .filter(|worker| !worker.asker.rights.is_full())
            .map(|worker| worker.session_id.0)
            .collect()
    }
}

#[napi]
pub const MESSAGE_ID_PREFIX: &str = crate::dsh::work::ID_PREFIX;
