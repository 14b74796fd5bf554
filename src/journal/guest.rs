//! The lowest rights that each conversation has served, which a turn of unknown origin gets.

use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use super::error::Result;
use super::store::FILE;
use super::tables::Tables;
use crate::ids::SessionId;
use crate::rights::Asker;

impl Tables<'_> {
    /// Keeps the last asker among those with the lowest rights, unless those are full.
    pub fn note_guest(self, session_id: &SessionId, asker: &Asker) -> Result<()> {
        if asker.rights.is_full() || self.guest(session_id.as_str())?.is_some_and(|known| known.rights < asker.rights) {
            return Ok(());
        }
        self.run("INSERT OR REPLACE INTO guest VALUES (?, ?)", (session_id, serde_json::to_string(asker)?)).map(drop)
    }

    fn guest(self, session_id: &str) -> Result<Option<Asker>> {
        Ok(self.values("SELECT asker FROM guest WHERE session_id = ?", [session_id])?.pop())
    }
}

/// Reads the journal in `directory` without its lock, since DSH can open a turn before the bridge has opened or
/// migrated it, or while that row is off.
pub fn lowest_served(directory: &Path, session_id: &str) -> Result<Option<Asker>> {
    let path = directory.join(FILE);
    if !path.try_exists()? {
        return Ok(None);
    }
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let tables = Tables(&connection);
    match tables.number("PRAGMA user_version", [])? {
        ..2 => Ok(None),
        2 => {
            let askers = "SELECT work.value -> 'asker' FROM chat, json_each(state, '$.work') AS work
                WHERE session_id = ? AND work.value ->> '$.asker.rights' != 'full'";
            Ok(Asker::lowest(tables.values(askers, [session_id])?))
        }
        _ => tables.guest(session_id),
    }
}
