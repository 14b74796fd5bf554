//! Imitations of what each client keeps of a message's HTML, and of where it begins a line.

use crate::matrix::send::html;

const SPEC: &str =
    "a b strong i em u del code pre ul ol li blockquote p br hr h1 h2 h3 h4 h5 h6 table thead tbody tr th td";

struct Client {
    name: &'static str,
    /// Any other tag is dropped, and its text stays.
    keeps: &'static str,
    line_before: &'static str,
    line_after: &'static str,
    /// A newline in the text is shown, unless it is all that lies between two tags.
    shows_newlines: bool,
    /// What is deeper is lost.
    depth: usize,
}

const BROWSER_BLOCKS: &str = "p pre ul ol li blockquote h1 h2 h3 h4 h5 h6 tr";
const ELEMENT_WEB: Client = Client {
    name: "Element Web",
    keeps: SPEC,
    line_before: BROWSER_BLOCKS,
    line_after: BROWSER_BLOCKS,
    shows_newlines: false,
    depth: 50,
};
const CINNY: Client = Client { name: "Cinny", depth: 100, ..ELEMENT_WEB };
const ANDROID: Client = Client {
    name: "Element X for Android",
    keeps: "a b strong i em u del code pre ul ol li blockquote p br",
    line_before: "p pre ul ol li blockquote",
    line_after: "",
    depth: usize::MAX,
    ..ELEMENT_WEB
};
const IOS: Client = Client {
    name: "Element X for iOS",
    keeps: "a b strong i em u del code pre ul ol li blockquote p br hr h1 h2 h3 h4 h5 h6",
    line_before: "ul ol",
    line_after: "p li h1 h2 h3 h4 h5 h6",
    ..ANDROID
};
const FLUFFYCHAT: Client = Client {
    name: "FluffyChat",
    keeps: SPEC,
    line_before: "",
    line_after: "p pre ul ol li blockquote table h1 h2 h3 h4 h5 h6",
    shows_newlines: true,
    depth: 100,
};
const CLIENTS: [Client; 5] = [ELEMENT_WEB, CINNY, ANDROID, IOS, FLUFFYCHAT];

impl Client {
    /// The lines on the screen. Those between blocks are left out.
    fn shows(&self, html: &str) -> Vec<String> {
        let has = |list: &str, tag: &str| list.split(' ').any(|name| name == tag);
        let (mut screen, mut open) = (String::new(), Vec::new());
        let break_line =
            |screen: &mut String| screen.extend((!screen.is_empty() && !screen.ends_with('\n')).then_some('\n'));
        for (tag, text) in html.split('<').filter_map(|piece| piece.split_once('>')) {
            let name = tag.trim_start_matches('/').split(' ').next().unwrap();
            match name {
                _ if !has(self.keeps, name) => {}
                "br" => screen.push('\n'),
                "hr" => break_line(&mut screen),
                _ if tag.starts_with('/') => {
                    assert_eq!(open.pop(), Some(name), "{html}");
                    if has(self.line_after, name) {
                        break_line(&mut screen);
                    }
                }
                _ => {
                    open.push(name);
                    if has(self.line_before, name) {
                        break_line(&mut screen);
                    }
                }
            }
            if open.len() < self.depth && text != "\n" {
                let shows_newlines = self.shows_newlines || open.contains(&"pre");
                screen.push_str(&if shows_newlines { text.to_owned() } else { text.replace('\n', " ") });
            }
        }
        let screen = screen.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&");
        screen.lines().map(str::to_owned).collect()
    }
}

#[test]
fn the_imitations_spoil_the_usual_html() {
    let table = "<table><tr>\n<td>unit</td>\n<td>12</td>\n</tr>\n<tr>\n<td>34</td>\n</tr></table>";
    assert_eq!([ANDROID, IOS, FLUFFYCHAT].map(|client| client.shows(table)), [["unit1234"]; 3]);
    assert_eq!(ANDROID.shows("<p>a</p>\n<h2>b</h2>"), ["ab"]);
    assert_eq!(FLUFFYCHAT.shows("<ul><li><b>a</b>\n<ul><li>b</li></ul></li></ul>"), ["ab"]);
    assert_eq!(FLUFFYCHAT.shows("<p>a<br />\nb</p>"), ["a", "", "b"]);
}

#[test]
fn every_client_shows_the_same_lines() {
    let long = "a cell that is far too long for a phone";
    let cases: &[(&str, &[&str])] = &[
        ("a\nb\n## Title\n### Part\nc\n\n---\nd", &["a", "b", "Title", "Part", "c", "d"]),
        ("- a\n  - b\n  - c\n- d\n  ```\n  e\n  ```\n  **f**\n\n> g", &["a", "b", "c", "d", "e", "f", "g"]),
        ("\\[\na\n=\nb_1 \\\\\n\\]\nc", &["\\[", "a", "=", "b_1 \\\\", "\\]", "c"]),
        (
            "a\n\n| suite | ms | ok |\n|-|-:|-|\n| `unit` | 1234 | ✅ |\n| **e2e** | 5 |\n\nb",
            &["a", "suite    ms  ok", "-----------------", "unit   1234  ✅", "e2e       5", "b"],
        ),
        ("| 名前 | n |\n|-|-|\n| 鳥a | 1 |\n| b | 2 |", &["名前   n", "--------", "鳥a　  1", "b　　  2"]),
        (&format!("| key | use |\n|-|-|\n| a | {long} |\n| b |"), &["key — use", &format!("a — {long}"), "b"]),
        (
            &format!("| 模块 | n | note |\n|-|-|-|\n| a | 1 | {long} |\n| b | | c<br>d \\| e |"),
            &["模块：a", "n: 1", &format!("note: {long}"), "模块：b", "note: c", "d | e"],
        ),
        (&format!("| {long}!! | b | c |\n|-|-|-|\n| 1 | | 3 |"), &[&format!("{long}!! — b — c"), "1 —  — 3"]),
        ("| a | b | c |\n|-|-|-|\n| ✅ | ~~2~~ | [3](https://a.test/) |", &["a: ✅", "b: 2", "c: 3"]),
        (&format!("{}deep\n\nend", "> - ".repeat(30)), &["deep", "end"]),
    ];
    for (markdown, lines) in cases {
        let html = html::from_markdown(markdown);
        for client in CLIENTS {
            assert_eq!(client.shows(&html), *lines, "{}: {html}", client.name);
        }
    }
}
