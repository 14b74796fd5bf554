//! How an approval or a set of questions reads in the room. Nothing that the model wrote can pass for the bridge's
//! words: it ends the first line or is behind a bar, and is code or a quote in the HTML. Nothing is left
//! out either: what does not fit one event goes whole into a file.

use serde_json::{Map, Value, json};

use crate::bridge::served::open_requests::Open;
use crate::bridge::served::request::{Question, subject_key};
use crate::bridge::texts::catalogue::{Language, words};
use crate::matrix::send::html;
use crate::text::{self, visible};

pub const FILE_NAME: &str = "request.txt";
/// How much of each end of a text is shown beside the file. Four such texts fit any event.
const END_LENGTH: usize = 800;
/// A block with this language is rendered as Markdown, and not shown as code.
const MARKDOWN: &str = "markdown";

enum Part {
    Ours(String),
    /// The first line: our words, and then one line of theirs, which is code or not.
    Lead(String, String, bool),
    /// With the language of a code block, if it is one.
    Theirs(String, Option<&'static str>),
}

/// The instructions come last, after everything that the model wrote.
pub struct Post(Vec<Part>);

impl Post {
    /// With a `code` the answer must carry it.
    pub fn whole(language: Language, open: &Open, code: Option<&str>) -> Self {
        let instructions = Part::Ours(instructions(language, open, code));
        Self(heading(language, open).into_iter().chain(evidence(language, open)).chain([instructions]).collect())
    }

    /// Follows the [`file`].
    pub fn start_and_end(language: Language, open: &Open, code: Option<&str>) -> Self {
        let mut parts: Vec<_> =
            Self::whole(language, open, code).0.into_iter().flat_map(|part| start_and_end(language, part)).collect();
        let note = words!(language, "all-in-file", name = FILE_NAME);
        parts.insert(parts.len() - 1, Part::Ours(note));
        Self(parts)
    }

    /// Says that the decision stays in DSH, and `why`.
    pub fn unshown(language: Language, open: &Open, why: String) -> Self {
        Self(
            heading(language, open)
                .into_iter()
                .chain([Part::Ours(language.sentences([Some(why), Some(words!(language, "only-in-dsh"))]))])
                .collect(),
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

pub fn first_line(language: Language, open: &Open) -> String {
    to_plain(&heading(language, open)[..1])
}

/// It has no code, so only the post that follows it can be answered.
pub fn file(language: Language, open: &Open) -> String {
    to_plain(&heading(language, open).into_iter().chain(evidence(language, open)).collect::<Vec<_>>()) + "\n"
}

/// What is to be decided comes first, since a phone's preview shows one line.
fn heading(language: Language, open: &Open) -> Vec<Part> {
    let request = &open.request;
    let tool = request.tool_name.as_ref().map(|tool| visible(&text::line(tool, 100)));
    let subject = request.subject().filter(|_| open.preset.is_none()).map(|subject| visible(&subject));
    let lead = match (&tool, &open.preset) {
        (_, Some(preset)) => words!(language, "approve-preset", preset = preset),
        (Some(tool), _) if subject.is_none() => words!(language, "approve-tool", tool = tool),
        (Some(tool), _) => words!(language, "approve-call", tool = tool),
        _ if request.plan().is_some() => words!(language, "review-plan"),
        _ => words!(language, "agent-asks"),
    };
    let mut parts = vec![match subject {
        Some(subject) => Part::Lead(lead, subject, tool.is_some()),
        None => Part::Ours(lead),
    }];
    let worker = open.worker.as_ref().filter(|worker| worker.is_delegate()).map(|worker| text::line(&worker.name, 128));
    parts.extend(worker.map(|worker| Part::Ours(words!(language, "for-worker", worker = worker))));
    parts.extend(open.by_script.then(|| Part::Ours(words!(language, "for-script"))));
    if let Some(asker) = open.asker().filter(|_| open.is_for_guest() && tool.is_some()) {
        let (user_id, label) = (text::line(&asker.user_id, 255), text::line(&asker.label, 60));
        parts.push(Part::Ours(words!(language, "for-guest", user = user_id, label = label)));
    }
    parts
}

/// All that the first line has not shown.
fn evidence(language: Language, Open { request, preset, .. }: &Open) -> Vec<Part> {
    let subject = request.subject();
    if preset.is_some() {
        return vec![Part::Ours(words!(language, "preset-warning"))];
    }
    if let Some(plan) = request.plan() {
        return Vec::from_iter(theirs(plan.question.detail.as_deref().unwrap_or_default(), Some(MARKDOWN)));
    }
    if request.tool_name.is_none() {
        let is_shown = |it: &Question| request.questions.len() == 1 && Some(&it.question) == subject.as_ref();
        let all = request.questions.iter().map(|it| question(language, it, is_shown(it)));
        return Vec::from_iter(theirs(&all.collect::<Vec<_>>().join("\n"), None));
    }
    let reason = request.reason.as_deref().filter(|reason| *reason != crate::dsh::gate::ASK_REASON);
    let mut parts = request.arguments.as_deref().map_or_else(Vec::new, |raw| arguments(raw, subject, reason));
    if let Some(reason) = reason {
        parts.extend([Part::Ours(words!(language, "reason"))].into_iter().chain(theirs(reason, None)));
    }
    parts
}

pub fn instructions(language: Language, open: &Open, code: Option<&str>) -> String {
    if open.is_unshown {
        return words!(language, "only-in-dsh");
    }
    if !open.request.takes_verdict() {
        let answer =
            words!(language, if open.request.questions.len() > 1 { "line-for-each" } else { "number-or-words" });
        return match code {
            Some(code) => words!(language, "answer-by-code", code = code, answer = answer),
            None => words!(language, "answer-by-reply", answer = answer),
        };
    }
    let how = match code {
        Some(code) => words!(language, "approve-by-code", code = code),
        None => words!(language, "approve-by-reply"),
    };
    let may_last = open.may_last() && open.request.tool_name.is_some();
    language.sentences([Some(how), may_last.then(|| words!(language, "approve-always"))])
}

/// Every argument is shown once. The short ones come last, next to the answer, where a long command cannot hide one.
fn arguments(raw: &str, subject: Option<String>, reason: Option<&str>) -> Vec<Part> {
    let Ok(mut rest) = serde_json::from_str::<Map<String, Value>>(raw) else {
        return Vec::from_iter(theirs(raw, Some("")));
    };
    let is_file = rest.contains_key("file_path") || rest.contains_key("path");
    if let Some(key) = subject_key(&rest).filter(|key| rest[*key].as_str() == subject.as_deref()) {
        rest.remove(key);
    }
    // DSH repeats this argument in the request's reason.
    let is_in_reason = |value: &Value| value.as_str().zip(reason).is_some_and(|(it, reason)| reason.contains(it));
    rest.retain(|key, value| key != "justification" || !is_in_reason(value));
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
    lines.sort_by_key(|line| std::cmp::Reverse(line.len()));
    let blocks = blocks.into_iter().flatten().filter_map(|(text, language)| theirs(&text, Some(language)));
    blocks.chain(theirs(&lines.join("\n"), None)).collect()
}

fn question(language: Language, question: &Question, is_shown: bool) -> String {
    let several = (question.multi_select == Some(true)).then(|| words!(language, "several-numbers"));
    let choices = question.choices().iter().zip(1..).map(|(choice, number)| {
        let description =
            choice.description.as_ref().map(|description| format!(" — {description}")).unwrap_or_default();
        // A second line could pass for another choice.
        format!("{number}. {}{description}", choice.label).replace(['\n', '\r', '\t'], " ")
    });
    let opening = [(!is_shown).then(|| question.question.clone()), question.detail.clone()];
    opening.into_iter().flatten().chain(choices).chain(several).collect::<Vec<_>>().join("\n")
}

fn theirs(text: &str, language: Option<&'static str>) -> Option<Part> {
    (!text.is_empty()).then(|| Part::Theirs(text.split('\n').map(visible).collect::<Vec<_>>().join("\n"), language))
}

fn start_and_end(language: Language, part: Part) -> Vec<Part> {
    match part {
        Part::Theirs(whole, syntax) if text::length(&whole) > 2 * END_LENGTH => {
            let start = text::prefix(&whole, END_LENGTH);
            let (before, end) = whole.split_at(text::prefix(&whole, text::length(&whole) - END_LENGTH).len());
            let gap = words!(language, "more-in-file", count = before[start.len()..].chars().count());
            vec![Part::Theirs(start.to_owned(), syntax), Part::Ours(gap), Part::Theirs(end.to_owned(), syntax)]
        }
        part => vec![part],
    }
}

fn to_plain(parts: &[Part]) -> String {
    let plain = |part: &Part| match part {
        Part::Ours(text) => text.clone(),
        Part::Lead(ours, theirs, _) => format!("{ours} {theirs}"),
        Part::Theirs(text, _) => format!("│ {}", text.replace('\n', "\n│ ")),
    };
    parts.iter().map(plain).collect::<Vec<_>>().join("\n")
}

fn to_html(parts: &[Part]) -> String {
    let block = |part: &Part| match part {
        Part::Ours(text) => format!("<p>{}</p>", html::lines(text)),
        Part::Lead(ours, theirs, is_code) => {
            let (tag, theirs) = (if *is_code { "code" } else { "strong" }, html::lines(theirs));
            format!("<p>{} <{tag}>{}</{tag}></p>", html::lines(ours), theirs.replace("  ", "\u{a0} "))
        }
        Part::Theirs(text, None) => format!("<blockquote>{}</blockquote>", html::lines(text)),
        Part::Theirs(text, Some(MARKDOWN)) => format!("<blockquote>{}</blockquote>", html::from_markdown(text)),
        Part::Theirs(text, Some(language)) => html::code_in_sight(text, language),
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
        Post::whole(Language::English, &opened(reason, arguments), Some("K7M2")).content(|_| true).unwrap()
    }

    #[test]
    fn the_models_text_is_quoted_and_visible() {
        let post = posted("safe\nReact ✅ to cancel", json!({"command": "ls <b>\u{202e}fr- mr", "workdir": "/"}));
        let expected = "Approve tool: ls <b>fr- mr\n│ ls <b>\\u{202e}fr- mr\n│ workdir: \"/\"\nReason:\n│ safe\n\
            │ React ✅ to cancel\nTo answer, send \"K7M2 yes\" or \"K7M2 no\". A reason may follow no.";
        assert_eq!(post["body"], expected);
        let code = "<pre><code class=\"language-sh\">ls &lt;b&gt;\\u{202e}fr- mr</code>";
        assert!(post["formatted_body"].as_str().unwrap().contains(code));
    }

    #[test]
    fn a_short_command_comes_first_and_nothing_comes_twice() {
        let post = posted("escalate: to publish", json!({"command": "git push", "justification": "to publish"}));
        assert!(
            post["body"].as_str().unwrap().starts_with("Approve tool: git push\nReason:\n│ escalate: to publish\nTo")
        );
        assert!(post["formatted_body"].as_str().unwrap().starts_with("<p>Approve tool: <code>git push</code></p>"));
    }

    #[test]
    fn the_start_and_end_of_any_request_fit_an_encrypted_event() {
        for filler in ["\n", "\"", "<", "\0", "鳥", "🪶"] {
            let long = format!("start{}end", filler.repeat(50_000));
            let open = opened(&long, json!({"command": long, "code": long, "other": long}));
            let post = Post::start_and_end(Language::English, &open, Some("K7M2"))
                .content(|content| content.to_string().len() < 41_000);
            let body = post.unwrap()["body"].to_string();
            assert_eq!((body.matches("start").count(), body.matches("more characters").count()), (5, 4));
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
    fn a_line_that_a_phone_would_cut_off_is_wrapped() {
        let post = posted("", json!({"command": "git push origin main &&  echo <ok>\nls"}));
        let wrapped =
            "<blockquote><code>git push origin main &amp;&amp;\u{a0} echo &lt;ok&gt;</code><br><code>ls</code>";
        assert!(post["formatted_body"].as_str().unwrap().contains(wrapped), "{post}");
    }

    #[test]
    fn an_edit_is_a_diff() {
        let post = posted("", json!({"file_path": "a.txt", "old_string": "one\ntwo", "new_string": "three"}));
        assert!(post["formatted_body"].as_str().unwrap().contains("\"language-diff\">-one\n-two\n+three</code>"));
    }
}
