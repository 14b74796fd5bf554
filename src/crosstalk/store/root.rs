//! Where each thing is in the crosstalk directory.

use std::io;
use std::path::{Path, PathBuf};

use super::identity::Ref;
use crate::private;

#[derive(Clone, Debug)]
pub struct Root(PathBuf);

impl Root {
    pub fn at(path: &Path) -> Self {
        Self(path.to_owned())
    }

    pub fn create(&self) -> io::Result<()> {
        self.directories().iter().try_for_each(|directory| private::directory(directory))
    }

    pub fn directories(&self) -> [PathBuf; 6] {
        [self.registry(), self.inboxes(), self.all_held(), self.all_receipts(), self.known(), self.names()]
    }

    pub fn registry(&self) -> PathBuf {
        self.0.join("registry")
    }

    pub fn heartbeat(&self, reference: &Ref) -> PathBuf {
        self.registry().join(format!("{reference}.json"))
    }

    pub fn resting(&self) -> PathBuf {
        self.0.join("resting")
    }

    pub fn inboxes(&self) -> PathBuf {
        self.0.join("inbox")
    }

    pub fn all_held(&self) -> PathBuf {
        self.0.join("held")
    }

    pub fn all_receipts(&self) -> PathBuf {
        self.0.join("receipts")
    }

    pub fn receipts(&self, sender: &Ref) -> PathBuf {
        self.all_receipts().join(sender.as_str())
    }

    pub fn known(&self) -> PathBuf {
        self.0.join("known")
    }

    pub fn names(&self) -> PathBuf {
        self.known().join("names")
    }

    pub fn remote(&self) -> PathBuf {
        self.0.join("remote")
    }

    pub fn spool(&self) -> PathBuf {
        self.remote().join("outbox")
    }

    pub fn sent(&self) -> PathBuf {
        self.remote().join("sent")
    }

    pub fn machines(&self) -> PathBuf {
        self.remote().join("machines.json")
    }

    pub fn gateway_lock(&self) -> PathBuf {
        self.remote().join("gateway.lock")
    }
}
