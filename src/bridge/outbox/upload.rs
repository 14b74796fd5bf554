//! Uploads the file of a post that nobody waits for.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::backoff::Backoff;
use crate::bridge::open_room::OpenRoom;
use crate::bridge::texts::catalogue::{Language, words};
use crate::matrix::error::MatrixError;

const ATTEMPTS: usize = 4;

/// Why a post lacks its file. `Display` is what a script is told, and its JSON is a stored format.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum NoFile {
    #[error("it is larger than the homeserver allows")]
    TooLarge,
    #[error("the homeserver refused the upload (HTTP {0})")]
    Refused(u16),
    #[error("its upload kept failing")]
    Failing,
    #[error("the copy that was kept of it cannot be read")]
    Unreadable,
}

impl From<&MatrixError> for NoFile {
    fn from(error: &MatrixError) -> Self {
        match *error {
            MatrixError::Refused { status: 413, .. } => Self::TooLarge,
            MatrixError::Refused { status, .. } => Self::Refused(status),
            _ => Self::Failing,
        }
    }
}

impl NoFile {
    pub fn words(self, language: Language) -> String {
        match self {
            Self::TooLarge => words!(language, "file-too-large"),
            Self::Refused(status) => words!(language, "file-refused", status = status),
            Self::Failing => words!(language, "file-failing"),
            Self::Unreadable => words!(language, "file-copy-unreadable"),
        }
    }
}

/// Gives `content` with the file in it. An outage is waited out, as for any post.
pub async fn upload(open: &OpenRoom, content: Value, media_type: &str, data: &[u8]) -> Result<Value, MatrixError> {
    let (client, mut backoff, mut attempts) = (open.client(), Backoff::up_to(4), 1);
    loop {
        client.until_up().await;
        match client.attach(&open.room, content.clone(), media_type, data.to_vec()).await {
            Err(error) if error.is_temporary() && (attempts < ATTEMPTS || !client.link().is_up()) => {
                backoff.pause_at_least(error.retry_after()).await
            }
            attached => return attached,
        }
        attempts += usize::from(client.link().is_up());
    }
}
