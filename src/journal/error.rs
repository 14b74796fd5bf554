//! Why the journal failed.

use std::io;

use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    #[error("another DSH on this home holds the journal")]
    Locked,
    #[error("the journal was written by a newer dsh-parley")]
    TooNew,
    /// Only SQLite's own verdict on the file.
    #[error("the journal is damaged")]
    Damaged,
    #[error("the disk is full")]
    DiskFull,
    /// A failing disk, or a mistake in our SQL.
    #[error("the journal cannot be read or written: {0}")]
    Sqlite(#[source] rusqlite::Error),
    #[error("the journal cannot be read or written: {0}")]
    Io(#[source] io::Error),
    /// The source is not shown, since it may quote a message.
    #[error("a value in the journal cannot be read")]
    Value(#[from] serde_json::Error),
    #[error("a change to the journal stopped on an internal error")]
    Panicked,
}

pub type Result<T> = std::result::Result<T, JournalError>;

impl From<rusqlite::Error> for JournalError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::DiskFull,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged,
            _ => Self::Sqlite(error),
        }
    }
}

impl From<io::Error> for JournalError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::StorageFull { Self::DiskFull } else { Self::Io(error) }
    }
}
