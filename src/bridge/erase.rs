//! Removes from the disk what a sign-in has left. Rooms keep their conversations and their place, for a later one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::scripts::folder::{Folder, Request};
use crate::files;
use crate::journal::error::Result;
use crate::journal::store::Journal;
use crate::journal::tables::Tables;
use crate::matrix::crypto::store::DEVICES;
use crate::support::off_thread;

/// The key stores that are still to be removed. While it is there, even empty, the journal's files may hold what was
/// deleted from its tables. A stored format.
const DUE: &str = "erasing";

/// To be called in the transaction that deletes a secret, so that no crash keeps [`finish`] from running.
pub fn plan(tables: Tables<'_>, stores: impl IntoIterator<Item = String>) -> Result<()> {
    let mut due: BTreeSet<String> = tables.get(DUE)?.unwrap_or_default();
    due.extend(stores);
    tables.set(DUE, &due)
}

/// Does what was planned, if anything was.
pub async fn finish(journal: &Journal, directory: &Path) -> Result<()> {
    let Some(stores) = journal.read(|tables| tables.get::<BTreeSet<String>>(DUE)).await? else { return Ok(()) };
    let copies = files::names(directory).filter(|name| name.starts_with("journal.v")).map(|name| directory.join(name));
    let devices = directory.join(DEVICES);
    let ended = files::names(&devices).filter(|name| stores.contains(name)).map(|name| devices.join(name));
    let paths: Vec<_> = copies.chain(ended).collect();
    let removed = off_thread(move || remove(paths)).await;
    journal.scrub().await?;
    removed?;
    journal.write(|tables| tables.take::<BTreeSet<String>>(DUE).map(drop)).await
}

/// The command line's list of rooms, the posts that wait for them, and the statuses that nobody has fetched.
pub fn scripts(directory: &Path) -> io::Result<()> {
    let folder = Folder::within(directory);
    let within = |directory: PathBuf| files::names(&directory).map(move |name| directory.join(name));
    let asks_for_status = |path: &PathBuf| matches!(files::read(path), Ok(Request { post: None, .. }));
    let posts = within(folder.requests()).filter(|path| !asks_for_status(path));
    remove(posts.chain(within(folder.answers())).chain([folder.targets()]))
}

/// One that cannot be removed spares no other.
fn remove(paths: impl IntoIterator<Item = PathBuf>) -> io::Result<()> {
    let mut result = Ok(());
    for path in paths {
        match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
            Err(error) if error.kind() != io::ErrorKind::NotFound => result = Err(error),
            _ => {}
        }
    }
    result
}
