//! Cuts a long Markdown text where each part still renders as it does in the whole.

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::compose;
use crate::text;

/// No event holds more.
const MAX_PART_BYTES: usize = 65_536;
/// This much fits any event, in any script and however it is escaped.
const PIECE_LENGTH: usize = 7000;

/// A place to cut. Inside a block, `close` ends it in one part and `reopen` begins it again in the next.
#[derive(Clone, Copy, Default)]
struct Cut<'a> {
    at: usize,
    between_blocks: bool,
    close: &'a str,
    reopen: &'a str,
}

fn cuts(text: &str) -> Vec<Cut<'_>> {
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |end| end + 1);
    let (mut cuts, mut open, mut table_head) = (Vec::new(), Vec::new(), "");
    for (event, range) in compose::parser(text).into_offset_iter() {
        match (&event, &open[..]) {
            (Event::Start(Tag::Item), [TagEnd::List(_)]) | (Event::Start(_) | Event::Rule, []) => {
                cuts.push(Cut { at: line_start(range.start), between_blocks: true, ..Cut::default() });
            }
            (Event::Start(Tag::TableRow), [TagEnd::Table]) => {
                let at = line_start(range.start);
                match table_head {
                    "" => table_head = &text[cuts.last().map_or(0, |cut: &Cut<'_>| cut.at)..at],
                    reopen => cuts.push(Cut { at, reopen, ..Cut::default() }),
                }
            }
            // Only before a letter, which cannot begin another kind of block.
            (Event::Text(_), [TagEnd::Paragraph]) => {
                let words = text[range.clone()].char_indices().map(|(at, c)| (range.start + at, c));
                let starts =
                    words.filter(|(at, c)| c.is_alphabetic() && text[..*at].ends_with([' ', '\n', '。', '，']));
                cuts.extend(starts.map(|(at, _)| Cut { at, ..Cut::default() }));
            }
            _ => {}
        }
        if let (Event::Start(Tag::CodeBlock(kind)), []) = (&event, &open[..]) {
            let start = line_start(range.start);
            let lines: Vec<usize> = text[start..range.end].match_indices('\n').map(|(at, _)| start + at + 1).collect();
            let fenced = matches!(kind, CodeBlockKind::Fenced(_));
            let reopen = if fenced { &text[start..lines.first().copied().unwrap_or(start)] } else { "" };
            let fence = reopen.trim_start();
            let close = &fence[..fence.len() - fence.trim_start_matches(fence.chars().next().unwrap_or('`')).len()];
            // Neither part may be left with a fence and no code.
            let inner = lines.iter().skip(1).filter(|at| text[**at..range.end].trim_end().contains('\n'));
            cuts.extend(inner.map(|at| Cut { at: *at, close, reopen, between_blocks: false }));
        }
        match event {
            Event::Start(tag) => open.push(tag.to_end()),
            Event::End(TagEnd::Table) => (table_head, _) = ("", open.pop()),
            Event::End(_) => drop(open.pop()),
            _ => {}
        }
    }
    cuts.push(Cut { at: text.len(), between_blocks: true, ..Cut::default() });
    cuts
}

/// Parts from the start, each as long as `fits` lets it be. It ends early where no cut gives a part that fits.
fn leading_parts<'a>(text: &'a str, fits: impl Fn(&str) -> bool + 'a) -> impl Iterator<Item = (String, usize)> + 'a {
    let (parser, cuts, mut from) = (compose::parser(text), cuts(text), Cut::default());
    let definitions: Vec<_> = parser
        .reference_definitions()
        .iter()
        .map(|(label, link)| (format!("[{}]", label.to_lowercase()), link.span.clone()))
        .collect();
    std::iter::from_fn(move || {
        let part = |to: &Cut<'_>| {
            let mut part = [from.reopen, &text[from.at..to.at], to.close].concat();
            // A link's address may be defined in another part.
            let lower = part.to_lowercase();
            for (_, span) in definitions
                .iter()
                .filter(|(label, span)| lower.contains(label) && !(from.at..to.at).contains(&span.start))
            {
                part.extend(["\n\n", &text[span.clone()]]);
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
        let (mut open, mut words) = (Vec::new(), Vec::new());
        for event in compose::parser(markdown) {
            match event {
                Event::Start(Tag::List(_)) => open.push("list".to_owned()),
                Event::Start(tag) => open.push(format!("{tag:?}")),
                Event::End(_) => drop(open.pop()),
                Event::Text(text) | Event::Code(text) if !open.iter().any(|tag| tag == "TableHead") => {
                    // A list of one item cannot say that its items are paragraphs.
                    let tags = open.iter().filter(|tag| *tag != "Paragraph").cloned().collect::<Vec<_>>().join(" ");
                    words.extend(text.split_whitespace().map(|word| (word.to_owned(), tags.clone())));
                }
                _ => {}
            }
        }
        words
    }

    fn block() -> impl Strategy<Value = String> {
        (0..8, 1..30usize).prop_map(|(kind, size)| match kind {
            0 => format!("```rust\n{}```", "let a = *b * c; // # not a title\n".repeat(size)),
            1 => format!("~~~~\n{}~~~~", "```\ninner\n".repeat(size)),
            2 => format!("| a | b |\n|---|--:|\n{}", "| **x** | `y` |\n".repeat(size)),
            3 => (1..=size).map(|n| format!("{n}. item\n    - nested *word*\n")).collect(),
            4 => "Some **bold words here** and - a [link][ref] with 1. more. ".repeat(size),
            5 => "## A title".to_owned(),
            6 => "> a quote\n> of two lines".to_owned(),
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
