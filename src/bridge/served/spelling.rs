//! The one normalisation by which commands and answers are read, however a phone or a Chinese keyboard has written them.
//! It is only for comparing: what goes on to the model is always a slice of what was typed.

use std::ops::{Range, RangeInclusive};

use unicode_normalization::char::decompose_compatible;

use crate::text;

const KEYCAP: char = '\u{20e3}';
const SKIN_TONES: RangeInclusive<char> = '\u{1f3fb}'..='\u{1f3ff}';

/// The character as a plain keyboard has it, in lower case. `None` for one that draws nothing.
pub fn plain(typed: char) -> Option<char> {
    if typed.is_whitespace() {
        return Some(' ');
    }
    if text::is_blank(typed) || typed == KEYCAP || SKIN_TONES.contains(&typed) {
        return None;
    }
    let (mut narrow, mut parts) = (typed, 0);
    decompose_compatible(typed, |part| (narrow, parts) = (part, parts + 1));
    Some(match if parts == 1 { narrow } else { typed } {
        '。' | '…' => '.',
        '、' => ',',
        '“' | '”' | '「' | '」' => '"',
        '〜' => '~',
        other => other.to_ascii_lowercase(),
    })
}

/// The plain characters, each with the offset of the one that was typed.
pub fn chars(text: &str) -> impl DoubleEndedIterator<Item = (usize, char)> {
    text.char_indices().filter_map(|(at, typed)| Some((at, plain(typed)?)))
}

/// Whether a plain character only sets words apart. A question mark changes their meaning, so it is none.
pub fn is_pause(c: char) -> bool {
    matches!(c, ' ' | '.' | ',' | ':' | ';' | '!' | '"' | '`' | '~')
}

/// The plain text, without the pauses at its end and the spaces and quotes at its start.
pub fn normal(text: &str) -> String {
    let plain: String = chars(text).map(|(_, c)| c).collect();
    plain.trim_end_matches(is_pause).trim_start_matches([' ', '"', '`']).to_owned()
}

pub fn is_wordless(text: &str) -> bool {
    chars(text).all(|(_, c)| is_pause(c))
}

/// What follows `phrase`, if the text opens with it and not with a longer word. Chinese has no spaces to tell that by.
pub fn after<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    let mut typed = chars(text).skip_while(|(_, c)| is_pause(*c));
    if !phrase.chars().all(|wanted| typed.next().is_some_and(|(_, c)| c == wanted)) {
        return None;
    }
    match typed.next() {
        Some((_, next)) if next.is_ascii_alphanumeric() && phrase.is_ascii() => None,
        next => Some(next.map_or("", |(at, _)| &text[at..])),
    }
}

/// Without the punctuation that closes the word before it. In `：./file` that is only the colon.
pub fn past_punctuation(rest: &str) -> &str {
    let closes = |c: char| is_pause(c) && !matches!(c, ' ' | '"' | '`');
    let first = chars(rest).next().map(|(_, c)| c).filter(|c| closes(*c));
    chars(rest).find(|(_, c)| Some(*c) != first).map_or("", |(at, _)| &rest[at..])
}

/// Without the quotes around all of it, which people copy along from our instructions.
pub fn unquoted(text: &str) -> &str {
    let is_quote = |c: char| matches!(plain(c), Some('"' | '`'));
    let text = text.trim();
    text.strip_prefix(is_quote).and_then(|rest| rest.strip_suffix(is_quote)).unwrap_or(text)
}

/// Where the words are. One ends at a pause, and where Latin letters meet another script.
pub fn words(text: &str) -> Vec<Range<usize>> {
    let (mut words, mut before) = (Vec::<Range<usize>>::new(), None);
    for (at, c) in chars(text) {
        let script = (!is_pause(c)).then_some(c.is_ascii());
        if script != before {
            words.last_mut().filter(|_| before.is_some()).into_iter().for_each(|word| word.end = at);
            words.extend(script.map(|_| at..text.len()));
        }
        before = script;
    }
    words
}

/// The numbers, if the text is nothing but a list of them.
pub fn numbers(text: &str) -> Option<Vec<usize>> {
    let text = normal(text);
    let words = text.split([',', ';', ' ', '和']).filter(|word| !matches!(*word, "" | "and"));
    let number = |word: &str| word.parse().ok().filter(|_| !word.starts_with('+'));
    words.map(number).collect::<Option<Vec<_>>>().filter(|numbers| !numbers.is_empty())
}

#[cfg(test)]
#[test]
fn a_list_of_numbers_is_read_from_any_keyboard_and_a_decimal_is_none() {
    for typed in ["1、2", "１，２。", "1\u{3000}2！", "① ②", "1\u{fe0f}\u{20e3} 和 2", "“1 and 2”."] {
        assert_eq!(numbers(typed), Some(vec![1, 2]), "{typed}");
    }
    for typed in ["", "。", "1.5", "１。５", ".5", "+1", "-1", "1?", "1-2", "2 waters", "½"] {
        assert_eq!(numbers(typed), None, "{typed}");
    }
}
