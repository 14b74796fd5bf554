//! A room's files, which are encrypted if the room is. The cipher runs off the thread that syncs.

use serde_json::Value;

use super::client::Client;
use super::crypto::attachment;
use super::error::MatrixError;
use super::room::state::Room;
use crate::support::off_thread;

/// Of a file that we send.
pub const MAX_MEDIA_BYTES: u32 = 10 << 20;
const PLAIN_TEXT: &str = "text/plain";

impl Client {
    /// Uploads `data`, and gives `content` with the file in it.
    pub async fn attach(
        &self,
        room: &Room,
        mut content: Value,
        media_type: &str,
        data: Vec<u8>,
    ) -> Result<Value, MatrixError> {
        let media_type = for_preview(media_type, &data);
        (content["info"]["mimetype"], content["info"]["size"]) = (media_type.into(), data.len().into());
        if let Some(image) = media_type.starts_with("image/").then(|| imagesize::blob_size(&data).ok()).flatten() {
            (content["info"]["w"], content["info"]["h"]) = (image.width.into(), image.height.into());
        }
        let (key, source) = self.upload(room, media_type, data).await?;
        content[key] = source;
        Ok(content)
    }

    /// Uploads `data`, and gives the key and value by which an event's content names it.
    async fn upload(&self, room: &Room, media_type: &str, data: Vec<u8>) -> Result<(&'static str, Value), MatrixError> {
        if !room.is_encrypted() {
            return Ok(("url", self.api.upload(media_type, data).await?.into()));
        }
        let encrypted = off_thread(move || attachment::encrypt(&data)).await;
        let (ciphertext, mut file) = encrypted.or(Err(MatrixError::KeyStore("a file could not be encrypted")))?;
        file["url"] = self.api.upload("application/octet-stream", ciphertext).await?.into();
        Ok(("file", file))
    }

    /// The file that an event's content names, if it is within `limit` bytes.
    pub async fn download(&self, content: &Value, limit: usize) -> Result<Vec<u8>, MatrixError> {
        let Some(url) = content["file"]["url"].as_str() else {
            return self.api.download(content["url"].as_str().unwrap_or_default(), limit).await;
        };
        let (ciphertext, file) = (self.api.download(url, limit).await?, content["file"].clone());
        off_thread(move || attachment::decrypt(&ciphertext, &file)).await.ok_or(MatrixError::Malformed)
    }
}

/// The message type and media type that a file name implies.
pub fn kind_of(name: &str) -> (&'static str, &'static str) {
    let extension = name.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_ascii_lowercase());
    let media_type = match extension.as_str() {
        "patch" | "diff" => PLAIN_TEXT,
        extension => mime_guess::from_ext(extension).first_raw().unwrap_or("application/octet-stream"),
    };
    let is_image = matches!(extension.as_str(), "png" | "jpg" | "jpeg" | "webp" | "gif");
    (if is_image { "m.image" } else { "m.file" }, media_type)
}

/// Clients preview few kinds of text, and a name can mislead: by the tables, `.ts` is a video.
fn for_preview<'a>(media_type: &'a str, data: &[u8]) -> &'a str {
    let is_known =
        ["image/", "audio/", "application/pdf", "application/json", "text/markdown", "text/csv", "text/html"]
            .iter()
            .any(|known| media_type.starts_with(known));
    if !is_known && !data.contains(&0) && str::from_utf8(data).is_ok() { PLAIN_TEXT } else { media_type }
}

#[cfg(test)]
#[test]
fn text_is_plain_text_unless_clients_know_its_kind() {
    for (name, data, expected) in [
        ("fix.PATCH", &b"-caf\xe9"[..], PLAIN_TEXT),
        ("build.log", b"\xff", PLAIN_TEXT),
        ("build.log.1", b"error", PLAIN_TEXT),
        ("Makefile", b"all:", PLAIN_TEXT),
        ("ci.yml", b"on: push", PLAIN_TEXT),
        ("index.ts", "// 鸟".as_bytes(), PLAIN_TEXT),
        ("notes.md", b"# a", "text/markdown"),
        ("data.json", b"{}", "application/json"),
        ("report.pdf", b"%PDF", "application/pdf"),
        ("clip.mp4", b"\0\0\0", "video/mp4"),
        ("core", b"\x7fELF\0", "application/octet-stream"),
    ] {
        let (msgtype, media_type) = kind_of(name);
        assert_eq!((msgtype, for_preview(media_type, data)), ("m.file", expected), "{name}");
    }
}
