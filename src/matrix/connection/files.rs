//! A room's files, which are encrypted if the room is.

use serde_json::Value;

use super::Connection;
use crate::matrix::api::ApiError;
use crate::matrix::crypto::attachment;
use crate::matrix::room::Room;
use crate::matrix::status::Detail;

impl Connection {
    /// Uploads `data`, and gives the key and value by which an event's content names it.
    pub async fn upload(
        &self,
        room: &Room,
        media_type: &str,
        data: Vec<u8>,
    ) -> Result<(&'static str, Value), ApiError> {
        if !room.is_encrypted() {
            return Ok(("url", self.api.upload(media_type, data).await?.into()));
        }
        let (sealed, mut file) = attachment::encrypt(&data).or(Err(Detail::CryptoStoreFailed))?;
        drop(data);
        file["url"] = self.api.upload("application/octet-stream", sealed).await?.into();
        Ok(("file", file))
    }

    /// The file that an event's content names, if it is within `limit` bytes.
    pub async fn download(&self, content: &Value, limit: usize) -> Result<Vec<u8>, ApiError> {
        let Some(url) = content["file"]["url"].as_str() else {
            return self.api.download(content["url"].as_str().unwrap_or_default(), limit).await;
        };
        attachment::decrypt(&self.api.download(url, limit).await?, &content["file"]).ok_or(ApiError::Malformed)
    }
}
