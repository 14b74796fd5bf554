//! How an approval or a set of questions reads in the room. Nothing that the model wrote can pass for the bridge's
//! words: it is behind a bar in the plain body, and in a code block or a quote in the HTML.

use pulldown_cmark::{CodeBlockKind, Event, Tag, html};
use serde_json::{Map, Value, json};

use super::open_requests::Open;
use super::request::Question;
use crate::text;

const MAX_CODE: usize = 3000;
const MAX_OTHER_ARGUMENTS: usize = 1500;
const MAX_QUESTIONS: usize = 6000;
const MAX_LINE: usize = 500;
/// Escaping can make the HTML far longer than the text, and the post must fit one event.
const MAX_CONTENT_BYTES: usize = 45_000;

enum Part {
    Ours(String),
    /// With the language of a code block, if it is one.
    Theirs(String, Option<&'static str>),
}

/// With a `code` the answer must carry it. The instructions come last, after everything that the model wrote.
pub fn content(open: &Open, code: Option<&str>) -> Value {
    let worker = open.worker.as_ref().filter(|worker| worker.is_delegate()).map(|worker| text::line(&worker.name, 128));
    let mut parts = vec![Part::Ours(match (&open.request.tool_name, worker) {
        (Some(tool), worker) => format!(
            "Approval needed for the tool {}{}",
            visible(&text::line(tool, 100)),
            worker.map(|name| format!(", by the worker {name}")).unwrap_or_default()
        ),
        (None, worker) => format!("The {} asks:", worker.map_or("agent".to_owned(), |name| format!("worker {name}"))),
    })];
    if let Some(asker) = open.asker().filter(|_| open.is_for_guest() && open.request.tool_name.is_some()) {
        let (user_id, label) = (text::line(&asker.user_id, 255), text::line(&asker.label, 60));
        parts.push(Part::Ours(format!("Asked for by the guest {user_id} ({label}). It expires in ten minutes.")));
    }
    if open.request.tool_name.is_none() {
        let questions: Vec<String> = open.request.questions.iter().map(question).collect();
        parts.extend(theirs(&questions.join("\n"), MAX_QUESTIONS, None));
    } else {
        for reason in open.request.reason.iter().filter(|reason| *reason != crate::dsh::gate::ASK_REASON) {
            parts.extend([Part::Ours("Reason:".into())].into_iter().chain(theirs(reason, MAX_LINE, None)));
        }
        parts.extend(arguments(open.request.arguments.as_deref()));
    }
    parts.push(Part::Ours(instructions(open, code)));
    let plain = json!({"msgtype": "m.text", "body": parts.iter().map(plain).collect::<Vec<_>>().join("\n")});
    let mut rich = plain.clone();
    (rich["format"], rich["formatted_body"]) = ("org.matrix.custom.html".into(), to_html(&parts).into());
    if rich.to_string().len() <= MAX_CONTENT_BYTES { rich } else { plain }
}

pub fn instructions(open: &Open, code: Option<&str>) -> String {
    if open.request.tool_name.is_none() {
        let each = if open.request.questions.len() > 1 { "one line for each question: " } else { "" };
        let opening =
            code.map_or_else(|| "reply to this message with".to_owned(), |code| format!("send {code} and then"));
        return format!("To answer, {opening} {each}a number, or your own words.");
    }
    let how = code.map_or_else(
        || "React ✅ or ❌, or reply yes or no.".to_owned(),
        |code| format!(r#"To answer, send "{code} yes" or "{code} no"."#),
    );
    let lasting =
        if open.may_last() { r#" "always" in place of yes allows this tool for the rest of the turn."# } else { "" };
    format!("{how} A reason may follow no.{lasting}")
}

/// Every argument is shown. The short ones come first, so that a long command cannot hide one.
fn arguments(raw: Option<&str>) -> Vec<Part> {
    let Some(raw) = raw else {
        return vec![Part::Ours("Its arguments are not known here. See them in DSH before you approve.".into())];
    };
    let Ok(mut rest) = serde_json::from_str::<Map<String, Value>>(raw) else { return theirs(raw, MAX_CODE, Some("")) };
    let is_file = rest.contains_key("file_path") || rest.contains_key("path");
    let mut take = |keys: &[&str]| {
        let key = keys.iter().find(|key| rest.get(**key).is_some_and(Value::is_string))?;
        rest.remove(*key)?.as_str().map(str::to_owned)
    };
    let blocks = if is_file {
        let signed = |sign: char, text: String| {
            (text.split('\n').map(|line| format!("{sign}{line}")).collect::<Vec<_>>().join("\n"), "diff")
        };
        let (old, new) = (take(&["old_string", "old_str"]), take(&["new_string", "new_str", "content", "file_text"]));
        [old.map(|old| signed('-', old)), new.map(|new| signed('+', new))]
    } else {
        [take(&["command"]).map(|command| (command, "sh")), take(&["code"]).map(|code| (code, "js"))]
    };
    let mut lines: Vec<String> = rest.iter().map(|(key, value)| format!("{}: {value}", text::line(key, 60))).collect();
    lines.sort_by_key(String::len);
    let mut parts =
        theirs(&lines.join("\n"), if blocks == [None, None] { MAX_CODE } else { MAX_OTHER_ARGUMENTS }, None);
    let limit = MAX_CODE / blocks.iter().flatten().count().max(1);
    for (text, language) in blocks.into_iter().flatten() {
        let mut block = theirs(&text, limit, Some(language)).into_iter().peekable();
        if let (Some(Part::Theirs(removed, Some("diff"))), Some(Part::Theirs(added, _))) =
            (parts.last_mut(), block.peek())
        {
            removed.extend(["\n", added]);
            block.next();
        }
        parts.extend(block);
    }
    parts
}

fn question(question: &Question) -> String {
    let several = (question.multi_select == Some(true)).then(|| "(Several numbers may be given.)".to_owned());
    let choices = question.choices().iter().zip(1..).map(|(choice, number)| {
        let description =
            choice.description.as_ref().map(|description| format!(" — {description}")).unwrap_or_default();
        text::line(&format!("{number}. {}{description}", choice.label), MAX_LINE)
    });
    [question.question.clone()]
        .into_iter()
        .chain(choices)
        .chain(several)
        .chain(question.detail.clone())
        .collect::<Vec<_>>()
        .join("\n")
}

fn theirs(text: &str, limit: usize, language: Option<&'static str>) -> Vec<Part> {
    let whole = text.split('\n').map(visible).collect::<Vec<_>>().join("\n");
    let shown = text::prefix(&whole, limit);
    let cut = text::length(&whole) - text::length(shown);
    let note = (cut > 0).then(|| Part::Ours(format!("(Cut: {cut} more characters are shown only in DSH.)")));
    (!shown.is_empty()).then(|| Part::Theirs(shown.to_owned(), language)).into_iter().chain(note).collect()
}

/// Spells out the characters that could hide or reorder a command.
fn visible(line: &str) -> String {
    line.chars()
        .map(|c| if c != ' ' && text::is_blank(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

fn plain(part: &Part) -> String {
    match part {
        Part::Ours(text) => text.clone(),
        Part::Theirs(text, _) => format!("│ {}", text.replace('\n', "\n│ ")),
    }
}

fn to_html(parts: &[Part]) -> String {
    let events = parts.iter().flat_map(|part| {
        let (tag, text) = match part {
            Part::Ours(text) => (Tag::Paragraph, text),
            Part::Theirs(text, None) => (Tag::BlockQuote(None), text),
            Part::Theirs(text, Some(language)) => (Tag::CodeBlock(CodeBlockKind::Fenced((*language).into())), text),
        };
        let line_end = if matches!(tag, Tag::CodeBlock(_)) { Event::Text("\n".into()) } else { Event::HardBreak };
        let lines = text.split('\n').flat_map(move |line| [line_end.clone(), Event::Text(line.into())]).skip(1);
        let end = Event::End(tag.to_end());
        [Event::Start(tag)].into_iter().chain(lines).chain([end])
    });
    let mut rendered = String::new();
    html::push_html(&mut rendered, events);
    rendered
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bridge::chat::open_requests::OpenRequests;
    use crate::bridge::chat::request::Request;

    fn posted(reason: &str, arguments: Value) -> Value {
        let request = Request {
            tool_name: Some("tool".into()),
            reason: Some(reason.into()),
            arguments: Some(arguments.to_string()),
            ..Request::default()
        };
        content(&OpenRequests::default().open(crate::ids::ChatId(1), None, request).unwrap(), Some("K7M2"))
    }

    #[test]
    fn the_models_text_is_quoted_visible_and_marked_where_cut() {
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
        let long = posted("", json!({"command": "x".repeat(3100), "sandbox_permissions": "all"}))["body"].to_string();
        assert!(long.contains("sandbox_permissions") && long.contains("(Cut: 100 more characters"));
    }

    #[test]
    fn an_edit_is_a_diff() {
        let post = posted("", json!({"file_path": "a.txt", "old_string": "one\ntwo", "new_string": "three"}));
        assert!(post["formatted_body"].as_str().unwrap().contains("\"language-diff\">-one\n-two\n+three</code>"));
    }
}
