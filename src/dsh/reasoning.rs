//! Some models write their reasoning into their text, between tags.

use std::ops::Range;

use crate::markdown;

const TAGS: [(&str, &str); 4] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
];

/// The length of the block that `text` begins with. One that is never closed was cut off, unless a sentence begins with the tag.
fn block_at_start(text: &str) -> Option<usize> {
    let (inside, closing) = TAGS.iter().find_map(|(opening, closing)| Some((text.strip_prefix(opening)?, closing)))?;
    match inside.split_once(closing) {
        Some((_, after)) => Some(text.len() - after.len()),
        None => (!inside.starts_with(' ')).then_some(text.len()),
    }
}

/// Leaves out each block that begins a line outside code.
pub fn without_reasoning(text: &str) -> String {
    let mut text = text.trim();
    // These go first, since a backtick in one would turn the answer into code.
    while let Some(length) = block_at_start(text) {
        text = text[length..].trim_start();
    }
    if !TAGS.iter().any(|(_, closing)| text.contains(closing)) {
        return text.to_owned();
    }
    let prose = markdown::outside_code(text);
    let is_prose = |at: usize| {
        prose.get(prose.partition_point(|range| range.end <= at)).is_some_and(|it: &Range<usize>| it.contains(&at))
    };
    let (mut kept, mut at) = (String::new(), 0);
    // Found once, or each tag that is never closed would cost a search of the whole text.
    let last_closings = TAGS.map(|(_, closing)| text.rfind(closing).unwrap_or(0));
    while let Some(line) = text[at..].split_inclusive('\n').next() {
        let is_closed = TAGS.iter().zip(last_closings).any(|((tag, _), last)| line.starts_with(tag) && last > at);
        if is_closed && is_prose(at) {
            at = text.len() - text[at + block_at_start(&text[at..]).unwrap_or(0)..].trim_start().len();
            continue;
        }
        // The server has put the opening tag in the prompt, so only the closing one is in the text.
        let ends_reasoning = line.trim() == TAGS[0].1 && is_prose(at) && kept.len() == at;
        if ends_reasoning && !kept.contains(TAGS[0].0) {
            kept.clear()
        } else {
            kept.push_str(line)
        }
        at += line.len();
    }
    kept.trim().to_owned()
}

#[cfg(test)]
#[test]
fn blocks_are_left_out_and_tags_in_code_or_in_a_sentence_stay() {
    for (text, expected) in [
        ("<think>a ``` b</think>\n\n42", "42"),
        ("\n<thinking>a</thinking><think>b</think>42", "42"),
        ("<think>\nCut off at the lim", ""),
        ("They want a number.\n</think>\n\n42", "42"),
        ("First.\n\n<reasoning>\nHm.\n\nYes.\n</reasoning>\n\nSecond.", "First.\n\nSecond."),
    ] {
        assert_eq!(without_reasoning(text), expected);
    }
    for text in [
        "```xml\n<think>a</think>\n</think>\n```",
        "`<think>a</think>` is how it looks.",
        "It writes <think> and then </think> around it.",
        "<think> is a tag that some models write.",
    ] {
        assert_eq!(without_reasoning(text), text);
    }
}
