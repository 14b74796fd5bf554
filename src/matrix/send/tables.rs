//! Of the common clients only Element Web draws a table. Element X and FluffyChat run its cells together, and Cinny
//! squeezes them until words break. So a table becomes columns in a code block if a phone has room for that, and else a
//! list of its rows.

use comrak::nodes::{NodeCodeBlock, NodeList, NodeStrong, NodeValue, TableAlignment};
use comrak::{Arena, Node};

/// How many characters Cinny shows of a code block's line, at 390 px.
pub const PHONE_WIDTH: usize = 29;
const GAP: &str = "  ";
/// A longer head of a column is not repeated in each row.
const MAX_LABEL: usize = 40;

pub fn replace<'a>(arena: &'a Arena<'a>, root: Node<'a>) {
    let alignments = |node: Node<'a>| match &node.data().value {
        NodeValue::Table(table) => Some((node, table.alignments.clone())),
        _ => None,
    };
    for (table, alignments) in root.descendants().filter_map(alignments).collect::<Vec<_>>() {
        let rows: Vec<Vec<_>> = table.children().map(|row| row.children().collect()).collect();
        match columns(&rows, &alignments) {
            Some(text) => {
                table.insert_before(arena.alloc(NodeValue::CodeBlock(Box::new(NodeCodeBlock::indented(text))).into()))
            }
            None => Lister(arena).list(table, &rows),
        }
        table.detach();
    }
}

/// A cell's words, unless it has something that a code block cannot show.
fn plain(cell: Node<'_>) -> Option<String> {
    let mut plain = String::new();
    for node in cell.descendants().skip(1) {
        match &node.data().value {
            NodeValue::Text(text) => plain.push_str(text),
            NodeValue::Code(code) => plain.push_str(&code.literal),
            NodeValue::Strong(_) | NodeValue::Emph(_) => {}
            _ => return None,
        }
    }
    Some(plain)
}

/// A font makes a wide character as wide as it likes, so the two kinds are counted and padded apart.
#[derive(Clone, Copy, Default)]
struct Width {
    narrow: usize,
    wide: usize,
}

impl Width {
    /// Nothing but the end of a line can have a character of unknown width, such as an emoji.
    fn of(text: &str, ends_line: bool) -> Option<Self> {
        let mut width = Self::default();
        for c in text.chars() {
            match c {
                ' '..='~' | '\u{a0}'..='\u{24f}' | '\u{391}'..='\u{45f}' => width.narrow += 1,
                '\u{3000}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ff01}'..='\u{ff60}' => width.wide += 1,
                _ if ends_line && !c.is_control() => width.wide += 1,
                _ => return None,
            }
        }
        Some(width)
    }

    fn in_narrow(self) -> usize {
        self.narrow + (self.wide * 5).div_ceil(3)
    }
}

fn columns(rows: &[Vec<Node<'_>>], alignments: &[TableAlignment]) -> Option<String> {
    let (mut widest, mut cells) = (vec![Width::default(); alignments.len()], Vec::new());
    for row in rows {
        for (column, (cell, most)) in row.iter().zip(&mut widest).enumerate() {
            let text = plain(cell)?;
            let width = Width::of(&text, column + 1 == alignments.len())?;
            *most = Width { narrow: most.narrow.max(width.narrow), wide: most.wide.max(width.wide) };
            cells.push((text, width));
        }
    }
    let width = widest.iter().map(|most| most.in_narrow() + GAP.len()).sum::<usize>().saturating_sub(GAP.len());
    if width > PHONE_WIDTH {
        return None;
    }
    let mut lines = Vec::new();
    for row in cells.chunks(alignments.len().max(1)) {
        let padded = row.iter().zip(&widest).zip(alignments).map(|(((text, width), most), alignment)| {
            let padding = "\u{3000}".repeat(most.wide - width.wide) + " ".repeat(most.narrow - width.narrow).as_str();
            if *alignment == TableAlignment::Right { format!("{padding}{text}") } else { format!("{text}{padding}") }
        });
        lines.push(padded.collect::<Vec<_>>().join(GAP).trim_end().to_owned());
    }
    lines.insert(lines.len().min(1), "-".repeat(width));
    Some(lines.join("\n") + "\n")
}

struct Lister<'a>(&'a Arena<'a>);

impl<'a> Lister<'a> {
    /// From three columns on, each cell has a line with its column's head. Otherwise the heads come once, above.
    fn list(&self, table: Node<'a>, rows: &[Vec<Node<'a>>]) {
        let Some((head, rows)) = rows.split_first() else { return };
        let label = |cell: &Node<'a>| plain(cell).filter(|label| label.chars().count() <= MAX_LABEL);
        let labels = head.iter().map(label).collect::<Option<Vec<_>>>().filter(|_| head.len() > 2 && !rows.is_empty());
        if labels.is_none() && head.iter().any(|cell| cell.first_child().is_some()) {
            let paragraph = self.0.alloc(NodeValue::Paragraph.into());
            self.in_one_line(self.add(paragraph, NodeValue::Strong(NodeStrong::default())), head);
            table.insert_before(paragraph);
        }
        let list = self.0.alloc(NodeValue::List(NodeList::bullet(b'-', labels.is_none())).into());
        for row in rows {
            let paragraph = self.add(self.add(list, NodeValue::Item(NodeList::default())), NodeValue::Paragraph);
            match &labels {
                Some(labels) => self.labelled(paragraph, row, labels),
                None => self.in_one_line(paragraph, row),
            }
        }
        if !rows.is_empty() {
            table.insert_before(list);
        }
    }

    fn in_one_line(&self, line: Node<'a>, row: &[Node<'a>]) {
        let filled = row.iter().rposition(|cell| cell.first_child().is_some()).map_or(0, |last| last + 1);
        for (column, cell) in row[..filled].iter().enumerate() {
            if column > 0 {
                self.add(line, NodeValue::Text(" — ".into()));
            }
            line.append(cell);
        }
    }

    fn labelled(&self, paragraph: Node<'a>, row: &[Node<'a>], labels: &[String]) {
        for (cell, label) in row.iter().zip(labels).filter(|(cell, _)| cell.first_child().is_some()) {
            let line = match paragraph.first_child() {
                None => self.add(paragraph, NodeValue::Strong(NodeStrong::default())),
                Some(_) => {
                    self.add(paragraph, NodeValue::LineBreak);
                    paragraph
                }
            };
            if !label.is_empty() {
                let is_wide = label.ends_with(|c| ('\u{3000}'..='\u{9fff}').contains(&c));
                self.add(line, NodeValue::Text(format!("{label}{}", if is_wide { "：" } else { ": " }).into()));
            }
            line.append(cell);
        }
    }

    fn add(&self, parent: Node<'a>, value: NodeValue) -> Node<'a> {
        let node = self.0.alloc(value.into());
        parent.append(node);
        node
    }
}
