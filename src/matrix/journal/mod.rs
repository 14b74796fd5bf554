//! The bridge's durable state: one SQLite file, private to the OS user and locked against a second host.
//!
//! Every change goes through [`Journal::commit`], so whatever one closure does commits together or not at all.

mod buffer;
mod database;
mod sends;
mod stream;
mod tables;
#[cfg(test)]
mod tests;
mod undecrypted;

use std::fs::File;
use std::path::Path;
use std::sync::Mutex;

use rusqlite::ErrorCode;

pub use self::buffer::InFlight;
pub use self::database::Flush;
pub use self::sends::StoredSend;
pub use self::tables::Tables;
use super::journal::database::Database;
use super::status::{Counters, Detail};
use crate::private;
use crate::support::lock;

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

pub struct Journal {
    database: Mutex<Database>,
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
        Ok(Self { database: Mutex::new(Database::open(&directory.join(FILE))?), fault: Mutex::default(), _lock: held })
    }

    pub fn read<T>(&self, query: impl FnOnce(Tables<'_>) -> Result<T>) -> Result<T> {
        query(lock(&self.database).tables())
    }

    /// On disk when this returns.
    pub fn write<T>(&self, change: impl FnOnce(Tables<'_>) -> Result<T>) -> Result<T> {
        self.commit(Flush::Now, change)
    }

    pub fn commit<T>(&self, flush: Flush, change: impl FnOnce(Tables<'_>) -> Result<T>) -> Result<T> {
        let result = lock(&self.database).commit(flush, change);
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
    database::peek(&directory.join(FILE), |tables| tables.counters())
}
