//! What a power cut would leave of a journal, for tests. It applies to journals on the thread that calls [`watch`].

use std::cell::Cell;
use std::fs::{self, File};
use std::path::Path;

use rusqlite::Connection;

use super::store::FILE;

thread_local! {
    /// How much of the write-ahead log is written, and how much is on disk.
    static LENGTHS: Cell<Option<(u64, u64)>> = const { Cell::new(None) };
}

pub fn watch() {
    LENGTHS.set(Some((0, 0)));
}

/// With no checkpoints the log only grows, so its length says which commits it holds.
pub(super) fn opened(connection: &Connection, log: &File) {
    if LENGTHS.get().is_some() {
        connection.pragma_update(None, "wal_autocheckpoint", 0).unwrap();
        flushed(log);
    }
}

/// SQLite flushes nothing for a commit that changes nothing.
pub(super) fn committed(log: &File, with_flush: bool) {
    if let Some((written, on_disk)) = LENGTHS.get() {
        let length = log.metadata().unwrap().len();
        LENGTHS.set(Some((length, if with_flush && length > written { length } else { on_disk })));
    }
}

pub(super) fn flushed(log: &File) {
    LENGTHS.set(LENGTHS.get().map(|_| log.metadata().unwrap().len()).map(|length| (length, length)));
}

/// Copies an open journal as the end of its process would leave it, or with `is_power_cut` the end of its machine.
pub fn copy(from: &Path, to: &Path, is_power_cut: bool) {
    let log_name = format!("{FILE}-wal");
    let (mut log, (_, on_disk)) = (fs::read(from.join(&log_name)).unwrap(), LENGTHS.get().unwrap());
    if is_power_cut {
        log.truncate(on_disk as usize);
    }
    fs::create_dir_all(to).unwrap();
    fs::copy(from.join(FILE), to.join(FILE)).unwrap();
    fs::write(to.join(log_name), log).unwrap();
}
