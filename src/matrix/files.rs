//! A room's files, which are encrypted if the room is. The cipher runs off the thread that syncs.

use serde_json::Value;

use super::client::Client;
use super::crypto::attachment;
use super::error::MatrixError;
use super::room::state::Room;
use crate::support::off_thread;

impl Client {
    /// Uploads `data`, and gives the key and value by which an event's content names it.
    pub async fn upload(
        &self,
        room: &Room,
        media_type: &str,
        data: Vec<u8>,
    ) -> Result<(&'static str, Value), MatrixError> {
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
