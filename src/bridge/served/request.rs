//! An approval or a set of questions, and how an answer to it is read.

use std::collections::BTreeSet;

use napi_derive::napi;
use serde_json::{Map, Value};

use super::spelling;
use super::verdict::{self, Verdict};
use crate::text;

const MAX_SUBJECT: usize = 160;

#[napi(object, object_to_js = false, js_name = "HostRequest")]
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub id: String,
    /// The conversation that waits.
    pub session_id: String,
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
    pub intent: Option<Intent>,
}

/// Marks a special question. For a plan, `approve` is the label of the choice that approves it.
#[napi(object, object_to_js = false)]
#[derive(Clone, Debug, Default)]
pub struct Intent {
    pub kind: String,
    pub approve: Option<String>,
}

/// A question that asks for the review of its `detail`.
pub struct Plan<'a> {
    pub question: &'a Question,
    approving: &'a str,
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

/// An answer as a person has given it.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub answer: Answer,
    /// What came after a "no".
    pub reason: Option<String>,
    /// The tool is allowed for the rest of the turn.
    pub lasting: bool,
}

impl From<Answer> for Reading {
    fn from(answer: Answer) -> Self {
        Self { answer, reason: None, lasting: false }
    }
}

/// The argument that says most about a call.
pub fn subject_key(arguments: &Map<String, Value>) -> Option<&'static str> {
    let keys = ["command", "file_path", "path", "url", "to", "code"];
    // The editor's `command` only says which kind of edit it is.
    let is_editor = arguments.contains_key("path");
    keys.into_iter().skip(usize::from(is_editor)).find(|key| arguments.get(*key).is_some_and(Value::is_string))
}

impl Request {
    /// One line for what is to be decided: the command, the file, the plan's heading or the first question.
    pub fn subject(&self) -> Option<String> {
        let whole = match (&self.arguments, self.plan()) {
            (Some(raw), _) if self.tool_name.is_some() => {
                let arguments: Map<String, Value> = serde_json::from_str(raw).ok()?;
                arguments[subject_key(&arguments)?].as_str()?.to_owned()
            }
            (_, Some(plan)) => plan.question.detail.as_ref()?.trim().lines().next()?.trim_matches(['#', ' ']).into(),
            _ => self.questions.first()?.question.clone(),
        };
        Some(text::line(&whole, MAX_SUBJECT)).filter(|line| !line.trim().is_empty())
    }

    /// The same in fewer words, with the tool's name in place of none.
    pub fn short_subject(&self, limit: usize) -> String {
        text::line(&self.subject().or(self.tool_name.clone()).unwrap_or_default(), limit)
    }

    pub fn plan(&self) -> Option<Plan<'_>> {
        let [question] = &self.questions[..] else { return None };
        let intent = question.intent.as_ref().filter(|intent| intent.kind == "plan-review")?;
        Some(Plan { question, approving: intent.approve.as_deref()? })
    }

    /// Whether it is answered with a yes or a no.
    pub fn takes_verdict(&self) -> bool {
        self.tool_name.is_some() || self.plan().is_some()
    }

    /// Whether `words` could be nothing but an answer to it.
    pub fn is_plainly_answered_by(&self, words: &str) -> bool {
        self.read(words).is_ok_and(|reading| match reading.answer {
            Answer::Replies { answers } => answers.iter().all(|reply| reply.custom.is_none()),
            _ => reading.reason.is_none(),
        })
    }

    /// The same `words` for each question.
    pub fn unanswered(&self, words: &str) -> Answer {
        let reply = |question: &Question| Reply {
            id: question.id.clone(),
            selected: Vec::new(),
            custom: Some(words.to_owned()),
        };
        Answer::Replies { answers: self.questions.iter().map(reply).collect() }
    }

    /// The answer in `words`, or the ID of a hint for the person who wrote them.
    pub fn read(&self, words: &str) -> Result<Reading, &'static str> {
        if self.tool_name.is_some() {
            return verdict(words).ok_or("not-yes-or-no");
        }
        if let Some(plan) = self.plan() {
            return Ok(Answer::Replies { answers: vec![plan.read(words)?] }.into());
        }
        let lines: Vec<&str> = if self.questions.len() == 1 { vec![words] } else { words.lines().collect() };
        let lines: Vec<&str> = lines.into_iter().map(str::trim).filter(|line| !line.is_empty()).collect();
        if lines.len() != self.questions.len() {
            return Err("one-line-each");
        }
        let answers = self.questions.iter().zip(lines).map(|(question, line)| question.read(line));
        Ok(Answer::Replies { answers: answers.collect::<Result<_, _>>()? }.into())
    }
}

/// The answer to an approval, if `words` are a plain yes or a no.
pub fn verdict(words: &str) -> Option<Reading> {
    Some(match verdict::read(words)? {
        Verdict::Yes { lasting } => Reading { lasting, ..Answer::Approve.into() },
        Verdict::No { reason } => Reading { reason: reason.map(str::to_owned), ..Answer::Reject.into() },
    })
}

impl Plan<'_> {
    pub fn is_approved_by(&self, answer: &Answer) -> bool {
        matches!(answer, Answer::Replies { answers } if answers.iter().any(|reply| reply.selected == [self.approving]))
    }

    /// DSH takes any words of the person's own as a rejection, "yes" included. So only a reason is passed on as words.
    fn read(&self, words: &str) -> Result<Reply, &'static str> {
        let labels = || self.question.choices().iter().map(|choice| choice.label.as_str());
        let reply = |label: Option<&str>, custom: Option<&str>| Reply {
            id: self.question.id.clone(),
            selected: Vec::from_iter(label.map(Into::into)),
            custom: custom.map(Into::into),
        };
        if let Some(label) = labels().find(|label| spelling::normal(label) == spelling::normal(words)) {
            return Ok(reply(Some(label), None));
        }
        match verdict::read(words) {
            Some(Verdict::Yes { lasting: false }) => Ok(reply(Some(self.approving), None)),
            Some(Verdict::No { reason: None }) => Ok(reply(labels().find(|label| *label != self.approving), None)),
            Some(Verdict::No { reason }) => Ok(reply(None, reason)),
            _ => Some(self.question.read(words)?).filter(|reply| reply.custom.is_none()).ok_or("not-yes-or-no"),
        }
    }
}

impl Question {
    pub fn choices(&self) -> &[Choice] {
        self.options.as_deref().unwrap_or_default()
    }

    fn read(&self, line: &str) -> Result<Reply, &'static str> {
        let Some(numbers) = spelling::numbers(line).filter(|_| !self.choices().is_empty()).map(BTreeSet::from_iter)
        else {
            return Ok(Reply { id: self.id.clone(), selected: Vec::new(), custom: Some(line.to_owned()) });
        };
        if numbers.len() > 1 && self.multi_select != Some(true) {
            return Err("one-number");
        }
        let label = |number: usize| Some(self.choices().get(number.checked_sub(1)?)?.label.clone());
        let selected = numbers.into_iter().map(label).collect::<Option<_>>();
        Ok(Reply { id: self.id.clone(), selected: selected.ok_or("no-such-number")?, custom: None })
    }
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
            ..Question::default()
        }
    }

    #[test]
    fn a_plan_takes_a_yes_or_a_no_and_nothing_that_could_be_either() {
        let intent = Some(Intent { kind: "plan-review".into(), approve: Some("Tea".into()) });
        let request = Request { questions: vec![Question { intent, ..question("plan", false) }], ..Request::default() };
        let read = |words| match request.read(words).ok()?.answer {
            Answer::Replies { mut answers } => answers.pop().map(|reply| (reply.selected.concat(), reply.custom)),
            _ => None,
        };
        for (all, expected) in [
            (&["yes", "Approve", "好的。", "👍🏽", "tea", "1"][..], Some(("Tea".into(), None))),
            (&["no", "不行", "Coffee.", "2"], Some(("Coffee".into(), None))),
            (&["no, use Postgres"], Some((String::new(), Some("use Postgres".into())))),
            (&["looks good", "yes, but not on main", "always", "3"], None),
        ] {
            all.iter().for_each(|words| assert_eq!(read(words), expected, "{words}"));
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
        assert_eq!(request.read("2 waters\r\n\n2, 1"), Ok(Answer::Replies { answers }.into()));
        let answers = vec![reply("one", &["Tea"], None), reply("many", &["Tea", "Coffee"], None)];
        assert_eq!(request.read("1。\n１、2"), Ok(Answer::Replies { answers }.into()));
        for words in ["1", "1、2\n1", "1 2\n1", "3\n1", "0\n1"] {
            assert!(request.read(words).is_err(), "{words}");
        }
    }
}
