//! The SQLite file: its version, its settings and its transactions.

use std::fs::File;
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
    /// SQLite's write-ahead log, which holds every commit that may not be on disk. It is closed first, so that SQLite
    /// can remove it.
    log: File,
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
        // A commit writes whole pages, and ours change a few bytes in many. Only a new file gets small ones.
        connection.execute_batch(
            "PRAGMA page_size = 1024; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST;
             PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 4194304; PRAGMA cache_size = -1024",
        )?;
        // Otherwise SQLite compiles a statement again whenever its `LIMIT ?` is bound.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.set_prepared_statement_cache_capacity(96);
        migrations::migrate(&connection, path, version)?;
        // SQLite makes its log at the first read, beside the file that a link leads to.
        connection.execute_batch("PRAGMA schema_version")?;
        let mut log = path.canonicalize()?.into_os_string();
        log.push("-wal");
        let log = File::options().write(true).open(log)?;
        #[cfg(test)]
        super::power::opened(&connection, &log);
        Ok(Self { log, connection, flush: Flush::Now, unflushed: false })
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
        #[cfg(test)]
        super::power::committed(&self.log, flush == Flush::Now);
        Ok(result)
    }

    /// Puts every commit so far on disk. If that fails they still stand, whereas one with [`Flush::Now`] is undone.
    pub fn flush(&mut self) -> Result<()> {
        if self.unflushed {
            self.log.sync_data()?;
            #[cfg(test)]
            super::power::flushed(&self.log);
            self.unflushed = false;
        }
        Ok(())
    }

    /// Leaves nothing that was deleted in the file's free space or in the log.
    pub fn scrub(&mut self) -> Result<()> {
        self.connection.execute_batch("VACUUM")?;
        // It says so in its first column if another process still reads the log.
        match self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
            true => Err(JournalError::Locked),
            false => Ok(()),
        }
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

#[cfg(all(test, unix))]
#[test]
fn the_file_that_is_flushed_gets_the_commits_even_behind_a_link() {
    let home = tempfile::tempdir().unwrap();
    let (link, target) = (home.path().join("link"), home.path().join("target"));
    File::create(&target).and_then(|_| std::os::unix::fs::symlink(&target, &link)).unwrap();
    // A new journal, and one whose log was removed as it closed.
    for key in ["first", "second"] {
        let mut database = Database::open(&link).unwrap();
        let before = database.log.metadata().unwrap().len();
        database.commit(Flush::Later, |tables| tables.run("INSERT INTO meta VALUES (?, '1')", [key])).unwrap();
        database.flush().unwrap();
        assert!(database.log.metadata().unwrap().len() > before);
    }
}
