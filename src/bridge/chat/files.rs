//! The files that a turn presents, and the local images in its texts. Each becomes a post, or a line that says why not.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::bridge::host::{FileFault, FileRequest};
use crate::bridge::outbox::no_file::NoFile;
use crate::bridge::outbox::upload::upload;
use crate::bridge::said::parts::cleaned;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::catalogue::words;
use crate::dsh::said::Presented;
use crate::ids::SessionId;
use crate::matrix::files::{MAX_MEDIA_BYTES, kind_of};
use crate::support::digest;
use crate::{markdown, text};

/// The most files of one turn, counting those that are refused with a line of text.
const MAX_FILES: usize = 20;
const MAX_CAPTION: usize = 2000;

pub struct Files<'a> {
    /// The room that gets the files.
    pub room: &'a ServedRoom,
    /// They are read from its workspace.
    pub session_id: &'a SessionId,
    /// The turn could have used `matrix_send_file` without an approval.
    pub may_send: bool,
    /// A digest for each file that the turn has dealt with.
    pub done: &'a mut Vec<String>,
}

fn name_of(path: &str) -> String {
    text::line(Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path), 255)
}

fn line(text: String) -> Value {
    json!({"msgtype": "m.notice", "body": text, "m.mentions": {}})
}

impl Files<'_> {
    pub async fn presented(&mut self, file: &Presented) -> Option<Value> {
        let caption = file.description.as_deref().map(|text| cleaned(text::prefix(text, MAX_CAPTION)));
        self.post(&file.path, caption.filter(|text| !text.is_empty()), file.approved, false).await
    }

    pub async fn images_in(&mut self, text: &str) -> Vec<Value> {
        let mut posts = Vec::new();
        for path in if text.contains("![") { markdown::local_images(text) } else { Vec::new() } {
            posts.extend(self.post(&path, None, false, true).await);
        }
        posts
    }

    /// Nothing for a file that the room has had already.
    async fn post(&mut self, path: &str, caption: Option<String>, approved: bool, is_link: bool) -> Option<Value> {
        let (name, language) = (name_of(path), self.room.language());
        let (by_name, is_allowed) = (digest(&name, 16), self.may_send || approved);
        if self.done.len() > MAX_FILES {
            return None;
        }
        let data = if is_allowed { self.read(path, is_link).await } else { Err(words!(language, "file-not-approved")) };
        let by_content = data.as_ref().map(|data| format!("{:x}", Sha256::digest(data))).unwrap_or_default();
        // A refusal is not worth a line once a file of that name is in the room.
        let mark = format!("{by_name}{}", text::prefix(&by_content, 16));
        if self.done.iter().any(|done| done.starts_with(&mark)) {
            return None;
        }
        self.done.push(mark);
        if self.done.len() > MAX_FILES {
            return Some(line(words!(language, "too-many-files", count = MAX_FILES)));
        }
        let posted = async { self.upload(&name, caption, &data?).await }.await;
        Some(posted.unwrap_or_else(|why| line(words!(language, "file-not-posted", name = name, why = why))))
    }

    async fn read(&self, path: &str, must_be_image: bool) -> Result<Vec<u8>, String> {
        let request =
            FileRequest { session_id: self.session_id.to_string(), path: path.into(), max_bytes: MAX_MEDIA_BYTES };
        let file = self.room.context.host.read_file.call(request).await.ok();
        let why = match file.map_or((None, None), |file| (file.data, file.fault)) {
            (Some(data), _) if !must_be_image || is_image(path, &data) => return Ok(data.to_vec()),
            (Some(_), _) => "file-no-image",
            (_, Some(FileFault::Outside)) => "file-outside",
            (_, Some(FileFault::Missing)) => "file-missing",
            (_, Some(FileFault::NotAFile)) => "file-irregular",
            (_, Some(FileFault::TooLarge)) => "file-over-limit",
            _ => "file-unreadable",
        };
        Err(words!(self.room.language(), why))
    }

    async fn upload(&self, name: &str, caption: Option<String>, data: &[u8]) -> Result<Value, String> {
        let ((msgtype, media_type), language) = (kind_of(name), self.room.language());
        let body = caption.as_deref().unwrap_or(name);
        let content = json!({"msgtype": msgtype, "body": body, "filename": name, "m.mentions": {}});
        upload(&self.room.open, content, media_type, data).await.map_err(|error| NoFile::from(&error).words(language))
    }
}

/// By its bytes too, or a link could send any file that was given such a name.
fn is_image(path: &str, data: &[u8]) -> bool {
    kind_of(path).0 == "m.image" && imagesize::blob_size(data).is_ok()
}
