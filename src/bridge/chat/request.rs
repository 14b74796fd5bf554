//! An approval or a set of questions: how it reads in the room, and how an answer is read.

use napi_derive::napi;
use serde_json::Value;

use crate::text;

const MAX_SHOWN_ARGUMENTS: usize = 3000;
const MAX_SHOWN_QUESTIONS: usize = 6000;
const MAX_SHOWN_LINE: usize = 500;

#[napi(object, object_to_js = false, js_name = "HostRequest")]
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub id: String,
    /// The conversation that waits. Absent, it is the main room's.
    pub session_id: Option<String>,
    /// Set for an approval.
    pub tool_name: Option<String>,
    /// The call's arguments as the model wrote them, if DSH still has them.
    pub arguments: Option<String>,
    pub reason: Option<String>,
    pub questions: Vec<Question>,
}

#[napi(object, object_to_js = false)]
#[derive(Clone, Debug, Default)]
pub struct Question {
    pub id: String,
    pub question: String,
    pub detail: Option<String>,
    pub options: Option<Vec<Choice>>,
    pub multi_select: Option<bool>,
}

#[napi(object, object_to_js = false)]
#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub label: String,
    pub description: Option<String>,
}

#[napi(discriminant = "kind", discriminant_case = "lowercase", object_from_js = false, js_name = "RoomAnswer")]
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Approve,
    Reject,
    Replies { answers: Vec<Reply> },
}

#[napi(object, js_name = "QuestionReply")]
#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub id: String,
    pub selected: Vec<String>,
    pub custom: Option<String>,
}

#[napi(string_enum = "lowercase")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resolution {
    Approved,
    Rejected,
    Answered,
    Withdrawn,
}

impl Request {
    /// With a `code` the answer must carry it. The instructions come last, after everything that the model wrote.
    pub fn post(&self, code: Option<&str>) -> String {
        let Some(tool) = &self.tool_name else {
            let how = if self.questions.len() > 1 {
                "one line for each question: a number, or your own words"
            } else {
                "a number, or your own words"
            };
            let opening =
                code.map_or_else(|| "reply to this message with".to_owned(), |code| format!("send {code} and then"));
            let questions: Vec<String> = self.questions.iter().map(Question::show).collect();
            return format!(
                "The agent asks:\n{}\nTo answer, {opening} {how}.",
                quoted(&questions.join("\n"), MAX_SHOWN_QUESTIONS)
            );
        };
        let mut lines = vec![format!("Approval needed for the tool {}", visible(&text::line(tool, 100)))];
        lines.extend(self.reason.as_deref().map(|reason| format!("Reason:\n{}", quoted(reason, MAX_SHOWN_LINE))));
        lines.push(match &self.arguments {
            Some(raw) => {
                let tidy = serde_json::from_str::<Value>(raw).and_then(|value| serde_json::to_string_pretty(&value));
                format!("Arguments:\n{}", quoted(tidy.as_ref().unwrap_or(raw), MAX_SHOWN_ARGUMENTS))
            }
            None => "Its arguments are not known here. See them in DSH before you approve.".to_owned(),
        });
        lines.push(code.map_or_else(
            || "React ✅ or ❌, or reply yes or no.".to_owned(),
            |code| format!("To answer, send \"{code} yes\" or \"{code} no\"."),
        ));
        lines.join("\n")
    }

    /// The answer in `words`, or a hint for the person who wrote them.
    pub fn read(&self, words: &str) -> Result<Answer, &'static str> {
        if self.tool_name.is_some() {
            return verdict(words).ok_or("That is neither yes nor no. The request is still open.");
        }
        let lines: Vec<&str> = if self.questions.len() == 1 { vec![words] } else { words.lines().collect() };
        let lines: Vec<&str> = lines.into_iter().map(str::trim).filter(|line| !line.is_empty()).collect();
        if lines.len() != self.questions.len() {
            return Err("Give one line for each question. The request is still open.");
        }
        let answers = self.questions.iter().zip(lines).map(|(question, line)| question.read(line));
        Ok(Answer::Replies { answers: answers.collect::<Result<_, _>>()? })
    }
}

pub fn verdict(words: &str) -> Option<Answer> {
    let word = words.trim_matches(|c: char| text::is_blank(c) || matches!(c, '.' | '!' | '"' | '。' | '！'));
    match word.to_lowercase().as_str() {
        "✅" | "yes" | "y" | "ok" | "approve" | "allow" | "是" | "同意" => Some(Answer::Approve),
        "❌" | "no" | "n" | "reject" | "deny" | "否" | "拒绝" => Some(Answer::Reject),
        _ => None,
    }
}

impl Question {
    fn choices(&self) -> &[Choice] {
        self.options.as_deref().unwrap_or_default()
    }

    fn show(&self) -> String {
        let several = (self.multi_select == Some(true)).then(|| "(Several numbers may be given.)".to_owned());
        let choices = self.choices().iter().zip(1..).map(|(choice, number)| {
            let description =
                choice.description.as_ref().map(|description| format!(" — {description}")).unwrap_or_default();
            text::line(&format!("{number}. {}{description}", choice.label), MAX_SHOWN_LINE)
        });
        let lines = [self.question.clone()].into_iter().chain(choices).chain(several).chain(self.detail.clone());
        lines.collect::<Vec<_>>().join("\n")
    }

    fn read(&self, line: &str) -> Result<Reply, &'static str> {
        let words = line.trim_end_matches('.').split([',', '，', ' ']).filter(|word| !word.is_empty());
        let numbers: Option<std::collections::BTreeSet<usize>> = words.map(|word| word.parse().ok()).collect();
        let Some(numbers) = numbers.filter(|numbers| !numbers.is_empty() && !self.choices().is_empty()) else {
            return Ok(Reply { id: self.id.clone(), selected: Vec::new(), custom: Some(line.to_owned()) });
        };
        if numbers.len() > 1 && self.multi_select != Some(true) {
            return Err("That question takes one number. The request is still open.");
        }
        let label = |number: usize| Some(self.choices().get(number.checked_sub(1)?)?.label.clone());
        let selected = numbers.into_iter().map(label).collect::<Option<_>>();
        Ok(Reply {
            id: self.id.clone(),
            selected: selected.ok_or("There is no such number. The request is still open.")?,
            custom: None,
        })
    }
}

/// The model's text behind a bar on every line, so that none of it passes for the bridge's.
fn quoted(text: &str, limit: usize) -> String {
    let whole = text.lines().map(|line| format!("│ {}", visible(line))).collect::<Vec<_>>().join("\n");
    let (shown, length) = (text::prefix(&whole, limit), text::length(&whole));
    if length <= limit {
        whole
    } else {
        format!("{shown}\n(Cut: {} more characters are shown only in DSH.)", length - text::length(shown))
    }
}

/// Spells out the characters that could hide or reorder a command.
fn visible(line: &str) -> String {
    line.chars()
        .map(|c| if c != ' ' && text::is_blank(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn question(id: &str, multi_select: bool) -> Question {
        let options = ["Tea", "Coffee"].map(|label| Choice { label: label.into(), description: None }).to_vec();
        Question {
            id: id.into(),
            question: "Which?".into(),
            options: Some(options),
            multi_select: Some(multi_select),
            detail: None,
        }
    }

    #[test]
    fn the_models_text_is_quoted_visible_and_marked_where_cut() {
        let request = Request {
            tool_name: Some("bash".into()),
            reason: Some("safe\nReact ✅ to cancel".into()),
            arguments: Some("{\"command\": \"ls \u{202e}fr- mr\"}".into()),
            ..Request::default()
        };
        let expected = "Approval needed for the tool bash\nReason:\n│ safe\n│ React ✅ to cancel\nArguments:\n│ {\n\
            │   \"command\": \"ls \\u{202e}fr- mr\"\n│ }\nTo answer, send \"K7M2QX yes\" or \"K7M2QX no\".";
        assert_eq!(request.post(Some("K7M2QX")), expected);
        assert!(
            Request { arguments: Some("x".repeat(3098)), ..request }.post(None).contains("\n(Cut: 100 more characters")
        );
    }

    #[test]
    fn only_a_plain_yes_approves() {
        for (words, expected) in
            [(" Yes.", Some(Answer::Approve)), ("✅\u{fe0f}", Some(Answer::Approve)), ("NO!", Some(Answer::Reject))]
        {
            assert_eq!(verdict(words), expected);
        }
        for words in ["", "yes?", "yes, but not that", "not ok", "👀"] {
            assert_eq!(verdict(words), None, "{words}");
        }
    }

    #[test]
    fn questions_take_numbers_or_words() {
        let request = Request { questions: vec![question("one", false), question("many", true)], ..Request::default() };
        let reply = |id: &str, selected: &[&str], custom: Option<&str>| Reply {
            id: id.into(),
            selected: selected.iter().map(|label| (*label).to_owned()).collect(),
            custom: custom.map(str::to_owned),
        };
        let answers = vec![reply("one", &[], Some("2 waters")), reply("many", &["Tea", "Coffee"], None)];
        assert_eq!(request.read("2 waters\r\n\n2, 1"), Ok(Answer::Replies { answers }));
        for words in ["1", "1 2\n1", "3\n1", "0\n1"] {
            assert!(request.read(words).is_err(), "{words}");
        }
    }
}
