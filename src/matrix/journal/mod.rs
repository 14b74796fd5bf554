//! The bridge's durable state: one SQLite file, private to the OS user and locked against a second host.
//!
//! Every change goes through [`Journal::commit`], so whatever one closure does commits together or not at all.

mod buffer;
mod sends;
mod stream;
#[cfg(test)]
mod tests;
mod undecrypted;

use std::fs::File;
use std::path::Path;
use std::sync::Mutex;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Params};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::sends::StoredSend;
use super::status::{Counters, Detail};
use crate::private;
use crate::support::lock;

const VERSION: u32 = 1;
const FILE: &str = "journal.sqlite";

/// A failure of the journal, as the status names it.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct JournalError(pub Detail);

pub type Result<T> = std::result::Result<T, JournalError>;

impl From<rusqlite::Error> for JournalError {
    fn from(error: rusqlite::Error) -> Self {
        Self(match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Detail::DiskFull,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) | None => {
                Detail::JournalDamaged
            }
            Some(_) => Detail::JournalUnavailable,
        })
    }
}

impl From<std::io::Error> for JournalError {
    fn from(error: std::io::Error) -> Self {
        Self(Detail::JournalUnavailable.unless_disk_full(&error))
    }
}

impl From<serde_json::Error> for JournalError {
    fn from(_: serde_json::Error) -> Self {
        Self(Detail::JournalDamaged)
    }
}

impl From<JournalError> for Detail {
    fn from(error: JournalError) -> Self {
        error.0
    }
}

/// When a commit reaches the disk. Either way it is whole, in order, and survives a crash of the process.
#[derive(Clone, Copy, PartialEq)]
pub enum Flush {
    Now,
    /// With the next commit that is flushed. For a change that a start after a power cut would make again.
    Later,
}

pub struct Journal {
    database: Mutex<Connection>,
    /// Why the last write failed, until one succeeds.
    fault: Mutex<Option<Detail>>,
    _lock: File,
}

impl Journal {
    /// A damaged or newer journal is refused before anything is written to it.
    pub fn open(directory: &Path) -> Result<Self> {
        private::directory(directory)?;
        let held = private::try_lock(&directory.join("journal.lock"))?.ok_or(JournalError(Detail::JournalLocked))?;
        // SQLite gives its side files the mode of the main one.
        private::file(&directory.join(FILE))?;
        let database = Connection::open(directory.join(FILE))?;
        let version = check(&database)?;
        database.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST;
             PRAGMA journal_size_limit = 4194304; PRAGMA cache_size = -1024",
        )?;
        // Otherwise SQLite compiles a statement again whenever its `LIMIT ?` is bound.
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        database.set_prepared_statement_cache_capacity(48);
        if version == 0 {
            let schema = include_str!("schema.sql");
            database.execute_batch(&format!("BEGIN; {schema} PRAGMA user_version = {VERSION}; COMMIT"))?;
        }
        Ok(Self { database: Mutex::new(database), fault: Mutex::default(), _lock: held })
    }

    pub fn read<T>(&self, query: impl FnOnce(Tables<'_>) -> Result<T>) -> Result<T> {
        query(Tables(&lock(&self.database)))
    }

    /// On disk when this returns.
    pub fn write<T>(&self, change: impl FnOnce(Tables<'_>) -> Result<T>) -> Result<T> {
        self.commit(Flush::Now, change)
    }

    pub fn commit<T>(&self, flush: Flush, change: impl FnOnce(Tables<'_>) -> Result<T>) -> Result<T> {
        let mut database = lock(&self.database);
        let commit = || {
            database.execute_batch(match flush {
                Flush::Now => "PRAGMA synchronous = FULL",
                Flush::Later => "PRAGMA synchronous = NORMAL",
            })?;
            let transaction = database.transaction()?;
            let result = change(Tables(&transaction))?;
            transaction.commit()?;
            Ok(result)
        };
        let result: Result<T> = commit();
        *lock(&self.fault) = result.as_ref().err().map(|error| error.0);
        result
    }

    pub fn fault(&self) -> Option<Detail> {
        *lock(&self.fault)
    }
}

/// The counters of the journal in `directory`, if it has one. This takes no lock and changes nothing.
pub fn inspect(directory: &Path) -> Result<Option<Counters>> {
    if !directory.join(FILE).try_exists()? {
        return Ok(None);
    }
    let database = Connection::open_with_flags(directory.join(FILE), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    (check(&database)? > 0).then(|| Tables(&database).counters()).transpose()
}

/// The schema version of a journal that is sound and that we can read.
fn check(database: &Connection) -> Result<u32> {
    let version: u32 = database.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    if version > VERSION {
        return Err(JournalError(Detail::JournalTooNew));
    }
    let verdict: String = database.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if verdict == "ok" { Ok(version) } else { Err(JournalError(Detail::JournalDamaged)) }
}

#[derive(Clone, Copy)]
pub struct Tables<'a>(&'a Connection);

impl Tables<'_> {
    pub fn get<T: DeserializeOwned>(self, key: &str) -> Result<Option<T>> {
        Ok(self.values("SELECT value FROM meta WHERE key = ?", [key])?.pop())
    }

    pub fn set(self, key: &str, value: &impl Serialize) -> Result<()> {
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, serde_json::to_string(value)?)).map(drop)
    }

    pub fn unset(self, key: &str) -> Result<()> {
        self.run("DELETE FROM meta WHERE key = ?", [key]).map(drop)
    }

    /// Adds to a counter that outlives the rows it counts.
    fn tally(self, key: &str, more: usize) -> Result<()> {
        if more == 0 { Ok(()) } else { self.set(key, &(self.get::<usize>(key)?.unwrap_or(0) + more)) }
    }

    pub fn counters(self) -> Result<Counters> {
        let count = |sql| self.number(sql, []).map(|count| count as u32);
        Ok(Counters {
            waiting: self.waiting()? as u32,
            set_aside: self.get(buffer::SET_ASIDE)?.unwrap_or(0),
            undecrypted: count("SELECT count(*) FROM undecrypted")?,
            undecryptable: self.get(undecrypted::GIVEN_UP)?.unwrap_or(0),
            sends_pending: count("SELECT count(*) FROM outbox")?,
            sends_unknown: self.get(sends::UNKNOWN)?.unwrap_or(0),
        })
    }

    fn run(self, sql: &str, parameters: impl Params) -> Result<usize> {
        Ok(self.0.prepare_cached(sql)?.execute(parameters)?)
    }

    /// The first column of the first row, or 0.
    fn number(self, sql: &str, parameters: impl Params) -> Result<i64> {
        let number = self.0.prepare_cached(sql)?.query_row(parameters, |row| row.get::<_, Option<i64>>(0));
        Ok(number.optional()?.flatten().unwrap_or(0))
    }

    /// The first column of each row, read as JSON.
    fn values<T: DeserializeOwned>(self, sql: &str, parameters: impl Params) -> Result<Vec<T>> {
        self.rows(sql, parameters, |row| Ok(serde_json::from_str(&row.get::<_, String>(0)?)?))
    }

    fn rows<T>(
        self,
        sql: &str,
        parameters: impl Params,
        read: impl Fn(&rusqlite::Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.0.prepare_cached(sql)?.query_and_then(parameters, read)?.collect()
    }
}
