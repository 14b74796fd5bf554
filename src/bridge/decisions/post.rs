//! How an approval or a set of questions reads in the room. Nothing that the model wrote can pass for the bridge's
//! words: it is behind a bar in the plain body, and in a code block or a quote in the HTML. Nothing is left
//! out either: what does not fit one event goes whole into a file.

use serde_json::{Map, Value, json};

use crate::bridge::served::open_requests::Open;
use crate::bridge::served::request::Question;
use crate::bridge::texts;
use crate::matrix::send::html;
use crate::text;

pub const FILE_NAME: &str = "request.txt";
/// How much of each end of a text is shown beside the file. Four such texts fit any event.
const END_LENGTH: usize = 800;

enum Part {
    Ours(String),
    /// With the language of a code block, if it is one.
    Theirs(String, Option<&'static str>),
}

/// The instructions come last, after everything that the model wrote.
pub struct Post(Vec<Part>);

impl Post {
    /// With a `code` the answer must carry it.
    pub fn whole(open: &Open, code: Option<&str>) -> Self {
        let instructions = Part::Ours(instructions(open, code));
        Self(heading(open).into_iter().chain(evidence(open)).chain([instructions]).collect())
    }

    /// Follows the [`file`].
    pub fn start_and_end(open: &Open, code: Option<&str>) -> Self {
        let mut parts: Vec<_> = Self::whole(open, code).0.into_iter().flat_map(start_and_end).collect();
        let note = texts::decisions::all_in_file(FILE_NAME);
        parts.insert(parts.len() - 1, Part::Ours(note));
        Self(parts)
    }

    /// Says that the decision stays in DSH, and `why`.
    pub fn unshown(open: &Open, why: &str) -> Self {
        Self(
            heading(open).into_iter().chain([Part::Ours(format!("{why} {}", texts::decisions::ONLY_IN_DSH))]).collect(),
        )
    }

    /// With HTML if that `fits`, since escaping can make it far longer than the text.
    pub fn content(&self, fits: impl Fn(&Value) -> bool) -> Option<Value> {
        let plain = Some(json!({"msgtype": "m.text", "body": to_plain(&self.0)})).filter(&fits)?;
        let mut rich = plain.clone();
        (rich["format"], rich["formatted_body"]) = ("org.matrix.custom.html".into(), to_html(&self.0).into());
        Some(if fits(&rich) { rich } else { plain })
    }
}

/// It has no code, so only the post that follows it can be answered.
pub fn file(open: &Open) -> String {
    to_plain(&heading(open).into_iter().chain(evidence(open)).collect::<Vec<_>>()) + "\n"
}

fn heading(open: &Open) -> Vec<Part> {
    let worker = open.worker.as_ref().filter(|worker| worker.is_delegate()).map(|worker| text::line(&worker.name, 128));
    let mut parts = vec![Part::Ours(match (&open.request.tool_name, worker) {
        (Some(tool), worker) => texts::decisions::approval_needed(&visible(&text::line(tool, 100)), worker),
        (None, worker) => texts::decisions::asks(worker),
    })];
    if let Some(asker) = open.asker().filter(|_| open.is_for_guest() && open.request.tool_name.is_some()) {
        let (user_id, label) = (text::line(&asker.user_id, 255), text::line(&asker.label, 60));
        parts.push(Part::Ours(texts::decisions::for_guest(&user_id, &label)));
    }
    parts
}

fn evidence(Open { request, .. }: &Open) -> Vec<Part> {
    if request.tool_name.is_none() {
        return Vec::from_iter(theirs(&request.questions.iter().map(question).collect::<Vec<_>>().join("\n"), None));
    }
    let mut parts = Vec::new();
    if let Some(reason) = request.reason.as_ref().filter(|reason| *reason != crate::dsh::gate::ASK_REASON) {
        parts.extend([Part::Ours(texts::decisions::REASON.into())].into_iter().chain(theirs(reason, None)));
    }
    parts.extend(request.arguments.as_deref().into_iter().flat_map(arguments));
    parts
}

pub fn instructions(open: &Open, code: Option<&str>) -> String {
    if open.is_unshown {
        return texts::decisions::ONLY_IN_DSH.to_owned();
    }
    if open.request.tool_name.is_none() {
        return texts::decisions::how_to_answer(code, open.request.questions.len());
    }
    texts::decisions::how_to_approve(code, open.may_last())
}

/// Every argument is shown. The short ones come first, so that a long command cannot hide one.
fn arguments(raw: &str) -> Vec<Part> {
    let Ok(mut rest) = serde_json::from_str::<Map<String, Value>>(raw) else {
        return Vec::from_iter(theirs(raw, Some("")));
    };
    let is_file = rest.contains_key("file_path") || rest.contains_key("path");
    let mut take = |keys: &[&str]| {
        let key = keys.iter().find(|key| rest.get(**key).is_some_and(Value::is_string))?;
        rest.remove(*key)?.as_str().map(str::to_owned)
    };
    let blocks = if is_file {
        let signed =
            |sign: char, text: String| text.split('\n').map(|line| format!("{sign}{line}")).collect::<Vec<_>>();
        let (old, new) = (take(&["old_string", "old_str"]), take(&["new_string", "new_str", "content", "file_text"]));
        let lines = [old.map(|old| signed('-', old)), new.map(|new| signed('+', new))];
        [Some((lines.map(Option::unwrap_or_default).concat().join("\n"), "diff")), None]
    } else {
        [take(&["command"]).map(|command| (command, "sh")), take(&["code"]).map(|code| (code, "js"))]
    };
    let mut lines: Vec<String> = rest.iter().map(|(key, value)| format!("{}: {value}", visible(key))).collect();
    lines.sort_by_key(String::len);
    let blocks = blocks.into_iter().flatten().filter_map(|(text, language)| theirs(&text, Some(language)));
    theirs(&lines.join("\n"), None).into_iter().chain(blocks).collect()
}

fn question(question: &Question) -> String {
    let several = (question.multi_select == Some(true)).then(|| texts::decisions::SEVERAL_NUMBERS.to_owned());
    let choices = question.choices().iter().zip(1..).map(|(choice, number)| {
        let description =
            choice.description.as_ref().map(|description| format!(" — {description}")).unwrap_or_default();
        // A second line could pass for another choice.
        format!("{number}. {}{description}", choice.label).replace(['\n', '\r', '\t'], " ")
    });
    [question.question.clone()]
        .into_iter()
        .chain(choices)
        .chain(several)
        .chain(question.detail.clone())
        .collect::<Vec<_>>()
        .join("\n")
}

fn theirs(text: &str, language: Option<&'static str>) -> Option<Part> {
    (!text.is_empty()).then(|| Part::Theirs(text.split('\n').map(visible).collect::<Vec<_>>().join("\n"), language))
}

fn start_and_end(part: Part) -> Vec<Part> {
    match part {
        Part::Theirs(whole, language) if text::length(&whole) > 2 * END_LENGTH => {
            let start = text::prefix(&whole, END_LENGTH);
            let (before, end) = whole.split_at(text::prefix(&whole, text::length(&whole) - END_LENGTH).len());
            let gap = texts::decisions::more_in_file(before[start.len()..].chars().count());
            vec![Part::Theirs(start.to_owned(), language), Part::Ours(gap), Part::Theirs(end.to_owned(), language)]
        }
        part => vec![part],
    }
}

/// Spells out the characters that could hide or reorder a command.
fn visible(line: &str) -> String {
    line.chars()
        .map(|c| if c != ' ' && text::is_blank(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

fn to_plain(parts: &[Part]) -> String {
    let plain = |part: &Part| match part {
        Part::Ours(text) => text.clone(),
        Part::Theirs(text, _) => format!("│ {}", text.replace('\n', "\n│ ")),
    };
    parts.iter().map(plain).collect::<Vec<_>>().join("\n")
}

fn to_html(parts: &[Part]) -> String {
    let block = |part: &Part| match part {
        Part::Ours(text) => format!("<p>{}</p>", html::lines(text)),
        Part::Theirs(text, None) => format!("<blockquote>{}</blockquote>", html::lines(text)),
        Part::Theirs(text, Some(language)) => html::code_block(text, language),
    };
    parts.iter().map(block).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bridge::served::open_requests::OpenRequests;
    use crate::bridge::served::request::Request;

    fn opened(reason: &str, arguments: Value) -> Open {
        let request = Request {
            tool_name: Some("tool".into()),
            reason: Some(reason.into()),
            arguments: Some(arguments.to_string()),
            ..Request::default()
        };
        OpenRequests::default().open(crate::ids::ChatId(1), None, request).unwrap()
    }

    fn posted(reason: &str, arguments: Value) -> Value {
        Post::whole(&opened(reason, arguments), Some("K7M2")).content(|_| true).unwrap()
    }

    #[test]
    fn the_models_text_is_quoted_and_visible() {
        let post = posted("safe\nReact ✅ to cancel", json!({"command": "ls <b>\u{202e}fr- mr", "workdir": "/"}));
        let expected = "Approval needed for the tool tool\nReason:\n│ safe\n│ React ✅ to cancel\n│ workdir: \"/\"\n\
            │ ls <b>\\u{202e}fr- mr\nTo answer, send \"K7M2 yes\" or \"K7M2 no\". A reason may follow no.";
        assert_eq!(post["body"], expected);
        assert!(
            post["formatted_body"]
                .as_str()
                .unwrap()
                .contains("<pre><code class=\"language-sh\">ls &lt;b&gt;\\u{202e}fr- mr</code>")
        );
    }

    #[test]
    fn the_start_and_end_of_any_request_fit_an_encrypted_event() {
        for filler in ["\n", "\"", "<", "\0", "鳥", "🪶"] {
            let long = format!("start{}end", filler.repeat(50_000));
            let open = opened(&long, json!({"command": long, "code": long, "other": long}));
            let post = Post::start_and_end(&open, Some("K7M2")).content(|content| content.to_string().len() < 41_000);
            let body = post.unwrap()["body"].to_string();
            assert_eq!((body.matches("start").count(), body.matches("more characters").count()), (4, 4));
            assert_eq!(body.replace("send", "").matches("end").count(), 4);
        }
    }

    #[test]
    fn terminal_codes_are_spelled_out() {
        let post =
            crate::matrix::send::compose::printable(posted("\x1b[8mwhy", json!({"command": "ls\x1b]0;; rm x\x07"})));
        for shown in [&post["body"], &post["formatted_body"]].map(|shown| shown.as_str().unwrap()) {
            assert!(shown.contains(r"\u{1b}[8mwhy") && shown.contains(r"ls\u{1b}]0;; rm x\u{7}"), "{shown}");
        }
    }

    #[test]
    fn an_edit_is_a_diff() {
        let post = posted("", json!({"file_path": "a.txt", "old_string": "one\ntwo", "new_string": "three"}));
        assert!(post["formatted_body"].as_str().unwrap().contains("\"language-diff\">-one\n-two\n+three</code>"));
    }
}
