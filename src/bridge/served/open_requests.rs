//! The approvals and questions that are open. They live in memory alone, so no answer can reach one from before a
//! restart.

use std::sync::Mutex;

use ruma::OwnedEventId;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::bridge::served::request::Request;
use crate::bridge::served::spelling;
use crate::dsh::workers::Worker;
use crate::ids::ChatId;
use crate::rights::Asker;
use crate::support::{digest, lock};

/// The most open requests of one chat.
const MAX_OPEN: usize = 32;
/// The characters of a code. No two look alike.
const CODE_ALPHABET: &[u8] = b"ACDEFHJKMNPQRTUVWXY3479";
/// A code is longer only once the short ones are used up.
pub const CODE_LENGTHS: std::ops::RangeInclusive<usize> = 4..=6;
const REQUEST_MARK: &str = "request:";

#[derive(Clone)]
pub struct Open {
    pub request: Request,
    /// Who asked for the turn, if a room's message has caused it.
    pub worker: Option<Worker>,
    /// A script has opened its turn.
    pub by_script: bool,
    pub since: Instant,
    /// Where it is shown.
    pub chat: ChatId,
    pub thread: Option<OwnedEventId>,
    /// Set once it is on its way to the room. Only an encrypted room's post shows it.
    pub code: Option<String>,
    /// Its post has been read back from the room, and nobody has written since.
    pub is_latest: bool,
    /// The post, once the room has it.
    pub event_id: Option<OwnedEventId>,
    /// The file before the post, which holds what the post has no room for.
    pub file_id: Option<OwnedEventId>,
    /// The poll after the post, by which one tap answers.
    pub poll_id: Option<OwnedEventId>,
    /// Set if we ask this ourselves, before we give the conversation this permission preset.
    pub preset: Option<String>,
    /// The room has not been shown all of it, so no answer from there counts.
    pub is_unshown: bool,
    /// What the room is told once it is closed, if that was our doing.
    pub ending: Option<String>,
    pub closed: CancellationToken,
}

impl Open {
    pub fn asker(&self) -> Option<&Asker> {
        self.worker.as_ref().map(|worker| &worker.asker)
    }

    pub fn is_for_guest(&self) -> bool {
        self.asker().is_some_and(|asker| !asker.rights.is_full())
    }

    /// Whether one answer may allow the tool for the rest of the turn. We do not follow a subagent's turns.
    pub fn may_last(&self) -> bool {
        self.worker.as_ref().is_some_and(|worker| {
            worker.asker.owner && worker.asker.rights.is_full() && worker.root == worker.session_id
        })
    }
}

#[derive(Default)]
pub struct OpenRequests {
    open: Mutex<Vec<Open>>,
    /// Held from giving DSH an answer until DSH says whether it won, so that the outcome names the right person.
    pub deciding: tokio::sync::Mutex<()>,
}

/// How a post names its request. By it, a code is recognised even after its request is gone.
pub fn mark(code: &str) -> String {
    format!("{REQUEST_MARK}{}", digest(code, 16))
}

/// It hides the file as a request's post is hidden, and is never taken for that post.
pub fn file_mark() -> String {
    format!("{REQUEST_MARK}file")
}

pub fn poll_mark(code: &str) -> String {
    format!("{}-poll", mark(code))
}

pub fn is_request_mark(aside: &str) -> bool {
    aside.starts_with(REQUEST_MARK)
}

/// The first two words and the last as codes, each with the rest of the text.
pub fn codes(text: &str) -> impl Iterator<Item = (String, String)> {
    let text = spelling::unquoted(text);
    let words = spelling::words(text);
    let last = words.last().filter(|_| words.len() > 2).cloned();
    words.into_iter().take(2).chain(last).filter_map(move |word| {
        let code: String = spelling::chars(&text[word.clone()]).map(|(_, c)| c.to_ascii_uppercase()).collect();
        // One character short, so that a code with one missing is still seen for what it is.
        let is_code = (CODE_LENGTHS.start() - 1..=*CODE_LENGTHS.end()).contains(&code.len())
            && code.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_code.then(|| (code, [&text[..word.start], spelling::past_punctuation(&text[word.end..])].concat()))
    })
}

pub fn new_code(length: usize) -> String {
    let letter = |_| char::from(CODE_ALPHABET[rand::random_range(..CODE_ALPHABET.len())]);
    // With a digit and a letter it is no word or number that someone might write.
    std::iter::repeat_with(|| (0..length).map(letter).collect::<String>())
        .find(|code| code.contains(|c: char| c.is_ascii_digit()) && code.contains(|c: char| c.is_ascii_alphabetic()))
        .unwrap_or_default()
}

impl OpenRequests {
    /// `None` if it is open already, and past the bound, where the browser still has it.
    pub fn open(&self, chat: ChatId, worker: Option<Worker>, request: Request) -> Option<Open> {
        let mut all = lock(&self.open);
        if all.iter().any(|open| open.request.id == request.id) {
            return None;
        }
        let open = Open {
            request,
            chat,
            thread: worker
                .as_ref()
                .map(|worker| &worker.asker)
                .filter(|asker| asker.chat == chat)
                .and_then(|asker| asker.thread.clone()),
            worker,
            by_script: false,
            since: Instant::now(),
            code: None,
            is_latest: false,
            event_id: None,
            file_id: None,
            poll_id: None,
            preset: None,
            is_unshown: false,
            ending: None,
            closed: CancellationToken::new(),
        };
        (all.iter().filter(|open| open.chat == chat).count() < MAX_OPEN).then(|| all.push(open.clone())).map(|()| open)
    }

    pub fn matching(&self, wanted: impl Fn(&Open) -> bool) -> Vec<Open> {
        lock(&self.open).iter().filter(|open| wanted(open)).cloned().collect()
    }

    pub fn change(&self, wanted: impl Fn(&Open) -> bool, change: impl FnMut(&mut Open)) {
        lock(&self.open).iter_mut().filter(|open| wanted(open)).for_each(change);
    }

    pub fn close(&self, request_id: &str) -> Option<Open> {
        lock(&self.open)
            .extract_if(.., |open| open.request.id == request_id)
            .next()
            .inspect(|open| open.closed.cancel())
    }
}

#[cfg(test)]
#[test]
fn a_code_is_found_as_any_keyboard_writes_it_and_the_rest_stays_as_typed() {
    for (text, expected) in [
        ("K7M3同意", Some("同意")),
        ("ｋ７ｍ３：\u{3000}用 Ｂ。", Some("用 Ｂ。")),
        ("同意K7M3。", Some("同意")),
        ("“k7m3, yes”", Some("yes")),
        ("K7M3 no, use \"staging\"", Some("no, use \"staging\"")),
        ("yes, go ahead K7M3!", Some("yes, go ahead")),
        ("K7M3\n1\n./two", Some("1\n./two")),
        ("what is K7M3 for", None),
        ("see logs/K7M3", None),
    ] {
        let rest = codes(text).find(|(code, _)| code == "K7M3").map(|(_, rest)| rest);
        assert_eq!(rest.as_deref().map(str::trim), expected, "{text}");
    }
}
