//! Mail and receipts for other machines. Any local process writes them, and the one host that carries them reads.

use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::mailbox::{CORRUPT, MAX_DEPTH};
use super::message::{Message, Route};
use super::receipt::Receipt;
use super::root::Root;
use crate::files::{self, FORMAT};

/// With a machine's list of peers beside it, this fits one encrypted event.
pub const MAX_MESSAGE_BYTES: usize = 30_000;

/// `remote/outbox/<key>.json`, a stored format, and also what travels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub parley: u32,
    pub to: Route,
    pub cargo: Cargo,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cargo {
    /// `name` is the recipient's, for a notice to the sender.
    Mail {
        message: Box<Message>,
        name: String,
    },
    Receipt(Receipt),
}

impl Item {
    /// Names its file, so that mail sorts in the order sent, and marks it against replay.
    pub fn key(&self) -> String {
        match &self.cargo {
            Cargo::Mail { message, .. } => message.id.to_string(),
            Cargo::Receipt(receipt) => receipt.key(),
        }
    }

    pub fn file_name(&self) -> String {
        format!("{}.json", self.key())
    }
}

pub fn is_full(root: &Root) -> bool {
    files::json_names(&root.spool()).nth(MAX_DEPTH - 1).is_some()
}

pub fn put(root: &Root, to: &Route, cargo: Cargo) -> io::Result<()> {
    let (item, directory) = (Item { parley: FORMAT, to: to.clone(), cargo }, root.spool());
    files::within(&directory, || files::store(&directory.join(item.file_name()), &item))
}

/// `None` if the file is gone or is no item, in which case it is quarantined.
pub fn read(path: &Path) -> Option<Item> {
    let item = files::read(path);
    if let Err(files::ReadError::Invalid(_)) = item {
        quarantine(path);
    }
    item.ok()
}

pub fn quarantine(path: &Path) {
    let _ = fs::rename(path, path.with_extension(format!("json.{CORRUPT}")));
}
