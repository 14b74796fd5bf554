//! Uploads the file of a post that nobody waits for.

use serde_json::Value;

use crate::backoff::Backoff;
use crate::bridge::open_room::OpenRoom;
use crate::matrix::error::MatrixError;

const ATTEMPTS: usize = 4;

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
