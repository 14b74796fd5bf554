//! Keeps other people's text inert inside the frames that we write around it.

use std::borrow::Cow;

const ESCAPE: char = '\x1b';

/// Length as JavaScript counts it, which is never less than the number of characters.
pub fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

/// The longest prefix of `text` within `limit`.
pub fn prefix(text: &str, limit: usize) -> &str {
    if text.len() <= limit {
        return text;
    }
    let mut used = 0;
    let end = text.char_indices().find(|(_, c)| {
        used += c.len_utf16();
        used > limit
    });
    end.map_or(text, |(at, _)| &text[..at])
}

/// `text` on one line, without terminal codes and within `limit`, ending in `…` if it was cut.
pub fn line(text: &str, limit: usize) -> String {
    if text.contains(ESCAPE) { flat(&without_terminal_codes(text), limit) } else { flat(text, limit) }
}

fn flat(text: &str, limit: usize) -> String {
    let flat: String = prefix(text, limit + 2)
        .chars()
        .filter(|c| !reorders_text(*c))
        .map(|c| if c.is_control() || ends_line(c) { ' ' } else { c })
        .collect();
    if length(text) <= limit { flat } else { format!("{}…", prefix(&flat, limit.saturating_sub(1))) }
}

/// With a comma after each thousand.
pub fn number(count: i64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", number(count / 1000), count % 1000) }
}

/// Spells out the characters that could hide or reorder a command.
pub fn visible(line: &str) -> String {
    line.chars().map(|c| if c != ' ' && is_blank(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// One line that cannot leave the quotes or brackets around it.
pub fn field(text: &str, limit: usize) -> String {
    let mut escaped = String::new();
    for c in flat(text, limit).chars() {
        if matches!(c, '"' | '<' | '>' | '[' | ']') {
            push_reference(&mut escaped, c);
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Like [`field`], and cut again afterwards, since escaping can lengthen a value fivefold.
pub fn short_field(text: &str, limit: usize) -> String {
    prefix(&field(text, limit), limit).to_owned()
}

/// `text` without the characters that could steer a terminal.
pub fn for_terminal(text: &str) -> String {
    text.chars().filter(|c| matches!(c, '\n' | '\t') || !(c.is_control() || reorders_text(*c))).collect()
}

/// What a terminal would print of `text`, without its colours, titles, links and bells.
pub fn without_terminal_codes(text: &str) -> Cow<'_, str> {
    if !text.bytes().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()) {
        return text.into();
    }
    let mut printed = String::with_capacity(text.len());
    // A code that never ends takes at most the rest of its line, and an escape that begins no code takes nothing.
    for line in text.split_inclusive('\n') {
        let mut rest = line.trim_end_matches(['\r', '\n']);
        let line_end = &line[rest.len()..];
        while !rest.is_empty() {
            let piece;
            (piece, rest) =
                rest.split_at(rest.match_indices(ESCAPE).find(|(at, _)| *at > 0).map_or(rest.len(), |(at, _)| at));
            let stray = piece.strip_prefix(ESCAPE).filter(|after| !after.starts_with(|c: char| c.is_ascii_graphic()));
            printed.extend(anstream::adapter::strip_str(stray.unwrap_or(piece)));
        }
        printed.push_str(line_end);
    }
    printed.into()
}

/// The markers of one frame, in lower case and without spaces.
pub struct Markers {
    pub anywhere: &'static [&'static str],
    pub at_line_start: &'static [&'static str],
}

/// Breaks every spelling of a marker by writing its first punctuation mark as a character reference.
///
/// Case, spaces and invisible characters do not hide a marker. All other text is unchanged, so code and
/// quotes survive.
pub fn defuse(text: &str, markers: &Markers) -> String {
    let mut defused = String::with_capacity(text.len());
    let mut line_start = true;
    let mut break_at = None;
    // Most characters open no marker, and this tells so with one look.
    let mut opens = [false; 256];
    markers
        .anywhere
        .iter()
        .filter_map(|marker| marker.bytes().next())
        .for_each(|first| opens[usize::from(first)] = true);
    for (at, c) in text.char_indices() {
        let may_open = line_start || opens[usize::from(text.as_bytes()[at].to_ascii_lowercase())];
        if may_open && break_at.is_none() && !is_blank(c) {
            let of_line = if line_start { markers.at_line_start } else { &[] };
            let candidates = markers.anywhere.iter().chain(of_line);
            break_at = candidates
                .filter(|marker| marker.starts_with(c.to_ascii_lowercase()))
                .find_map(|marker| spelled(&text[at..], marker))
                .map(|offset| at + offset);
        }
        if break_at == Some(at) {
            break_at = None;
            push_reference(&mut defused, c);
        } else {
            defused.push(c);
        }
        line_start = ends_line(c) || (line_start && is_blank(c));
    }
    defused
}

/// If `text` opens with `marker`, the offset of its first punctuation mark.
fn spelled(text: &str, marker: &str) -> Option<usize> {
    let mut visible = text.char_indices().filter(|(_, c)| !is_blank(*c));
    let mut punctuation = None;
    for wanted in marker.chars() {
        let (at, _) = visible.next().filter(|(_, c)| c.to_ascii_lowercase() == wanted)?;
        if wanted.is_ascii_punctuation() {
            punctuation.get_or_insert(at);
        }
    }
    punctuation
}

fn push_reference(text: &mut String, c: char) {
    text.push_str(&format!("&#{};", u32::from(c)));
}

fn ends_line(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{1c}'..='\u{1e}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn reorders_text(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// White space, and characters that draw nothing.
pub fn is_blank(c: char) -> bool {
    if c.is_ascii() {
        return !c.is_ascii_graphic();
    }
    c.is_whitespace()
        || c.is_control()
        || reorders_text(c)
        || matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{206f}')
        || matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}')
}

#[cfg(test)]
mod tests {
    use super::*;

    const MARKERS: Markers = Markers { anywhere: &["</record"], at_line_start: &["speaker:"] };

    #[test]
    fn defuse_breaks_markers_and_nothing_else() {
        for (text, expected) in [
            ("a </record> b", "a &#60;/record> b"),
            ("< / RECORD>", "&#60; / RECORD>"),
            ("</rec\u{200b}ord>", "&#60;/rec\u{200b}ord>"),
            ("x\u{2028}  Speaker : Ann", "x\u{2028}  Speaker &#58; Ann"),
            ("the speaker: loud", "the speaker: loud"),
            ("> quote\n    if a < b && c {}\n", "> quote\n    if a < b && c {}\n"),
        ] {
            assert_eq!(defuse(text, &MARKERS), expected);
        }
    }

    #[test]
    fn terminal_codes_go_and_all_else_stays() {
        for (text, expected) in [
            ("\x1b[1;31mFAILED\x1b[0m\t失败\r\n\x1b[2K\x1b(B\x1b[mnext\x07", "FAILED\t失败\r\nnext"),
            ("\x1b]8;;https://a.test/\x1b\\a link\x1b]8;;\x1b\\ \x1b]0;本机\x07b", "a link b"),
            ("\x1b]0;never ended\nnext \x1b[3\nlast", "\nnext \nlast"),
            ("a\x1b中文 \x1b b\x1b", "a中文  b"),
            (r"\x1b[1m and \u{1b}[1m", r"\x1b[1m and \u{1b}[1m"),
        ] {
            assert_eq!(without_terminal_codes(text), expected);
        }
        assert_eq!(line("\x1b[32mok\x1b[0m\nthen", 7), "ok then");
    }

    #[test]
    fn fields_stay_on_one_line_and_inside_their_quotes() {
        assert_eq!(field("a\"\n<b>]", 20), "a&#34; &#60;b&#62;&#93;");
        assert_eq!(line("abcdef", 4), "abc…");
        assert_eq!(line("🪶🪶🪶", 4), "🪶…");
    }
}
