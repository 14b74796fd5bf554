//! Markdown takes the backslashes of a path, the stars of a product and the tilde of a range for markup, and drops
//! them. So the parser gets stand-ins for them, which are changed back in its result. That needs no knowledge of where
//! code is.

/// Unicode keeps these code points for a program's own use.
const STAND_INS: [(char, char); 6] =
    [('\\', '\u{fdd0}'), ('*', '\u{fdd1}'), ('_', '\u{fdd2}'), ('~', '\u{fdd3}'), ('$', '\u{fdd4}'), ('<', '\u{fdd5}')];
/// How many bytes longer a stand-in is.
const GROWTH: usize = 2;

pub struct Masked {
    pub text: String,
    /// Where each stand-in is in `text`.
    places: Vec<usize>,
}

impl Masked {
    pub fn new(source: &str) -> Self {
        let mut masked = Self { text: String::with_capacity(source.len()), places: Vec::new() };
        for line in source.split_inclusive('\n') {
            let (mut at, content) = (0, line.len() - line.trim_start_matches(is_line_marker).len());
            // Chinese has no spaces, so its punctuation ends a word too.
            for word in line.split_inclusive(|c: char| !c.is_ascii_graphic() && !c.is_alphanumeric()) {
                let is_path_or_tex = word.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric));
                let end = at + word.len();
                while let Some(c) = line[at..end].chars().next() {
                    let rest = line[at..end].trim_start_matches(c);
                    let run = Run { c, before: &line[..at], length: end - rest.len() - at, line };
                    let literal = run.literal_length(is_path_or_tex, at <= content);
                    (0..literal).for_each(|_| masked.push_stand_in(c));
                    // A backslash that is left escapes the next character, which must be left too.
                    let next = at + run.length + usize::from(c == '\\' && literal < run.length);
                    masked.text.push_str(&line[at + literal..next]);
                    at = next;
                }
            }
        }
        masked
    }

    fn push_stand_in(&mut self, c: char) {
        self.places.push(self.text.len());
        self.text.extend(STAND_INS.iter().find(|(plain, _)| *plain == c).map(|(_, stand_in)| stand_in));
    }

    /// The place in the source of a character's boundary in `text`.
    pub fn in_source(&self, at: usize) -> usize {
        at - GROWTH * self.places.partition_point(|place| *place < at)
    }
}

pub fn unmask(text: &mut String) {
    let plain = |c: char| STAND_INS.iter().find(|(_, stand_in)| *stand_in == c).map(|(plain, _)| *plain);
    if !text.is_ascii() {
        *text = text.chars().map(|c| plain(c).unwrap_or(c)).collect();
    }
}

/// What a quote or a list item opens with.
fn is_line_marker(c: char) -> bool {
    c.is_ascii_digit() || " \t>-+*.)".contains(c)
}

/// One character, once or repeated.
struct Run<'a> {
    c: char,
    line: &'a str,
    before: &'a str,
    length: usize,
}

impl Run<'_> {
    /// How many of its first characters are meant as text.
    fn literal_length(&self, in_path_or_tex: bool, opens_line: bool) -> usize {
        let Self { c, line, before, length } = *self;
        let after = &line[before.len() + length..];
        let (last, next) = (before.chars().next_back().unwrap_or(' '), after.chars().next().unwrap_or(' '));
        let is_literal = match c {
            // These may delimit a formula or keep a table's cell whole, which only the parser knows.
            '\\' if "()[]|".contains(next) => return length - length % 2,
            '\\' => {
                let is_escape = "*_`~$<>#".contains(next) || (opens_line && "-+.".contains(next));
                let is_glob = after.strip_prefix("*.").is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
                length > 1 || !is_escape || in_path_or_tex || is_glob || ends_in_drive(before)
            }
            '*' => {
                let is_product = last.is_ascii_alphanumeric() && next.is_ascii_alphanumeric() && length == 1
                    || (last.is_ascii_digit() || last == ')') && next == '(' && length == 1
                    || last.is_ascii_alphanumeric() && next.is_ascii_digit();
                let is_glob = last == '/' && next == '/' || "/\\".contains(last) && next == '.' && length == 1;
                is_product || is_glob || length == 1 && ("^{".contains(last) || in_path_or_tex && "{\\".contains(next))
            }
            '_' => last == '}' || "{\\".contains(next) || length == 2 && opens_python_name(after),
            '~' => length == 1,
            // A formula must not end inside a code span.
            '$' => {
                let may_close = !last.is_whitespace() && before.rmatches(['$', '`']).next() == Some("$");
                !may_close && after.matches(['$', '`']).next() == Some("`")
            }
            // Up to the next empty line, a block of HTML would have no Markdown in it.
            '<' => opens_line && !after.split([' ', '>']).next().is_some_and(|link| link.contains([':', '@'])),
            _ => false,
        };
        if is_literal { length } else { 0 }
    }
}

fn ends_in_drive(before: &str) -> bool {
    let rest = before.strip_suffix(':').and_then(|rest| rest.strip_suffix(|c: char| c.is_ascii_uppercase()));
    rest.is_some_and(|rest| !rest.ends_with(|c: char| c.is_ascii_alphabetic()))
}

fn opens_python_name(after: &str) -> bool {
    let rest = after.trim_start_matches(|c: char| c.is_ascii_lowercase());
    rest.len() < after.len() && rest.starts_with("__")
}
