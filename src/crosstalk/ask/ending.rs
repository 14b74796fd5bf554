//! What the asker is told of a turn that sent no answer.

use crate::crosstalk::store::message::{MAX_TEXT, Message, Sender};
use crate::crosstalk::store::receipt::Ending;
use crate::crosstalk::store::spool;
use crate::dsh::failure::Failure;
use crate::dsh::reasoning::without_reasoning;
use crate::dsh::turn::Turn;
use crate::text;

const CUT: &str = "\n[cut: the text was too long]";
/// Leaves room in a remote event for the rest of the receipt.
const MAX_REMOTE_BYTES: usize = spool::MAX_MESSAGE_BYTES - 3000;

pub fn of(turn: &Turn, from: Sender, ask: &Message) -> Ending {
    let failure = match (turn.end.as_str(), turn.cause.as_deref()) {
        ("completed", _) => None,
        ("max-tokens", _) => Some("The model reached its length limit."),
        ("error" | "blocked", code) => Some(Failure::of(code.unwrap_or_default()).cause),
        ("aborted", cause) if cause != Some("disposed") => Some("It was stopped."),
        _ => Some("DSH was shut down."),
    };
    let whole =
        turn.final_texts().map(without_reasoning).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n");
    let mut kept = text::prefix(&whole, MAX_TEXT);
    while ask.from.remote.is_some() && serde_json::json!(kept).to_string().len() > MAX_REMOTE_BYTES {
        kept = text::prefix(kept, text::length(kept) * 9 / 10);
    }
    let text = if kept.len() < whole.len() { format!("{kept}{CUT}") } else { whole };
    Ending { from, text: Some(text).filter(|text| !text.is_empty()), failure: failure.map(Into::into) }
}
