//! The SQLite file: its version, its settings and its transactions.

use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::error::{JournalError, Result};
use super::migrations::{self, VERSION};
use super::tables::Tables;

/// When a commit reaches the disk. Either way it is whole, in order, and survives a crash of the process.
#[derive(Clone, Copy, PartialEq)]
pub enum Flush {
    Now,
    /// With the next commit that is flushed. For a change that a start after a power cut would make again.
    Later,
}

pub struct Database {
    connection: Connection,
    /// What `PRAGMA synchronous` is set to. SQLite parses a pragma anew each time, so it is set only on a change.
    flush: Flush,
    /// A commit since the last call of `flush` may not be on disk.
    unflushed: bool,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let connection = Connection::open(path)?;
        let version = check(&connection)?;
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST; PRAGMA fullfsync = ON;
             PRAGMA journal_size_limit = 4194304; PRAGMA cache_size = -1024",
        )?;
        // Otherwise SQLite compiles a statement again whenever its `LIMIT ?` is bound.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.set_prepared_statement_cache_capacity(96);
        migrations::migrate(&connection, path, version)?;
        Ok(Self { connection, flush: Flush::Now, unflushed: false })
    }

    pub fn tables(&self) -> Tables<'_> {
        Tables(&self.connection)
    }

    pub fn commit<T>(&mut self, flush: Flush, change: impl FnOnce(Tables<'_>) -> Result<T>) -> Result<T> {
        if self.flush != flush {
            self.connection.execute_batch(match flush {
                Flush::Now => "PRAGMA synchronous = FULL",
                Flush::Later => "PRAGMA synchronous = NORMAL",
            })?;
            self.flush = flush;
        }
        self.unflushed |= flush == Flush::Later;
        let transaction = Transaction(self.tables());
        transaction.0.run("BEGIN", [])?;
        let result = change(transaction.0)?;
        transaction.0.run("COMMIT", [])?;
        Ok(result)
    }

    /// Puts every commit so far on disk.
    pub fn flush(&mut self) -> Result<()> {
        if self.unflushed {
            // SQLite flushes only a commit that writes something.
            self.commit(Flush::Now, |tables| Ok(tables.0.pragma_update(None, "user_version", VERSION)?))?;
            self.unflushed = false;
        }
        Ok(())
    }
}

/// Rolls back what was not committed, on a panic too. rusqlite's own would parse `BEGIN` and `COMMIT` each time.
struct Transaction<'a>(Tables<'a>);

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if !self.0.0.is_autocommit() {
            // If this fails, so does the next `BEGIN`, and its drop tries again.
            let _ = self.0.run("ROLLBACK", []);
        }
    }
}

/// Reads a file that another process may hold, and tells `query` its version; `None` if it has no tables yet.
pub fn peek<T>(path: &Path, query: impl FnOnce(Tables<'_>, u32) -> Result<T>) -> Result<Option<T>> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let version = check(&connection)?;
    (version > 0).then(|| query(Tables(&connection), version)).transpose()
}

/// The schema version of a journal that is sound and that we can read.
fn check(database: &Connection) -> Result<u32> {
    let version: u32 = database.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    if version > VERSION {
        return Err(JournalError::TooNew);
    }
    let verdict: String = database.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if verdict == "ok" { Ok(version) } else { Err(JournalError::Damaged) }
}
