//! Turns a turn's texts and files into posts, in their order.

use std::collections::HashSet;

use super::silence::without_silence;
use crate::dsh::gate::{PLAN_TOOL, QUESTION_TOOL};
use crate::dsh::reasoning::without_reasoning;
use crate::dsh::said::{Presented, Said};
use crate::markdown;
use crate::text::without_terminal_codes;

/// About 40 words of English, or 80 characters of Chinese.
const MAX_REMARK_BYTES: usize = 240;
const MAX_REMARK_LINES: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// A text before a tool call.
    Early(String),
    Final(String),
    File(Presented),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// How many of the turn's texts and files are done with once this is posted.
    pub through: usize,
    pub content: Content,
}

/// What the person is to read of a text.
pub fn cleaned(text: &str) -> String {
    without_silence(&without_reasoning(&without_terminal_codes(text))).to_owned()
}

/// Such as "Now the tests." It belongs in the progress notice.
fn is_remark(text: &str, tool: &str) -> bool {
    text.len() <= MAX_REMARK_BYTES
        && text.lines().filter(|line| !line.trim().is_empty()).count() <= MAX_REMARK_LINES
        && ![QUESTION_TOOL, PLAN_TOOL].contains(&tool)
        && markdown::local_images(text).is_empty()
}

fn content(said: &Said) -> Option<Content> {
    let (text, tool) = match said {
        Said::File(file) => return Some(Content::File(file.clone())),
        Said::Superseded(_) => return None,
        Said::Text { text, before } => (Some(cleaned(text)).filter(|text| !text.is_empty())?, before),
    };
    match tool {
        Some(tool) => (!is_remark(&text, tool)).then_some(Content::Early(text)),
        None => Some(Content::Final(text)),
    }
}

/// Whether it is posted while its turn goes on.
pub fn is_posted_early(said: &Said) -> bool {
    matches!(content(said), Some(Content::Early(_) | Content::File(_)))
}

/// A text that repeats an earlier one is left out.
pub fn of(said: &[Said]) -> Vec<Part> {
    let mut seen = HashSet::new();
    let parts = said.iter().zip(1..).filter_map(|(said, through)| Some(Part { through, content: content(said)? }));
    let is_new = |part: &Part| match &part.content {
        Content::Early(text) | Content::Final(text) => seen.insert(text.clone()),
        Content::File(_) => true,
    };
    parts.filter(is_new).collect()
}
