//! Remote crosstalk's items that were taken, so that a replay is dropped.

use super::error::Result;
use super::tables::Tables;
use crate::support::{Millis, now};

impl Tables<'_> {
    pub fn was_relayed(self, key: &str) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM relayed WHERE key = ?", [key])? == 1)
    }

    /// Remembers `keys` for the time `keep`.
    pub fn mark_relayed(self, keys: &[String], keep: Millis) -> Result<()> {
        for key in keys {
            self.run("INSERT OR IGNORE INTO relayed VALUES (?, ?)", (key, now()))?;
        }
        self.run("DELETE FROM relayed WHERE time < ?", [now() - keep]).map(drop)
    }
}
