//! One room message as the journal keeps it and the envelope shows it. Its JSON is a stored format.

use ruma::OwnedEventId;
use serde::{Deserialize, Serialize};

use crate::rights::Rights;
use crate::support::Millis;

/// The longest time between two events of one request.
const MAX_GAP: u64 = 2 * 60_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub event_id: OwnedEventId,
    pub sender: String,
    pub label: String,
    pub time: Millis,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<Quote>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
    /// It is a request that was missed for too long to be run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub expired: bool,
    /// An owner wrote it, with proof.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub owner: bool,
    /// Another agent wrote it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bot: bool,
    /// What a turn may do for its sender.
    #[serde(default, skip_serializing_if = "Rights::is_full")]
    pub rights: Rights,
    /// Its text is what a service heard in a voice note.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub transcribed: bool,
    /// It is a file with no caption, and so may be only a part of a request.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bare: bool,
    /// It is the new text of this message, which the conversation was given before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit_of: Option<OwnedEventId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<OwnedEventId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachment: Option<Attachment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<DshCommand>,
    /// The skill that an owner has named in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skill: Option<String>,
}

/// An owner's `!word` or `/word`, which DSH may have as a command or a skill.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DshCommand {
    /// Without the mention that it may have come with.
    pub line: String,
    /// If DSH has no such command, it is a trigger and not context.
    pub is_addressed: bool,
    /// DSH has been asked to run it, so a crash must not make it run again.
    pub has_begun: bool,
}

/// A file as its sender describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    pub name: String,
    pub media_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
}

/// The start of the message that a record replies to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    pub event_id: String,
    pub sender: String,
    pub label: String,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Millis>,
}

impl Record {
    /// One that says nothing yet.
    pub fn new(event_id: OwnedEventId) -> Self {
        let none = String::new;
        Self {
            event_id,
            sender: none(),
            label: none(),
            time: 0,
            text: none(),
            quote: None,
            late: false,
            expired: false,
            owner: false,
            bot: false,
            rights: Rights::Full,
            transcribed: false,
            bare: false,
            edit_of: None,
            thread: None,
            attachment: None,
            command: None,
            skill: None,
        }
    }

    /// Whether `next` is more of the same request: a file after its words or after another file, or words after their file.
    pub fn is_continued_by(&self, next: &Self) -> bool {
        (self.bare || next.bare)
            && (&self.sender, &self.thread) == (&next.sender, &next.thread)
            && self.time.abs_diff(next.time) <= MAX_GAP
            && !(self.expired || next.expired)
    }
}

/// The numbers are a stored format.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Context = 0,
    Trigger = 1,
    /// An owner's command that keeps its place among the messages.
    Command = 2,
}

/// A record in a chat's inbox.
#[derive(Clone, Debug)]
pub struct Waiting {
    pub position: i64,
    pub kind: Kind,
    pub record: Record,
}

impl Waiting {
    /// Whether it may be given to the turn that has `last`. That turn's rights are settled, so it must have the same.
    pub fn joins(&self, last: &Record) -> bool {
        let is_alike = (self.record.rights, self.record.owner) == (last.rights, last.owner);
        self.kind == Kind::Trigger && is_alike && last.is_continued_by(&self.record)
    }
}

#[cfg(test)]
#[test]
fn only_its_own_senders_file_with_the_same_rights_joins_a_question() {
    let question = Record { sender: "@ann:hs.test".into(), owner: true, ..Record::new("$q".try_into().unwrap()) };
    let joins = |change: fn(&mut Record)| {
        let mut record = Record { bare: true, time: 30_000, ..question.clone() };
        change(&mut record);
        Waiting { position: 2, kind: Kind::Trigger, record }.joins(&question)
    };
    assert!(joins(|_| {}));
    assert!(!joins(|photo| photo.bare = false));
    assert!(!joins(|photo| photo.sender = "@bo:hs.test".into()));
    assert!(!joins(|photo| photo.rights = Rights::Ask));
    assert!(!joins(|photo| photo.owner = false));
    assert!(!joins(|photo| photo.thread = "$root".try_into().ok()));
    assert!(!joins(|photo| photo.time = 180_000));
}
