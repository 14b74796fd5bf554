//! Turns an answer of any length into events.

use serde_json::{Value, json};

use crate::backoff::Backoff;
use crate::bridge::error::Result;
use crate::bridge::outbox::queue::Draft;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts;
use crate::matrix::events::event::MESSAGE;
use crate::matrix::send::{compose, split};

const MAX_PARTS: usize = 3;
/// How much of an answer that goes as a file is shown beside it.
const OPENING_BYTES: usize = 3000;
const UPLOAD_ATTEMPTS: usize = 3;

/// Up to three messages, or else the opening and the whole as a file. Each leaves room for `mark`, which an encrypted
/// event has twice.
pub async fn drafts(
    room: &ServedRoom,
    chat: &Chat,
    text: &str,
    relation: Option<Value>,
    mark: &Value,
) -> Result<Vec<Draft>> {
    let (markdown, open) = (room.policy().markdown, &room.open);
    let fits_event = |content: &Value| room.outbox.check_size(&json!([content, relation, mark, mark])).is_ok();
    let draft = |part: &String| {
        let mut content = compose::text(part, markdown, fits_event);
        content["m.mentions"] = json!({});
        chat.draft(MESSAGE, content, relation.clone())
    };
    let fits = |part: &str| fits_event(&compose::text(part, markdown, |_| true));
    let drafts = |parts: Vec<String>| parts.iter().map(draft).collect::<Vec<_>>();
    if let Some(parts) = split::parts(text, MAX_PARTS, fits) {
        return Ok(drafts(parts));
    }
    let opening = split::opening(text, OPENING_BYTES);
    let file =
        json!({"msgtype": "m.file", "body": texts::turns::WHOLE_ANSWER, "filename": "answer.md", "m.mentions": {}});
    let (mut backoff, mut attempts) = (Backoff::up_to(2), 1);
    let file = loop {
        match open.client().attach(&open.room, file.clone(), "text/markdown", text.as_bytes().to_vec()).await {
            Ok(file) => break file,
            Err(error) if !open.client().link().is_up() => return Err(error.into()),
            Err(error) if error.is_passing() && attempts < UPLOAD_ATTEMPTS => backoff.pause().await,
            // A server that takes no file still gets every word.
            Err(_) => {
                return Ok(drafts(split::parts(text, usize::MAX, fits).unwrap_or_else(|| split::pieces(text))));
            }
        }
        attempts += 1;
    };
    Ok(drafts(vec![opening]).into_iter().chain([chat.draft(MESSAGE, file, relation.clone())]).collect())
}
