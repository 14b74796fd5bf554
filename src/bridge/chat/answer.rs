//! Turns an answer of any length into events.

use serde_json::{Value, json};

use crate::bridge::outbox::queue::Draft;
use crate::bridge::outbox::upload::upload;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::catalogue::words;
use crate::matrix::events::event::MESSAGE;
use crate::matrix::send::{compose, split};
use crate::text::without_terminal_codes;

const MAX_PARTS: usize = 3;
/// How much of an answer that goes as a file is shown beside it.
const OPENING_BYTES: usize = 3000;

/// Up to three messages, or else the opening and the whole as a file. Each leaves room for `mark`, which an encrypted
/// event has twice.
pub async fn drafts(room: &ServedRoom, chat: &Chat, text: &str, relation: Option<Value>, mark: &Value) -> Vec<Draft> {
    let (markdown, text) = (room.policy().markdown, &without_terminal_codes(text));
    let fits_event = |content: &Value| room.outbox.check_size(&json!([content, relation, mark, mark])).is_ok();
    let draft = |part: &String| {
        let mut content = compose::text(part, markdown, fits_event);
        content["m.mentions"] = json!({});
        chat.draft(MESSAGE, content, relation.clone())
    };
    let fits = |part: &str| fits_event(&compose::text(part, markdown, |_| true));
    let drafts = |parts: Vec<String>| parts.iter().map(draft).collect::<Vec<_>>();
    if let Some(parts) = split::parts(text, MAX_PARTS, fits) {
        return drafts(parts);
    }
    let body = words!(room.language(), "whole-answer");
    let file = json!({"msgtype": "m.file", "body": body, "filename": "answer.md", "m.mentions": {}});
    let Ok(file) = upload(&room.open, file, "text/markdown", text.as_bytes()).await else {
        // A server that takes no file still gets every word.
        return drafts(split::parts(text, usize::MAX, fits).unwrap_or_else(|| split::pieces(text)));
    };
    vec![draft(&split::opening(text, OPENING_BYTES)), chat.draft(MESSAGE, file, relation.clone())]
}
