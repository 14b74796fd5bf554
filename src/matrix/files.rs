//! A room's files, which are encrypted if the room is. The cipher runs off the thread that syncs.

use serde_json::Value;

use super::client::Client;
use super::crypto::attachment;
use super::error::MatrixError;
use super::room::state::Room;
use crate::support::off_thread;

/// Of a file that we send.
pub const MAX_MEDIA_BYTES: u32 = 10 << 20;

impl Client {
    /// Uploads `data`, and gives `content` with the file in it.
    pub async fn attach(
        &self,
        room: &Room,
        mut content: Value,
        media_type: &str,
        data: Vec<u8>,
    ) -> Result<Value, MatrixError> {
        content["info"] = serde_json::json!({"mimetype": media_type, "size": data.len()});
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
    match name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).as_deref() {
        Some("png") => ("m.image", "image/png"),
        Some("jpg" | "jpeg") => ("m.image", "image/jpeg"),
        Some("webp") => ("m.image", "image/webp"),
        Some("gif") => ("m.image", "image/gif"),
        _ => ("m.file", "application/octet-stream"),
    }
}
