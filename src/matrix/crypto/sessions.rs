//! Which devices have an Olm session with us, and whose one-time keys are being claimed.

use std::collections::HashMap;
use std::sync::Mutex;

use super::queue::Queue;
use crate::support::Millis;

/// A device that had no one-time key is tried again after this.
pub(super) const RECHECK: Millis = 5 * 60_000;

#[derive(Default)]
pub struct Sessions {
    /// Until when each device, by its key, needs no claim. It spares a read of the store for each.
    pub settled: Mutex<HashMap<String, Millis>>,
    pub queue: Queue,
}
