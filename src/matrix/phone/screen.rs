//! Picks the events that are for the bridge and not for the agent out of the room's stream: answers and commands.

use super::desk::{self, CODE_LENGTH, Open};
use super::request::verdict;
use super::{Job, Phone};
use crate::matrix::api::ApiError;
use crate::matrix::bound::BoundRoom;
use crate::matrix::event::{Event, Message};
use crate::matrix::record::Record;

const CLOSED: &str = "That request is no longer open.";
const NEEDS_CODE: &str = "In an encrypted room an answer must be a message that starts with the request's code.";
const UNPROVEN: &str = "That does not count: it must come from a session that you have verified, under the identity that the bridge knows.";
const STALE: &str = "That command came while the bridge was away, and was ignored.";

pub enum Screened {
    /// For the agent, by the usual rules.
    Ordinary,
    /// A `!steer` with no turn to steer. Its words open one.
    Trigger(String),
    /// Never a record, now or in history. The job is to be queued once the event is committed.
    Aside(Option<Job>),
}

enum Command<'a> {
    Stop,
    Status,
    Steer(&'a str),
}

fn command(text: &str) -> Option<Command<'_>> {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    match (word.to_ascii_lowercase().as_str(), rest.trim()) {
        ("!stop", _) => Some(Command::Stop),
        ("!status", _) => Some(Command::Status),
        ("!steer", words) if !words.is_empty() => Some(Command::Steer(words)),
        _ => None,
    }
}

/// The first and the last word as codes, each with the rest of the text.
fn codes(text: &str) -> impl Iterator<Item = (String, &str)> {
    let text = text.trim().trim_matches('"');
    let first = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let last = text.rsplit_once(char::is_whitespace).map(|(rest, word)| (word, rest));
    let cleaned = [first].into_iter().chain(last).map(|(word, rest)| (word.trim_end_matches([':', ',', '.']), rest));
    cleaned.filter(|(word, _)| word.len() == CODE_LENGTH).map(|(word, rest)| (word.to_ascii_uppercase(), rest))
}

impl Phone {
    /// Gives the mark of one of our request posts, to be remembered with the event.
    pub fn echo<'a>(&self, bound: &BoundRoom, event: &'a Event) -> Option<&'a str> {
        let mark =
            event.aside().filter(|mark| desk::is_request_mark(mark) && event.sender == bound.connection.user_id())?;
        self.desk.posted(mark, &event.id);
        Some(mark)
    }

    /// `stale` events were sent too long ago for a command to mean the turn that runs now.
    pub async fn screen(&self, bound: &BoundRoom, event: &Event, stale: bool) -> Result<Screened, ApiError> {
        if bound.settings.approvers.is_empty() || event.sender == bound.connection.user_id() {
            return Ok(Screened::Ordinary);
        }
        let approver = bound.is_approver(&event.sender);
        if let Some((target, key)) = event.reaction() {
            let Some(open) = self.desk.find(|open| open.event_id.as_deref() == Some(target)) else {
                return Ok(Screened::Ordinary);
            };
            if !approver || verdict(key).is_none() || open.request.tool_name.is_none() {
                return Ok(Screened::Aside(None));
            }
            return self.answer(bound, event, Some(open), key, false).await;
        }
        let Some(message) = event.any_message() else { return Ok(Screened::Ordinary) };
        if let Some(command) = command(message.text).filter(|_| approver) {
            return self.command(bound, event, command, stale).await;
        }
        match self.addressed_request(bound, &message).await? {
            None => Ok(Screened::Ordinary),
            Some(_) if !approver => Ok(Screened::Aside(None)),
            Some((open, words, coded)) => self.answer(bound, event, open, words, coded).await,
        }
    }

    /// If the message answers a request: that request if it is open, the words, and whether it was named by code.
    async fn addressed_request<'a>(
        &self,
        bound: &BoundRoom,
        message: &Message<'a>,
    ) -> Result<Option<(Option<Open>, &'a str, bool)>, ApiError> {
        for (code, words) in codes(message.text) {
            let open = self.desk.find(|open| open.code == code);
            if open.is_some() || bound.connection.journal.read(|tables| tables.is_aside(&desk::mark(&code)))? {
                return Ok(Some((open, words, true)));
            }
        }
        let Some(target) = message.reply_to else { return Ok(None) };
        let open = self.desk.find(|open| open.event_id.as_deref() == Some(target));
        let was_request = async {
            let target = bound.quotes.find(bound, target).await;
            target.is_some_and(|target| {
                target.sender == bound.connection.user_id()
                    && target.aside.as_deref().is_some_and(desk::is_request_mark)
            })
        };
        Ok((open.is_some() || was_request.await).then_some((open, message.text, false)))
    }

    async fn answer(
        &self,
        bound: &BoundRoom,
        event: &Event,
        open: Option<Open>,
        words: &str,
        coded: bool,
    ) -> Result<Screened, ApiError> {
        let Some(Open { request, event_id, .. }) = open else { return Ok(tell(event, CLOSED)) };
        // A homeserver can forge or retarget any relation, so in an encrypted room only the code names a request.
        if bound.room.is_encrypted() && !coded {
            return Ok(Screened::Aside(event_id.map(|reply_to| Job::Notice { text: NEEDS_CODE, reply_to })));
        }
        if !bound.connection.proves_sender(&bound.room, event).await? {
            return Ok(tell(event, UNPROVEN));
        }
        let by = bound.room.state().roster.label(&event.sender);
        Ok(match request.read(words) {
            Ok(answer) => Screened::Aside(Some(Job::Answer { request_id: request.id, answer, by })),
            Err(hint) => tell(event, hint),
        })
    }

    async fn command(
        &self,
        bound: &BoundRoom,
        event: &Event,
        command: Command<'_>,
        stale: bool,
    ) -> Result<Screened, ApiError> {
        if !bound.connection.proves_sender(&bound.room, event).await? {
            return Ok(tell(event, UNPROVEN));
        }
        let busy = bound.line.as_ref().is_some_and(|line| line.is_busy());
        let reply_to = event.id.clone();
        Ok(Screened::Aside(Some(match command {
            Command::Steer(words) if stale || !busy => return Ok(Screened::Trigger(words.to_owned())),
            Command::Steer(words) => Job::Steer(Box::new(Record { text: words.to_owned(), ..bound.record_of(event) })),
            _ if stale => return Ok(tell(event, STALE)),
            Command::Stop => Job::Stop { reply_to },
            Command::Status => Job::Status { reply_to },
        })))
    }
}

fn tell(event: &Event, text: &'static str) -> Screened {
    Screened::Aside(Some(Job::Notice { text, reply_to: event.id.clone() }))
}
