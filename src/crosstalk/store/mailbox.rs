//! One conversation's unread mail: `inbox/<ref>/` while it is here, and `held/<ref>/`, which the original plugin
//! never sweeps, while it is not. A sweep may move a file at any moment, so every operation looks in both.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::identity::Ref;
use super::message::Message;
use super::root::Root;
use crate::files::{self, ReadError};
use crate::private;

pub const MAX_DEPTH: usize = 10_000;

/// The suffixes of files that are kept and never read again.
pub const CORRUPT: &str = "corrupt";
pub const SET_ASIDE: &str = "refused";

pub struct Mailbox {
    pub inbox: PathBuf,
    pub held: PathBuf,
}

impl Mailbox {
    pub fn of(root: &Root, reference: &Ref) -> Self {
        Self { inbox: root.inboxes().join(reference.as_str()), held: root.all_held().join(reference.as_str()) }
    }

    /// Mail moves from the inbox to `held`, so this order never misses a file on its way.
    fn directories(&self) -> [&Path; 2] {
        [&self.inbox, &self.held]
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.directories().into_iter().flat_map(files::json_names)
    }

    /// Stores `message` so that it survives a power cut, or gives `false` if there is no room.
    pub async fn accept(&self, message: &Message, present: bool) -> io::Result<bool> {
        if self.names().nth(MAX_DEPTH - 1).is_some() {
            return Ok(false);
        }
        private::flush_directory(self.put(message, present)?).await;
        Ok(true)
    }

    /// Stores `message`, and gives the directory that it went to.
    pub fn put(&self, message: &Message, present: bool) -> io::Result<&Path> {
        let store = |directory: &Path| files::store(&directory.join(message.file_name()), message);
        if present {
            match store(&self.inbox) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                stored => return stored.map(|()| &*self.inbox),
            }
        }
        files::within(&self.held, || store(&self.held)).map(|()| &*self.held)
    }

    pub fn unread(&self) -> BTreeSet<String> {
        files::in_order(|| self.names())
    }

    pub fn rewrite(&self, name: &str, message: &Message) -> io::Result<()> {
        let directory = if self.inbox.join(name).exists() { &self.inbox } else { &self.held };
        files::store(&directory.join(name), message)
    }

    pub fn read(&self, name: &str) -> Result<Message, ReadError> {
        match files::read(&self.inbox.join(name)) {
            Err(ReadError::Missing) => files::read(&self.held.join(name)),
            found => found,
        }
    }

    pub fn remove(&self, name: &str) {
        // At most one of the two exists. If it stays, the handoff knows the message when it is read again.
        let _ = self.directories().map(|directory| fs::remove_file(directory.join(name)));
    }

    /// Keeps the file under a name that no reader takes.
    pub fn quarantine(&self, name: &str, suffix: &str) {
        let _ = self
            .directories()
            .map(|directory| fs::rename(directory.join(name), directory.join(format!("{name}.{suffix}"))));
    }

    pub fn hold(&self, name: &str) {
        if self.inbox.join(name).symlink_metadata().is_ok() {
            let _ = files::within(&self.held, || fs::rename(self.inbox.join(name), self.held.join(name)));
        }
    }

    /// Moves everything out of the inbox and removes it. A file that arrives meanwhile keeps the directory alive.
    pub fn close(&self) {
        files::names(&self.inbox).filter(|name| !name.ends_with(files::TEMPORARY)).for_each(|name| self.hold(&name));
        let _ = fs::remove_dir(&self.inbox);
    }

    /// For the original plugin's sessions, which read the inbox alone.
    pub fn give_back(&self) {
        if private::directory(&self.inbox).is_ok() {
            for name in files::json_names(&self.held).collect::<BTreeSet<_>>() {
                let _ = fs::rename(self.held.join(&name), self.inbox.join(&name));
            }
        }
    }
}
