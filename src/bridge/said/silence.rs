//! Finds `NO_REPLY`, by which the model asks for silence, also in Markdown or with punctuation.

const SILENCE: &str = "NO_REPLY";
/// In lower case. Markdown may escape the underscore.
const SPELLINGS: [&str; 2] = ["no_reply", "no\\_reply"];
const OPENING: &str = "*_`~\"'“‘「『[(（【<";
const CLOSING: &str = "*_`~\"'”’」』])）】>/";
const FULL_STOPS: &str = ".!。！…";

/// Whether the text is the word alone, with any punctuation, in a code block, or as the one value of a JSON object.
fn is_alone(text: &str) -> bool {
    let text = text.strip_prefix("```").and_then(|block| block.split_once('\n')).map_or(text, |(_, code)| code);
    let is_object = text.starts_with('{') && !text.contains(',');
    let text = text.split_once(':').filter(|_| is_object).map_or(text, |(_, value)| value);
    let word = text.trim_matches(|c: char| !c.is_alphanumeric());
    // In lower case these would be an answer.
    SPELLINGS.iter().any(|it| word.eq_ignore_ascii_case(it)) || ["NO REPLY", "NO-REPLY", "NOREPLY"].contains(&word)
}

/// What follows the word, if that is the text's first sentence.
fn after_the_word(text: &str) -> Option<&str> {
    let start = text.trim_start_matches(|c| OPENING.contains(c));
    let word = SPELLINGS.iter().find(|it| start.get(..it.len()).is_some_and(|word| word.eq_ignore_ascii_case(it)))?;
    let after = start[word.len()..].trim_start_matches(|c| CLOSING.contains(c));
    let rest = after.trim_start_matches(|c| FULL_STOPS.contains(c) || CLOSING.contains(c));
    let next = rest.trim_start_matches(' ');
    if next.starts_with(['(', '（']) && next.ends_with([')', '）']) && !next.contains('\n') {
        return Some("");
    }
    let has_stop = rest.len() < after.len() && !rest.starts_with(|c: char| c.is_ascii_alphanumeric());
    (has_stop || next.starts_with(['\n', '\r', '—', '–'])).then(|| next.trim_start_matches(['—', '–']).trim_start())
}

/// What comes before the word, if that is the text's last sentence.
fn before_the_word(text: &str) -> Option<&str> {
    let end = text.trim_end_matches(|c| FULL_STOPS.contains(c) || CLOSING.contains(c));
    let before = SPELLINGS.iter().find_map(|spelling| {
        let (before, word) = end.split_at_checked(end.len().checked_sub(spelling.len())?)?;
        word.eq_ignore_ascii_case(spelling).then_some(before)
    })?;
    let before = before.trim_end_matches(|c| OPENING.contains(c));
    let (rest, last) = (before.trim_end(), before.trim_end().chars().next_back()?);
    let has_own_line = before[rest.len()..].contains('\n') && !":：".contains(last);
    let is_emoji = last >= '\u{2600}' && !last.is_alphanumeric() && !"：，、；".contains(last);
    // Nothing but a space or a Chinese full stop parts it from a name such as `Reply.NO_REPLY`.
    let follows_sentence = ".!?".contains(last) && rest.len() < before.len();
    (has_own_line || follows_sentence || is_emoji).then_some(rest)
}

/// Keeps the word where it is part of a sentence. Nothing is left of a text that asks for silence.
pub fn without_silence(text: &str) -> &str {
    let text = after_the_word(text).unwrap_or(text);
    let text = before_the_word(text).unwrap_or(text);
    if is_alone(text) { "" } else { text }
}

/// Whether a text that is still coming may turn out to be the word.
pub fn may_become_silence(text: &str) -> bool {
    let start = text.trim_start_matches(|c| OPENING.contains(c));
    SILENCE.starts_with(start) || text.rsplit('\n').next().is_some_and(|it| it.len() > 2 && SILENCE.starts_with(it))
}

#[cfg(test)]
#[test]
fn the_word_is_never_shown_unless_the_answer_is_about_it() {
    for text in [
        "NO_REPLY",
        "NO_REPLY.",
        "NO_REPLY。",
        "**NO_REPLY**",
        "`no_reply`",
        "NO\\_REPLY",
        "[NO REPLY]",
        "> <NO_REPLY/>",
        "```text\nNO_REPLY\n```",
        "{\"action\": \"NO_REPLY\"}",
        "NO_REPLY (they were talking to each other)",
        "NO_REPLY\nNO_REPLY",
    ] {
        assert_eq!(without_silence(text), "", "{text}");
    }
    for (text, expected) in [
        ("Sent the file\n\n**NO_REPLY**", "Sent the file"),
        ("Sent the file. NO_REPLY", "Sent the file."),
        ("已发送。NO_REPLY", "已发送。"),
        ("👍 NO_REPLY", "👍"),
        ("NO_REPLY\n\nBut the build is red.", "But the build is red."),
        ("NO_REPLY. But the build is red.", "But the build is red."),
    ] {
        assert_eq!(without_silence(text), expected);
    }
    for text in [
        "No reply.",
        "NO_REPLY keeps me silent.",
        "I end with `NO_REPLY`.",
        "The word is:\n\nNO_REPLY",
        "这个词是：NO_REPLY",
        "Use Reply.NO_REPLY",
        "no_reply.txt is missing",
        "Write to no_reply@example.org",
        "Like this\n```\nNO_REPLY\n```",
    ] {
        assert_eq!(without_silence(text), text);
    }
}
