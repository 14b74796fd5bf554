//! DSH reads commands out of user text: `dsh-session:x` imports a conversation, `/name` loads a skill and
//! `@abc-1` names a plugin. No such pattern matches across two text blocks, and the model sees the blocks
//! joined, so ending a block inside each token disarms it without changing a character.

pub fn split(text: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    let mut start = 0;
    let mut word_start = true;
    for (at, c) in text.char_indices() {
        let after = at + c.len_utf8();
        let rest = &text[after..];
        let inside_token = match c {
            '-' => text[..at].ends_with("dsh") && rest.starts_with("session:"),
            '/' => word_start && rest.starts_with(|next: char| next.is_ascii_alphanumeric()),
            '@' => word_start && names_plugin(rest),
            _ => false,
        };
        if inside_token {
            blocks.push(text[start..after].to_owned());
            start = after;
        }
        word_start = crate::text::is_blank(c);
    }
    blocks.push(text[start..].to_owned());
    blocks
}

fn names_plugin(text: &str) -> bool {
    let number = text.trim_start_matches(|c: char| c.is_ascii_lowercase()).strip_prefix('-');
    number.is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_block_ends_inside_each_token() {
        let cases: [(&str, &[&str]); 6] = [
            ("see dsh-session:x", &["see dsh-", "session:x"]),
            ("@[a](dsh-session:)", &["@[a](dsh-", "session:)"]),
            ("/one\u{feff}/two", &["/", "one\u{feff}/", "two"]),
            ("edit @abc-1 now", &["edit @", "abc-1 now"]),
            ("@ann:hs.test a/b </record>", &["@ann:hs.test a/b </record>"]),
            ("", &[""]),
        ];
        for (text, blocks) in cases {
            assert_eq!(super::split(text), blocks);
        }
    }
}
