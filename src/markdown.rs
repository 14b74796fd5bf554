//! Reads Markdown as models write it. A tree can be as deep as its text is long, so nothing may walk it by recursion.

use std::cell::Cell;
use std::collections::HashSet;
use std::ops::Range;

use comrak::nodes::{LineColumn, NodeHtmlBlock, NodeValue};
use comrak::{Arena, Node, Options};
use percent_encoding::percent_decode_str;
use url::Url;

use self::literal::{Masked, unmask};

mod literal;

/// The parser asks whether to go on after every 256 lines or nodes. This allows eight of them for each byte.
const BYTES_PER_CHECK: usize = 32;

pub struct Document<'a> {
    pub root: Node<'a>,
    masked: Masked,
    line_starts: Vec<usize>,
}

impl<'a> Document<'a> {
    pub fn parse(arena: &'a Arena<'a>, markdown: &str) -> Self {
        let (masked, checks) = (Masked::new(markdown), Cell::new(0));
        // A table with many columns and many short rows has a cell for each pair of them.
        let is_too_much = || checks.replace(checks.get() + 1) > 8 + markdown.len() / BYTES_PER_CHECK;
        let root = comrak::try_parse_document(arena, &masked.text, &options(), &is_too_much).unwrap_or_else(|_| {
            let root: Node<'a> = arena.alloc(NodeValue::Document.into());
            root.append(arena.alloc(NodeValue::HtmlBlock(NodeHtmlBlock::new(markdown)).into()));
            root
        });
        for node in root.descendants() {
            match &mut node.data_mut().value {
                NodeValue::Text(text) => unmask(text.to_mut()),
                NodeValue::Code(code) => unmask(&mut code.literal),
                NodeValue::CodeBlock(code) => [&mut code.literal, &mut code.info].into_iter().for_each(unmask),
                NodeValue::Math(math) => unmask(&mut math.literal),
                NodeValue::MathBlock(math) => unmask(&mut math.literal),
                NodeValue::HtmlInline(html) => unmask(html),
                NodeValue::HtmlBlock(html) => unmask(&mut html.literal),
                NodeValue::Link(link) | NodeValue::Image(link) => unmask(&mut link.url),
                _ => {}
            }
        }
        let ends = masked.text.match_indices(['\n', '\r']).filter(|(at, _)| !masked.text[*at..].starts_with("\r\n"));
        let line_starts = [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect();
        Self { root, masked, line_starts }
    }

    /// A node's bytes in the Markdown.
    pub fn range(&self, node: Node<'_>) -> Range<usize> {
        let place = node.data().sourcepos;
        let start = self.offset(LineColumn { column: place.start.column.saturating_sub(1), ..place.start });
        start..self.offset(place.end).max(start)
    }

    /// Where the line begins that a node begins on.
    pub fn line_start(&self, node: Node<'_>) -> usize {
        self.offset(LineColumn { column: 0, ..node.data().sourcepos.start })
    }

    fn offset(&self, LineColumn { line, column }: LineColumn) -> usize {
        let text = &self.masked.text;
        let at = self.line_starts.get(line.saturating_sub(1)).map_or(text.len(), |start| start + column);
        self.masked.in_source(text.floor_char_boundary(at))
    }
}

fn options() -> Options<'static> {
    let mut options = Options::default();
    let extension = &mut options.extension;
    (extension.table, extension.strikethrough, extension.cjk_friendly_emphasis) = (true, true, true);
    (extension.math_dollars, extension.math_dollars_block) = (true, true);
    (extension.math_latex, extension.math_latex_block) = (true, true);
    (options.parse.escaped_char_spans, options.parse.leave_link_reference_definitions) = (true, true);
    options
}

/// The paths of the images that are files of this machine, in order and each once.
pub fn local_images(markdown: &str) -> Vec<String> {
    if !markdown.contains("![") {
        return Vec::new();
    }
    let (arena, mut seen) = (Arena::new(), HashSet::new());
    let path = |node: Node<'_>| match &node.data().value {
        NodeValue::Image(image) => local_path(&image.url),
        _ => None,
    };
    let nodes = Document::parse(&arena, markdown).root.descendants();
    nodes.filter_map(path).filter(|path| seen.insert(path.clone())).collect()
}

pub fn local_path(destination: &str) -> Option<String> {
    let path = match Url::parse(destination) {
        Ok(url) if url.scheme() == "file" => url.to_file_path().ok()?.to_str()?.to_owned(),
        // One letter is a drive.
        Ok(url) if url.scheme().len() > 1 => return None,
        _ if destination.contains("://") => return None,
        _ => percent_decode_str(destination).decode_utf8().unwrap_or(destination.into()).into_owned(),
    };
    let names_host = path.len() - path.trim_start_matches(['/', '\\']).len() > 1;
    (!path.is_empty() && !names_host).then_some(path)
}

/// The stretches between code spans and code blocks, in order. None is empty.
pub fn outside_code(markdown: &str) -> Vec<Range<usize>> {
    let arena = Arena::new();
    let document = Document::parse(&arena, markdown);
    let is_code = |node: &Node<'_>| matches!(node.data().value, NodeValue::Code(_) | NodeValue::CodeBlock(_));
    let code = document.root.descendants().filter(is_code).map(|node| document.range(node));
    let (mut outside, mut from) = (Vec::new(), 0);
    for code in code.chain(std::iter::once(markdown.len()..markdown.len())) {
        outside.extend((from < code.start).then_some(from..code.start));
        from = from.max(code.end);
    }
    outside
}
