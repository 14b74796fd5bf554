//! The addresses that a message has only in its HTML, as lines of text.

use html5gum::{Token, Tokenizer};

use crate::text;

/// Of the links that are looked at.
const MAX_LINKS: usize = 100;
const MAX_LABEL: usize = 80;
/// Those that the Matrix specification lets a client follow.
const SCHEMES: [&str; 6] = ["https:", "http:", "ftp:", "mailto:", "magnet:", "matrix:"];

/// A line for each link whose address `body` lacks, each after a line break. An address is whole or left out, and all
/// the lines are within `limit`.
pub fn lines(html: &str, body: &str, mut limit: usize) -> String {
    let mut lines = String::new();
    for (label, address) in links(html).into_iter().filter(|(label, address)| is_news(label, address, body)) {
        let line = format!("\nLink ({}): {address}", text::line(label.trim(), MAX_LABEL));
        if let Some(left) = limit.checked_sub(text::length(&line)).filter(|_| !lines.contains(&line)) {
            limit = left;
            lines.push_str(&line);
        }
    }
    lines
}

/// Each one's label and address, but for those in a reply's quote of another message.
fn links(html: &str) -> Vec<(String, String)> {
    let own = html.rsplit_once("</mx-reply>").map_or(html, |(_, own)| own);
    let (mut links, mut is_inside) = (Vec::<(String, String)>::new(), false);
    if !own.contains("<a") && !own.contains("<A") {
        return links;
    }
    for Ok(token) in Tokenizer::new(own) {
        match token {
            Token::StartTag(tag) if tag.name == b"a" => {
                if links.len() == MAX_LINKS {
                    break;
                }
                let address = tag.attributes.get(&b"href"[..]).map(|href| String::from_utf8_lossy(href));
                is_inside = address.is_some();
                links.extend(address.map(|address| (String::new(), one_word(&address))));
            }
            Token::EndTag(tag) if tag.name == b"a" => is_inside = false,
            Token::String(words) if is_inside => {
                links.last_mut().into_iter().for_each(|(label, _)| label.push_str(&String::from_utf8_lossy(&words)));
            }
            _ => {}
        }
    }
    links
}

fn one_word(address: &str) -> String {
    address.trim().replace(' ', "%20").replace(text::is_blank, "")
}

fn is_news(label: &str, address: &str, body: &str) -> bool {
    let has_scheme = |scheme: &&str| address.get(..scheme.len()).is_some_and(|it| it.eq_ignore_ascii_case(scheme));
    let Some(scheme) = SCHEMES.into_iter().find(has_scheme) else { return false };
    // A client makes a link of "example.org" by itself.
    let is_label = address[scheme.len()..].trim_matches('/') == label.trim().trim_end_matches('/');
    let is_mention =
        ["https://matrix.to/#/@", "https://matrix.to/#/%40", "matrix:u/"].iter().any(|it| address.starts_with(it));
    !(is_mention || body.contains(address) || (is_label && body.contains(label.trim())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_address_that_the_body_lacks_is_given() {
        for (html, body, expected) in [
            (
                r#"see <a href="https://x.test/?a=1&amp;b=2">the <b>docs</b></a>."#,
                "see the docs.",
                "\nLink (the docs): https://x.test/?a=1&b=2",
            ),
            ("<A title='a>b'\nHREF=https://x.test>文档</A>", "文档", "\nLink (文档): https://x.test"),
            (
                "<a href='https://b.test/a b&#10;c'>https://a.test\nx",
                "https://a.test",
                "\nLink (https://a.test x): https://b.test/a%20bc",
            ),
            (
                r#"<a href="https://matrix.to/#/!r:hs.test/$e">this</a>"#,
                "this",
                "\nLink (this): https://matrix.to/#/!r:hs.test/$e",
            ),
            (r#"<a href="https://x.test">docs</a>"#, "[docs](https://x.test)", ""),
            (r#"<a href="http://x.test/">x.test</a>"#, "x.test", ""),
            (r#"<a href="https://matrix.to/#/%40bo%3Ahs.test">Bo</a>"#, "Bo", ""),
            (r#"<mx-reply><a href="https://x.test">theirs</a></mx-reply>ours"#, "ours", ""),
            (r#"<a href="javascript:go()">a</a><a>b</a><!-- <a href="https://x.test">c</a> -->"#, "ab", ""),
        ] {
            assert_eq!(lines(html, body, 1000), expected, "{html}");
        }
    }

    #[test]
    fn no_address_is_cut_or_repeated() {
        let link = |path: &str| format!(r#"<a href="https://x.test/{path}">a</a>"#);
        let html = [link("1"), link("1"), link(&"long".repeat(20)), link("2"), link("3")].concat();
        assert_eq!(lines(&html, "a", 60), "\nLink (a): https://x.test/1\nLink (a): https://x.test/2");
    }
}
