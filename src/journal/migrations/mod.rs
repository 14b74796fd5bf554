//! Brings a journal up to the present version. A new one goes through every step too.

use std::fs;
use std::path::Path;

use rusqlite::Connection;

use super::error::Result;
use crate::private;

const STEPS: [&str; 4] = [include_str!("1.sql"), include_str!("2.sql"), include_str!("3.sql"), include_str!("4.sql")];
pub const VERSION: u32 = STEPS.len() as u32;

/// One transaction, so a crash leaves the journal as it was.
pub fn migrate(connection: &Connection, path: &Path, from: u32) -> Result<()> {
    if from == VERSION {
        return Ok(());
    }
    if from > 0 {
        back_up(connection, &path.with_extension(format!("v{from}.sqlite")))?;
    }
    let steps = STEPS[from as usize..].concat();
    Ok(connection.execute_batch(&format!("BEGIN; {steps} PRAGMA user_version = {VERSION}; COMMIT"))?)
}

fn back_up(connection: &Connection, path: &Path) -> Result<()> {
    let draft = path.with_extension("draft");
    // SQLite writes only into an empty file, and would not make a new one private.
    let file = private::file(&draft)?;
    file.set_len(0)?;
    connection.execute("VACUUM INTO ?", [draft.to_string_lossy()])?;
    file.sync_all()?;
    Ok(fs::rename(draft, path)?)
}
