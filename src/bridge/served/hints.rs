//! What DSH's events say about the main room's conversation. `conversation/taken.rs` acts on it.

use std::sync::{Mutex, MutexGuard};

use tokio::sync::Notify;

use crate::dsh::host::{Happening, SessionEvent};
use crate::support::lock;

const MAX_PROMPTED: usize = 32;

#[derive(Default)]
pub struct Hints {
    /// The main room has no conversation, so prompts are worth noting.
    pub unbound: bool,
    pub prompted: Vec<String>,
    /// Its conversation may have been archived or deleted.
    pub relisted: bool,
    /// The card has asked for a new choice.
    pub forget: bool,
}

#[derive(Default)]
pub struct MainHints {
    hints: Mutex<Hints>,
    pub changed: Notify,
}

impl MainHints {
    pub fn hints(&self) -> MutexGuard<'_, Hints> {
        lock(&self.hints)
    }

    pub fn observe(&self, event: &SessionEvent) {
        let mut hints = self.hints();
        match event.kind {
            Happening::Archived | Happening::Relisted | Happening::Disposed => hints.relisted = true,
            Happening::Message if hints.unbound && event.text.as_deref() == Some("user") => {
                hints.prompted.insert(0, event.session_id.clone());
                hints.prompted.truncate(MAX_PROMPTED);
            }
            _ => return,
        }
        self.changed.notify_one();
    }
}
