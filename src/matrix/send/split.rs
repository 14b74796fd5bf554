//! Cuts a long Markdown text where each part still renders as it does in the whole.

use std::collections::{BTreeMap, HashMap};

use comrak::nodes::NodeValue;
use comrak::{Arena, Node};

use crate::markdown::Document;
use crate::text;

/// No event holds more.
const MAX_PART_BYTES: usize = 65_536;
/// This much fits any event, in any script and however it is escaped.
const PIECE_LENGTH: usize = 7000;
/// Of a fence or a table's head. With a longer one, each part could be little else.
const MAX_REOPEN_BYTES: usize = 4000;

/// A place to cut. Inside a block, `close` ends it in one part and `reopen` begins it again in the next.
#[derive(Clone, Copy, Default)]
struct Cut<'a> {
    at: usize,
    between_blocks: bool,
    close: &'a str,
    reopen: &'a str,
}

fn cuts<'a>(text: &'a str, document: &Document<'_>) -> Vec<Cut<'a>> {
    let before = |node| Cut { at: document.line_start(node), between_blocks: true, ..Cut::default() };
    let mut cuts = Vec::new();
    for block in document.root.children() {
        let start = document.line_start(block);
        match &block.data().value {
            NodeValue::LinkReferenceDefinition(_) => continue,
            NodeValue::List(_) => cuts.extend(block.children().map(before)),
            NodeValue::Table(_) => {
                let mut rows = block.children().skip(1).map(|row| document.line_start(row));
                let reopen = rows.next().and_then(|first| text.get(start..first)).unwrap_or("");
                cuts.extend(rows.map(|at| Cut { at, reopen, ..Cut::default() }));
            }
            // Only before a letter, which cannot begin another kind of block.
            NodeValue::Paragraph => {
                for words in block.children().filter(|node| node.data().value.text().is_some()) {
                    let range = document.range(words);
                    let letters = text[range.clone()].char_indices().filter(|(_, c)| c.is_alphabetic());
                    let starts = letters.map(|(at, _)| range.start + at);
                    let starts = starts.filter(|at| text[..*at].ends_with([' ', '\n', '。', '，', '、']));
                    cuts.extend(starts.map(|at| Cut { at, ..Cut::default() }));
                }
            }
            NodeValue::CodeBlock(code) => {
                let whole = text[start..document.range(block).end].trim_end();
                let lines: Vec<usize> = whole.match_indices('\n').map(|(at, _)| start + at + 1).collect();
                let reopen = if code.fenced { &text[start..lines.first().copied().unwrap_or(start)] } else { "" };
                let close = reopen.trim_start().get(..code.fence_length).unwrap_or("");
                // Neither part may be left with a fence and no code.
                let inner = lines.get(1..lines.len().saturating_sub(1)).unwrap_or_default();
                cuts.extend(inner.iter().map(|at| Cut { at: *at, close, reopen, between_blocks: false }));
            }
            _ => {}
        }
        cuts.push(before(block));
    }
    cuts.push(Cut { at: text.len(), between_blocks: true, ..Cut::default() });
    cuts.retain(|cut| cut.reopen.len() <= MAX_REOPEN_BYTES);
    cuts.sort_by_key(|cut| (cut.at, !cut.between_blocks));
    cuts.dedup_by_key(|cut| cut.at);
    cuts
}

/// By its place, each link whose address is defined elsewhere, with that definition and its place.
fn definitions<'a>(text: &'a str, document: &Document<'_>) -> BTreeMap<usize, (usize, &'a str)> {
    let mut defined = HashMap::new();
    for node in document.root.descendants() {
        if let NodeValue::LinkReferenceDefinition(link) = &node.data().value {
            let range = document.range(node);
            defined.entry(link.normalized_label.clone()).or_insert((range.start, &text[range]));
        }
    }
    let definition = |node: Node<'_>| match &node.data().value {
        NodeValue::Link(link) | NodeValue::Image(link) => {
            Some((document.range(node).start, *defined.get(link.reference.as_ref()?)?))
        }
        _ => None,
    };
    document.root.descendants().filter_map(definition).collect()
}

/// Parts from the start, each as long as `fits` lets it be. It ends early where no cut gives a part that fits.
fn leading_parts<'a>(text: &'a str, fits: impl Fn(&str) -> bool + 'a) -> impl Iterator<Item = (String, usize)> + 'a {
    let arena = Arena::new();
    let document = Document::parse(&arena, text);
    let (cuts, definitions, mut from) = (cuts(text, &document), definitions(text, &document), Cut::default());
    std::iter::from_fn(move || {
        let part = |to: &Cut<'_>| {
            let mut part = [from.reopen, &text[from.at..to.at], to.close].concat();
            let used: BTreeMap<_, _> = definitions.range(from.at..to.at).map(|(_, definition)| *definition).collect();
            for (_, definition) in used.into_iter().filter(|(at, _)| !(from.at..to.at).contains(at)) {
                part.extend(["\n\n", definition]);
            }
            part
        };
        let ahead = &cuts[cuts.partition_point(|cut| cut.at <= from.at)..];
        let fitting = &ahead[..ahead.partition_point(|cut| cut.at - from.at <= MAX_PART_BYTES && fits(&part(cut)))];
        let last = fitting.last()?;
        let between = fitting.iter().rfind(|cut| cut.between_blocks && (cut.at - from.at) * 2 > last.at - from.at);
        let to = *between.filter(|cut| fits(&part(cut))).unwrap_or(last);
        let part = part(&to);
        from = to;
        Some((part, to.at))
    })
}

/// The whole text in at most `most` parts, if it can be cut so.
pub fn parts(text: &str, most: usize, fits: impl Fn(&str) -> bool) -> Option<Vec<String>> {
    if text.len() <= MAX_PART_BYTES && fits(text) {
        return Some(vec![text.to_owned()]);
    }
    let (parts, ends): (Vec<_>, Vec<_>) = leading_parts(text, fits).take(most).unzip();
    (ends.last() == Some(&text.len())).then_some(parts)
}

/// The first `bytes` or fewer.
pub fn opening(text: &str, bytes: usize) -> String {
    let first = leading_parts(text, |part| part.len() <= bytes).next();
    first.map_or_else(|| text[..text.floor_char_boundary(bytes)].to_owned(), |(part, _)| part)
}

/// The text cut anywhere, for when nothing better works.
pub fn pieces(mut rest: &str) -> Vec<String> {
    let next = || {
        let piece = text::prefix(rest, PIECE_LENGTH);
        rest = &rest[piece.len()..];
        (!piece.is_empty()).then(|| piece.to_owned())
    };
    std::iter::from_fn(next).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    /// Each word with the tags around it, which is how it looks. A table's head may be repeated.
    fn looks(markdown: &str) -> Vec<(String, String)> {
        let (arena, mut words) = (Arena::new(), Vec::new());
        for node in Document::parse(&arena, markdown).root.descendants() {
            let tag = |node: Node<'_>| match &node.data().value {
                // A list of one item cannot say that its items are paragraphs.
                NodeValue::Paragraph => String::new(),
                NodeValue::TableRow(row) if row.header => "head ".to_owned(),
                NodeValue::CodeBlock(code) => format!("code:{} ", code.info),
                NodeValue::Link(link) => format!("link:{} ", link.url),
                value => format!("{} ", value.xml_node_name()),
            };
            let tags: String = node.ancestors().map(tag).collect();
            let value = &node.data().value;
            let text = match value {
                NodeValue::Code(code) => &code.literal,
                NodeValue::CodeBlock(code) => &code.literal,
                _ => value.text().unwrap_or(""),
            };
            let shown = text.split_whitespace().filter(|_| !tags.contains("head "));
            words.extend(shown.map(|word| (word.to_owned(), tags.clone())));
        }
        words
    }

    fn block() -> impl Strategy<Value = String> {
        (0..9, 1..30usize).prop_map(|(kind, size)| match kind {
            0 => format!("```rust\n{}```", "let a = *b * c; // # not a title\n".repeat(size)),
            1 => format!("~~~~\n{}~~~~", "```\ninner\n".repeat(size)),
            2 => format!("| a | b |\n|---|--:|\n{}", "| **x** | `y` |\n".repeat(size)),
            3 => (1..=size).map(|n| format!("{n}. item\n    - nested *word*\n")).collect(),
            4 => "Some **bold words here** and - a [link][ref] with 1. more. ".repeat(size),
            5 => "## A title".to_owned(),
            6 => "> a quote\n> of two lines".to_owned(),
            7 => r"In C:\a\.b wait 3~5 days for \(a b\), **结论：**好。 ".repeat(size),
            _ => "鳥は飛ぶ。 ".repeat(size * 3),
        })
    }

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn every_word_is_in_one_part_and_looks_as_it_does_in_the_whole(blocks in prop::collection::vec(block(), 1..8), limit in 200..600usize) {
            let whole = format!("{}\n\n[ref]: https://a.test/", blocks.join("\n\n"));
            let parts = parts(&whole, usize::MAX, |part| part.len() <= limit).unwrap();
            prop_assert!(parts.iter().all(|part| part.len() <= limit));
            prop_assert_eq!(parts.iter().flat_map(|part| looks(part)).collect::<Vec<_>>(), looks(&whole));
        }
    }

    #[test]
    fn what_cannot_be_cut_cleanly_is_not_cut_and_loses_nothing_as_pieces() {
        let word = "🪶".repeat(20_000);
        assert_eq!(parts(&word, 3, |part| part.len() < 60_000), None);
        assert_eq!((opening(&word, 10), pieces(&word).concat()), ("🪶🪶".to_owned(), word));
    }
}
