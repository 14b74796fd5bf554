//! The part of the decision that says whether an event answers a request, and whether that counts.

use ruma::{EventId, OwnedEventId};

use super::facts::{Decision, Facts, hint};
use crate::bridge::decisions::post::instructions;
use crate::bridge::served::open_requests;
use crate::bridge::served::open_requests::{Open, codes};
use crate::bridge::served::quotes::Target;
use crate::bridge::served::request::verdict;
use crate::bridge::texts::catalogue::words;
use crate::matrix::events::event::Event;
use crate::matrix::events::message::Message;
use crate::matrix::events::poll;

fn posted_as<'a>(facts: Facts<'a>, id: &EventId) -> Option<&'a Open> {
    facts
        .open
        .iter()
        .find(|open| [&open.event_id, &open.file_id, &open.poll_id].iter().any(|post| post.as_deref() == Some(id)))
}

pub fn by_reaction(event: &Event, facts: Facts<'_>) -> Option<Decision> {
    let (target, key) = event.reaction()?;
    let open = posted_as(facts, &target)?;
    let is_verdict = verdict(key).is_some() && open.request.takes_verdict();
    Some(if is_verdict { judge(event, facts, Some(open), key, false) } else { Decision::Hidden })
}

/// The request that a vote is for, and the words that it stands for. Only the code is proof of that, since a homeserver
/// can aim the vote at any poll.
pub fn voted_for<'a>(event: &'a Event, open: &'a [Open]) -> Option<(&'a Open, &'a str)> {
    let (poll_id, answer) = poll::vote(event)?;
    let (code, words) = answer.split_once(':')?;
    let is_it = |open: &&Open| open.code.as_deref() == Some(code) && open.poll_id.as_ref() == Some(&poll_id);
    Some((open.iter().find(is_it)?, words))
}

pub fn by_vote(event: &Event, facts: Facts<'_>) -> Option<Decision> {
    let (open, words) = voted_for(event, facts.open)?;
    Some(if open.request.is_plainly_answered_by(words) {
        judge(event, facts, Some(open), words, true)
    } else {
        Decision::Hidden
    })
}

pub fn in_words(event: &Event, message: &Message<'_>, text: &str, facts: Facts<'_>) -> Option<Decision> {
    let by_code = codes(text).find_map(|(code, words)| {
        let open = facts.open.iter().find(|open| open.code.as_ref() == Some(&code));
        (open.is_some() || facts.known_codes.contains(&code)).then(|| judge(event, facts, open, &words, true))
    });
    let by_reply = || {
        let open = posted_as(facts, message.reply_to.as_ref()?);
        let is_request = |target: &Target| {
            target.sender == facts.me.user_id
                && target.own_post_mark.as_deref().is_some_and(open_requests::is_request_mark)
        };
        (open.is_some() || facts.target.is_some_and(is_request)).then(|| judge(event, facts, open, text, false))
    };
    by_code.or_else(by_reply).or_else(|| unnamed(event, message, text, facts))
}

/// A message that names no request, and reads like an answer all the same.
fn unnamed(event: &Event, message: &Message<'_>, text: &str, facts: Facts<'_>) -> Option<Decision> {
    let posted = || facts.open.iter().filter(|open| open.event_id.is_some() && message.reply_to.is_none());
    let mistypes = |open: &Open| {
        let is_near = |code: &str| open.code.as_ref().is_some_and(|own| strsim::osa_distance(own, code) == 1);
        let has_digit = |code: &str| code.contains(|c: char| c.is_ascii_digit());
        facts.encrypted
            && codes(text).any(|(code, words)| {
                is_near(&code) || (has_digit(&code) && open.request.is_plainly_answered_by(&words))
            })
    };
    let may_be_meant = |open: &&Open| open.is_latest || may_answer(event, facts, open);
    let open =
        posted().filter(may_be_meant).rfind(|open| open.request.is_plainly_answered_by(text) || mistypes(open))?;
    // In an encrypted room the server chooses what seems to follow what.
    let is_clear = !facts.encrypted && open.is_latest && posted().count() == 1 && open.thread == message.thread;
    if (is_clear || open.is_unshown) && may_answer(event, facts, open) {
        return Some(judge(event, facts, Some(open), text, false));
    }
    if !facts.settings.gives_notices || !(facts.settings.hears(&event.sender) || may_answer(event, facts, open)) {
        return None;
    }
    let how = instructions(facts.settings.language, open, open.code.as_deref().filter(|_| facts.encrypted));
    Some(if may_answer(event, facts, open) {
        about(open, words!(facts.settings.language, "names-no-request", how = how))
    } else {
        hint(words!(facts.settings.language, "not-yours"))
    })
}

/// A guest may answer a question in their own turn, and never approve.
fn is_own_question(event: &Event, facts: Facts<'_>, open: &Open) -> bool {
    let as_guest = open.is_for_guest() || !facts.settings.is_approver(&event.sender);
    let is_own = open.asker().is_some_and(|asker| asker.user_id == event.sender.as_str());
    open.request.tool_name.is_none() && is_own && as_guest && facts.settings.gives_notices
}

fn may_answer(event: &Event, facts: Facts<'_>, open: &Open) -> bool {
    facts.settings.is_approver(&event.sender) || is_own_question(event, facts, open)
}

fn about(Open { event_id, .. }: &Open, text: String) -> Decision {
    event_id.clone().map_or(Decision::Hidden, |post: OwnedEventId| Decision::Hint { text, instead: Some(post) })
}

fn judge(event: &Event, facts: Facts<'_>, open: Option<&Open>, words: &str, coded: bool) -> Decision {
    let is_told = facts.settings.gives_notices && facts.settings.hears(&event.sender);
    let Some(open) = open else {
        return if is_told || facts.settings.is_approver(&event.sender) {
            hint(words!(facts.settings.language, "request-closed"))
        } else {
            Decision::Hidden
        };
    };
    if !may_answer(event, facts, open) {
        return if is_told { hint(words!(facts.settings.language, "not-yours")) } else { Decision::Hidden };
    }
    if open.is_unshown {
        return hint(words!(facts.settings.language, "only-in-dsh"));
    }
    if open.event_id.is_none() {
        return hint(words!(facts.settings.language, "too-early"));
    }
    // A homeserver can forge or retarget any relation, so in an encrypted room only the code names a request.
    if facts.encrypted && !coded {
        return about(open, words!(facts.settings.language, "needs-code"));
    }
    match open.request.read(words) {
        _ if !facts.proven && !is_own_question(event, facts, open) => Decision::Unproven,
        Ok(answer) if answer.lasting && !open.may_last() => hint(words!(facts.settings.language, "one-call")),
        Ok(answer) => Decision::Answer { request_id: open.request.id.clone(), answer },
        Err(id) => hint(words!(facts.settings.language, id)),
    }
}
