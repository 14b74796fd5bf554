//! Writes HTML that reads the same in every common client. Element X for Android keeps the fewest tags, and these are
//! the ones used here. A line break has no newline after it, since FluffyChat would show both.

use std::collections::HashSet;

use comrak::arena_tree::NodeEdge;
use comrak::nodes::{ListType, NodeValue};
use comrak::{Arena, Node};
use url::Url;

use super::tables;
use crate::markdown::{Document, local_path};

/// Clients drop what is nested 50 or 100 deep. Past this, text keeps its lines and gets no more tags.
const MAX_DEPTH: usize = 24;
/// Clients take these for part of an address that is not marked as a link.
const WIDE_PUNCTUATION: &str = "，。、；：！？（）「」『』【】《》“”";

pub fn from_markdown(markdown: &str) -> String {
    let arena = Arena::new();
    let document = Document::parse(&arena, markdown);
    tables::replace(&arena, document.root);
    let reference = |node: Node<'_>| match &node.data().value {
        NodeValue::Link(link) | NodeValue::Image(link) => link.reference.clone(),
        _ => None,
    };
    let references = document.root.descendants().filter_map(reference).collect();
    let mut writer = Writer { markdown, document: &document, references, html: String::new(), open: Vec::new() };
    for edge in document.root.traverse() {
        match edge {
            NodeEdge::Start(node) => writer.start(node),
            NodeEdge::End(_) => writer.end(),
        }
    }
    writer.html.trim_end().to_owned()
}

/// Text as it is, with its lines.
pub fn lines(text: &str) -> String {
    escape(text).replace('\n', "<br>")
}

/// Code of which nothing may be out of sight. A code block does not wrap, and a phone would hide the end of a long line.
pub fn code_in_sight(code: &str, language: &str) -> String {
    if code.lines().all(|line| line.len() <= tables::PHONE_WIDTH) {
        return code_block(code, language);
    }
    let line = |line| format!("<code>{}</code>", lines(line).replace("  ", "\u{a0} "));
    format!("<blockquote>{}</blockquote>", code.split('\n').map(line).collect::<Vec<_>>().join("<br>"))
}

pub fn code_block(code: &str, language: &str) -> String {
    let class = if language.is_empty() { String::new() } else { format!(" class=\"language-{}\"", escape(language)) };
    format!("<pre><code{class}>{}</code></pre>", escape(code))
}

/// Markdown can spell a control character as a reference.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let _ = comrak::html::escape(&mut escaped, text);
    escaped.retain(|c| matches!(c, '\n' | '\t') || !c.is_ascii_control());
    escaped
}

fn link_tag(target: &str) -> String {
    let mut tag = "<a href=\"".to_owned();
    let _ = comrak::html::escape_href(&mut tag, target, false);
    tag + "\">"
}

/// Clients draw a matrix.to link to a user as a mention, which only the `mentions` argument may make.
fn is_web_link(target: &str) -> bool {
    Url::parse(target).is_ok_and(|url| {
        let names_user =
            url.fragment().is_some_and(|fragment| fragment.starts_with("/@") || fragment.starts_with("/%40"));
        matches!(url.scheme(), "http" | "https" | "mailto") && !(url.host_str() == Some("matrix.to") && names_user)
    })
}

#[derive(Clone, Copy, Default)]
struct Open {
    end: &'static str,
    in_link: bool,
    in_cell: bool,
}

struct Writer<'a, 'b> {
    markdown: &'b str,
    document: &'b Document<'a>,
    /// The definitions that links use.
    references: HashSet<String>,
    html: String,
    /// One for each node that has started and not ended.
    open: Vec<Open>,
}

impl Writer<'_, '_> {
    fn start(&mut self, node: Node<'_>) {
        let mut open = Open { end: "", ..self.open.last().copied().unwrap_or_default() };
        let value = &node.data().value;
        // An item has its tags if its list has.
        let has_tags = self.open.len() < MAX_DEPTH + usize::from(matches!(value, NodeValue::Item(_)));
        match value {
            NodeValue::Text(text) if open.in_link => self.html.push_str(&escape(text)),
            NodeValue::Text(text) => self.text(text),
            NodeValue::SoftBreak | NodeValue::LineBreak => self.html += "<br>",
            NodeValue::Code(code) => self.html.extend(["<code>", &escape(&code.literal), "</code>"]),
            NodeValue::CodeBlock(code) => {
                self.html.push_str(&code_block(&code.literal, code.info.split_whitespace().next().unwrap_or("")));
                open.end = "\n";
            }
            // A cell has no other way to hold two lines.
            NodeValue::HtmlInline(tag) if open.in_cell && tag.trim_matches(['<', '>', '/', ' ']) == "br" => {
                self.html += "<br>"
            }
            NodeValue::HtmlInline(tag) => self.html.push_str(&lines(tag)),
            NodeValue::HtmlBlock(block) => self.paragraph(&block.literal),
            // Shown as written. Typesetting would garble `$HOME/$USER`, and few clients do it.
            NodeValue::Math(math) => {
                let (left, right) = delimiters(math.latex, math.display_math);
                self.html.extend([left, &lines(&math.literal), right]);
            }
            NodeValue::MathBlock(math) => {
                let (left, right) = delimiters(math.latex, true);
                self.paragraph(&format!("{left}\n{}{}", math.literal, if math.closed { right } else { "" }));
            }
            // Half of a formula's delimiters, or part of a pattern.
            NodeValue::Escaped => {
                let is_kept = |c: Node<'_>| c.data().value.text().is_some_and(|c| "()[]|".contains(c));
                self.html += if node.first_child().is_some_and(is_kept) { "\\" } else { "" };
            }
            // Such as a log's `[ERROR]: timeout`.
            NodeValue::LinkReferenceDefinition(link) if !self.references.contains(&link.normalized_label) => {
                self.paragraph(&self.markdown[self.document.range(node)])
            }
            NodeValue::ThematicBreak(_) => self.html += "<hr>\n",
            NodeValue::TableCell => open.in_cell = true,
            // Matrix shows only its own media inline, so an image becomes a link to it.
            NodeValue::Link(link) | NodeValue::Image(link) => {
                if has_tags && !open.in_link && is_web_link(&link.url) {
                    self.html.push_str(&link_tag(&link.url));
                    (open.end, open.in_link) = ("</a>", true);
                }
                if node.first_child().is_none() {
                    let path = local_path(&link.url).filter(|_| matches!(value, NodeValue::Image(_)));
                    let name = path.as_ref().and_then(|path| path.rsplit(['/', '\\']).next());
                    self.html.push_str(&escape(&crate::text::line(name.unwrap_or(&link.url), 200)));
                }
            }
            NodeValue::Paragraph | NodeValue::Heading(_) if !has_tags => open.end = "<br>",
            _ if !has_tags => {}
            NodeValue::List(list) if list.list_type == ListType::Ordered && list.start != 1 => {
                self.html.push_str(&format!("<ol start=\"{}\">", list.start));
                open.end = "</ol>\n";
            }
            value => {
                let start;
                (start, open.end) = tags(node, value);
                self.html += start;
            }
        }
        self.open.push(open);
    }

    fn end(&mut self) {
        let end = self.open.pop().map_or("", |open| open.end);
        // Newlines part the outermost blocks in Element X for iOS, and would be stray spaces elsewhere.
        self.html += if self.open.len() > 1 { end.trim_end() } else { end };
    }

    fn paragraph(&mut self, text: &str) {
        self.html.extend(["<p>", &lines(text.trim_end()), "</p>\n"]);
    }

    fn text(&mut self, text: &str) {
        for word in text.split_inclusive(|c: char| c.is_whitespace() || WIDE_PUNCTUATION.contains(c)) {
            let ended = word.strip_suffix(|c| WIDE_PUNCTUATION.contains(c));
            let address = ended.and_then(|word| Some(word.split_at(word.find("https://").or(word.find("http://"))?)));
            match address.filter(|(_, address)| is_web_link(address)) {
                Some((before, address)) => {
                    let after = &word[before.len() + address.len()..];
                    self.html.extend([&escape(before), &link_tag(address), &escape(address), "</a>", after]);
                }
                None => self.html.push_str(&escape(word)),
            }
        }
    }
}

fn tags(node: Node<'_>, value: &NodeValue) -> (&'static str, &'static str) {
    match value {
        // FluffyChat begins no new line for a block that follows an item's text.
        NodeValue::Paragraph if opens_tight_item(node) => ("", if node.next_sibling().is_some() { "<br>" } else { "" }),
        NodeValue::Paragraph => ("<p>", "</p>\n"),
        // Element X for Android would join a heading to the text before it.
        NodeValue::Heading(_) => ("<p><strong>", "</strong></p>\n"),
        NodeValue::BlockQuote => ("<blockquote>", "</blockquote>\n"),
        NodeValue::List(list) if list.list_type == ListType::Ordered => ("<ol>", "</ol>\n"),
        NodeValue::List(_) => ("<ul>", "</ul>\n"),
        NodeValue::Item(_) => ("<li>", "</li>"),
        NodeValue::Emph(_) => ("<em>", "</em>"),
        NodeValue::Strong(_) => ("<strong>", "</strong>"),
        NodeValue::Strikethrough(_) => ("<del>", "</del>"),
        _ => ("", ""),
    }
}

fn opens_tight_item(paragraph: Node<'_>) -> bool {
    let is_tight = |list: Node<'_>| matches!(&list.data().value, NodeValue::List(list) if list.tight);
    paragraph.previous_sibling().is_none() && paragraph.ancestors().nth(2).is_some_and(is_tight)
}

fn delimiters(is_latex: bool, is_display: bool) -> (&'static str, &'static str) {
    match (is_latex, is_display) {
        (true, true) => ("\\[", "\\]"),
        (true, false) => ("\\(", "\\)"),
        (false, true) => ("$$", "$$"),
        (false, false) => ("$", "$"),
    }
}
