//! Asks the running bridge, through its folder.

use std::io::ErrorKind;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::{sleep, timeout};

use super::findings::words;
use crate::bridge::scripts::folder::Folder;
use crate::{files, private};

const PATIENCE: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(20);
/// The status of 1,000 rooms takes about one MiB.
const MAX_ANSWER_BYTES: u64 = 16 << 20;

/// `Display` is the cause and the next step.
#[derive(Debug, thiserror::Error)]
pub enum NoStatus {
    #[error("DSH is not running, or runs without the plugin. Start it with: dsh web")]
    Stopped,
    #[error("DSH is running and does not answer. See its terminal output, and restart it.")]
    Silent,
    #[error("The bridge cannot be asked: {0}. Make the DSH home writable for this user.")]
    Files(std::io::Error),
    #[error("{}", words("/details/disk-full", &Value::Null))]
    DiskFull,
}

impl From<std::io::Error> for NoStatus {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::DiskFull,
            _ => Self::Files(error),
        }
    }
}

/// The bridge's `readiness`.
pub async fn status(folder: &Folder) -> Result<Value, NoStatus> {
    if !folder.has_host()? {
        return Err(NoStatus::Stopped);
    }
    let id = folder.ask(None, None).await?;
    let status = answer(folder, &id).await;
    // The request may have taken the last room, which the answer needed.
    let silence = if private::is_disk_full(&folder.answers()) { NoStatus::DiskFull } else { NoStatus::Silent };
    let _ = std::fs::remove_file(folder.request(&id, "json"));
    status.ok_or(silence)
}

pub async fn answer<T: DeserializeOwned>(folder: &Folder, id: &str) -> Option<T> {
    let read = async {
        loop {
            sleep(POLL).await;
            if let Ok(answer) = files::read_up_to(&folder.answer(id), MAX_ANSWER_BYTES) {
                let _ = std::fs::remove_file(folder.answer(id));
                return answer;
            }
        }
    };
    timeout(PATIENCE, read).await.ok()
}
