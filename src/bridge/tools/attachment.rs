//! `matrix_get_attachment`: a member's file, saved in the workspace.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;

use imagesize::ImageType;
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Invocation, ToolError};
use crate::bridge::host::Image;
use crate::matrix::error::MatrixError;
use crate::support::{digest, off_thread};

const MAX_BYTES: usize = 25 << 20;
const FOLDER: &str = "matrix-attachments";
const MAX_NAME_BYTES: usize = 120;
const MAX_COPIES: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Arguments {
    event_id: String,
    item: Option<usize>,
}

impl Invocation<'_> {
    pub(super) async fn get_attachment(&self, Arguments { event_id, item }: Arguments) -> Result<Value, ToolError> {
        let refuse = ToolError::Attachment;
        let (client, room) = (self.open().client(), &self.open().room);
        let event =
            client.open(room, &self.event(&event_id).await?).await?.filter(|event| self.room.shows(&event.sender));
        let attachment = event.as_ref().and_then(|event| self.room.policy().message(event)?.item(item.unwrap_or(1)));
        let (attachment, content) = match event.as_ref().zip(attachment) {
            Some((event, attachment)) if !self.open().hides(event).await && self.admit(event).await => attachment,
            _ => return Err(refuse("that event has no attachment that you may read")),
        };
        let data = client.download(content, MAX_BYTES).await.map_err(|error| match error {
            MatrixError::TooLarge => refuse("it is larger than 25 MiB"),
            MatrixError::Malformed => refuse("it is damaged, or is not on a homeserver"),
            error => error.into(),
        })?;

        let name = safe_name(&event_id, &attachment.name);
        let workspace = self.cwd.ok_or(refuse("the conversation has no directory"))?;
        let (workspace, file_name) = (workspace.to_owned(), name.clone());
        let (path, data) = off_thread(move || (save(Path::new(&workspace), &file_name, &data), data)).await;
        let path = path.map_err(|error| {
            tracing::warn!("cannot save an attachment: {error}");
            refuse("the folder matrix-attachments cannot be written, or is a link")
        })?;
        let mut saved = json!({"path": path, "mediaType": attachment.media_type, "size": data.len()});
        // An image that is given to a text-only model fails this turn and every later one.
        if let Some(media_type) = image_type(&data)
            && self.host().takes_images.call(self.session_id.to_string()).await.unwrap_or(false)
            && let Ok(image) =
                self.host().save_image.call(Image { data: data.into(), media_type: media_type.into(), name }).await
        {
            saved["image"] = image;
        }
        Ok(saved)
    }
}

/// By its bytes, since the sender's word is not to be trusted.
fn image_type(data: &[u8]) -> Option<&'static str> {
    match imagesize::image_type(data).ok()? {
        ImageType::Png => Some("image/png"),
        ImageType::Jpeg => Some("image/jpeg"),
        ImageType::Gif => Some("image/gif"),
        ImageType::Webp => Some("image/webp"),
        _ => None,
    }
}

/// The prefix keeps a member from choosing a name that tools obey, such as `AGENTS.md`, `.env` or `NUL`.
fn safe_name(event_id: &str, name: &str) -> String {
    let safe: String =
        name.chars().map(|c| if c.is_alphanumeric() || matches!(c, '.' | '-') { c } else { '_' }).collect();
    let safe = safe.trim_end_matches('.');
    format!("{}-{}", digest(event_id, 8), &safe[safe.ceil_char_boundary(safe.len().saturating_sub(MAX_NAME_BYTES))..])
}

/// Gives the new file's path from the workspace.
fn save(workspace: &Path, name: &str, data: &[u8]) -> io::Result<String> {
    let folder = workspace.join(FOLDER);
    std::fs::create_dir_all(&folder)?;
    if !folder.symlink_metadata()?.is_dir() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    // Members' files do not belong in the workspace's repository.
    let _ = std::fs::File::create_new(folder.join(".gitignore")).and_then(|mut file| file.write_all(b"*\n"));
    for copy in 1..=MAX_COPIES {
        let name = if copy == 1 { name.to_owned() } else { format!("{copy}-{name}") };
        match OpenOptions::new().write(true).create_new(true).open(folder.join(&name)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            file => {
                file?.write_all(data).inspect_err(|_| drop(std::fs::remove_file(folder.join(&name))))?;
                return Ok(format!("{FOLDER}/{name}"));
            }
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn names() {
        let long = format!("{}.png", "鳥".repeat(200));
        for (name, ending) in [
            ("../../etc/passwd", "-.._.._etc_passwd"),
            ("a b\n$(x).png", "-a_b___x_.png"),
            ("..", "-"),
            (&long, "鳥.png"),
        ] {
            let safe = super::safe_name("$e", name);
            assert!(safe.ends_with(ending) && safe.len() < 140, "{safe}");
        }
    }
}
