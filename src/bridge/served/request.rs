//! An approval or a set of questions, and how an answer to it is read.

use std::collections::BTreeSet;

use napi_derive::napi;

use super::spelling;
use super::verdict::{self, Verdict};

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

impl Request {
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
            detail: None,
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
