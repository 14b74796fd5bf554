//! Lists that fit a phone.

use crate::bridge::texts::catalogue::{Language, words};

/// The first lines, and a count of the rest.
pub fn shortened(language: Language, mut lines: Vec<String>, most: usize) -> Vec<String> {
    let more = lines.len().checked_sub(most).filter(|more| *more > 0);
    lines.truncate(most);
    lines.extend(more.map(|count| words!(language, "and-more", count = count)));
    lines
}

/// The same under a heading, which is a message's ID. `None` with no lines.
pub fn listed(language: Language, heading: &str, lines: Vec<String>, most: usize) -> Option<String> {
    let lines = shortened(language, lines, most);
    (!lines.is_empty()).then(|| format!("{}\n{}", words!(language, heading), lines.join("\n")))
}
