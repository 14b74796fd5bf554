//! The envelope of `reply: final` and `stream`: one short block for each message, which a person can read in DSH too.
//! A block's first word says whose it is, and nothing that a member writes can begin or end one.

use crate::journal::record::Record;
use crate::matrix::address::MAX_ID;
use crate::support::{is_older_than, rfc3339};
use crate::text;
use crate::text::Markers;

const MARKERS: Markers = Markers {
    anywhere: &["[matrix", "[/matrix", "[dsh-matrix", "[/dsh-matrix", "<record", "[messagefrom"],
    at_line_start: &[],
};
const END: &str = "\n[/matrix]";
pub const CUT: &str = "\n[cut: the message was too long; matrix_read_recent_messages reads it by its eventId]";
/// The most characters of a quote with its links.
pub const MAX_QUOTE: usize = 700;
const MAX_LABEL: usize = 24;
/// An older message shows its time.
const RECENT: i64 = 10 * 60_000;

/// Another's text, which can then neither begin a block nor end one.
pub fn defused(text: &str) -> String {
    text::defuse(text, &MARKERS)
}

pub fn omitted(count: usize) -> Option<String> {
    (count > 0).then(|| format!("[matrix omitted {count} older messages]"))
}

pub fn block(record: &Record, trigger: bool, limit: usize) -> String {
    let who = if record.owner { "owner" } else { "untrusted" };
    let id = |id: &str| text::short_field(id, MAX_ID).replace(' ', "");
    let facts = [
        (!trigger).then(|| "background".to_owned()),
        record.transcribed.then(|| "transcribed".to_owned()),
        record.edit_of.as_ref().map(|original| format!("edit of {}", id(original.as_str()))),
        record.thread.as_ref().map(|_| "in a thread".to_owned()),
        (record.late || is_older_than(record.time, RECENT)).then(|| format!("sent {}", rfc3339(record.time))),
        record.attachment.as_ref().map(|file| {
            let size = file.size.map(|size| format!(" {size} bytes")).unwrap_or_default();
            format!(
                r#"file "{}" "{}"{size}"#,
                text::short_field(&file.name, MAX_ID),
                text::short_field(&file.media_type, MAX_ID)
            )
        }),
    ];
    let facts: String = facts.into_iter().flatten().map(|fact| format!(", {fact}")).collect();
    let mut heading = format!(
        "[matrix {who} {} \"{}\" {}{facts}]\n",
        id(&record.sender),
        text::short_field(&record.label, MAX_LABEL),
        id(record.event_id.as_str())
    );
    if let Some(quote) = &record.quote {
        heading.push_str(&format!(
            "[matrix in reply to {} {}: \"{}\"]\n",
            id(&quote.sender),
            id(&quote.event_id),
            text::short_field(&quote.text, MAX_QUOTE)
        ));
    }
    let body = defused(&record.text);
    let room = limit.saturating_sub(text::length(&heading) + END.len());
    if text::length(&body) <= room {
        return format!("{heading}{body}{END}");
    }
    format!("{heading}{}{CUT}{END}", text::prefix(&body, room.saturating_sub(CUT.len())))
}

#[cfg(test)]
#[test]
fn a_message_gains_at_most_160_characters() {
    let record = Record {
        sender: "@alexandra.featherstone:matrix.example.org".into(),
        label: "\"Alexandra\" Featherstone-Cholmondeley (she/her)".into(),
        time: crate::support::now(),
        text: "two\nlines".into(),
        thread: Some("$root".try_into().unwrap()),
        ..Record::new(format!("${}", "e".repeat(43)).try_into().unwrap())
    };
    assert!(text::length(&block(&record, true, usize::MAX)) - record.text.len() <= 160);
}
