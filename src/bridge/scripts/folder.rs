//! `dsh-matrix/cli/` and its files, each a stored format.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::bridge::outbox::no_file::NoFile;
use crate::files::{self, FORMAT};
use crate::private;
use crate::support::{now, random_hex};

pub struct Folder(PathBuf);

/// `requests/<id>.json`. A post's stays until the journal has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub parley: u32,
    /// Absent, it asks for the status.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub post: Option<Post>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Post {
    pub room_id: ruma::OwnedRoomId,
    pub text: String,
    /// The name of the file whose bytes are in `requests/<id>.data`.
    pub file_name: Option<String>,
}

/// `answers/<id>.json` for a post.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Posted {
    Sent,
    /// The homeserver refused it, or never confirmed it.
    Failed,
    NeedsApproval,
    NoSuchRoom,
    /// The room has its text, and a line about the file.
    WithoutFile(NoFile),
}

/// `rooms.json`: the rooms as they were last served, so that a post can be addressed while DSH is down.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Targets {
    pub parley: u32,
    pub rooms: Vec<Target>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub room_id: ruma::OwnedRoomId,
    pub name: String,
    /// Its pinned aliases, and the IDs of the rooms that it has replaced.
    pub addresses: Vec<String>,
    pub main: bool,
    pub approve_sends: bool,
    /// It is where a post with no room goes, unless there is a main room.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub owners_chat: bool,
    /// What `!name` has called its own chat.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chat_name: Option<String>,
}

/// The suffix of a request that was not carried out and is never read again.
pub const SET_ASIDE: &str = "refused";

impl Folder {
    pub fn within(state: &Path) -> Self {
        Self(state.join("cli"))
    }

    pub fn create(&self) -> io::Result<()> {
        [self.requests(), self.answers()].iter().try_for_each(|directory| private::directory(directory))
    }

    /// Held by the host that answers.
    pub fn lock(&self) -> PathBuf {
        self.0.join("host.lock")
    }

    pub fn has_host(&self) -> io::Result<bool> {
        Ok(self.lock().exists() && private::try_lock(&self.lock())?.is_none())
    }

    pub fn targets(&self) -> PathBuf {
        self.0.join("rooms.json")
    }

    pub fn requests(&self) -> PathBuf {
        self.0.join("requests")
    }

    pub fn answers(&self) -> PathBuf {
        self.0.join("answers")
    }

    pub fn request(&self, id: &str, extension: &str) -> PathBuf {
        self.requests().join(format!("{id}.{extension}"))
    }

    pub fn answer(&self, id: &str) -> PathBuf {
        self.answers().join(format!("{id}.json"))
    }

    /// The IDs of the requests that wait, oldest first.
    pub fn waiting(&self) -> Vec<String> {
        let names = files::in_order(|| files::json_names(&self.requests()));
        names.iter().filter_map(|name| Some(name.strip_suffix(".json")?.to_owned())).collect()
    }

    /// Stores a request so that it survives a power cut, and gives its ID.
    pub async fn ask(&self, post: Option<Post>, data: Option<&[u8]>) -> io::Result<String> {
        let id = format!("{}-{}", now(), random_hex(8));
        let store = || {
            if let Some(data) = data {
                let mut file = private::file(&self.request(&id, "data"))?;
                io::Write::write_all(&mut file, data)?;
                file.sync_data()?;
            }
            files::store(&self.request(&id, "json"), &Request { parley: FORMAT, post })
        };
        store().inspect_err(|_| drop(std::fs::remove_file(self.request(&id, "data"))))?;
        private::flush_directory(&self.requests()).await;
        Ok(id)
    }

    /// If this fails, the command that waits gives up by itself.
    pub fn reply(&self, id: &str, answer: &impl Serialize) {
        let _ = files::replace(&self.answer(id), answer);
    }
}
