//! Offers a request's choices as a poll, so that one tap answers it. Each answer's ID is `<code>:<words>`, which puts
//! the code inside the ciphertext.

use std::sync::Arc;
use std::time::Duration;

use ruma::OwnedEventId;
use tokio::time::timeout;

use crate::backoff::Backoff;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::open_requests::{self, Open};
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::catalogue::{Language, words};
use crate::matrix::events::event::OWN_POST;
use crate::matrix::events::poll;
use crate::matrix::send::compose;
use crate::text;

/// The allowance that a poll leaves, for the confirmation and for the next request or answer.
const RESERVED: u32 = 2;
/// A poll that came later would stand apart from its request.
const PATIENCE: Duration = Duration::from_secs(15);
const ATTEMPTS_TO_END: usize = 8;
const MAX_LABEL: usize = 200;

/// The words of each answer, and its label.
fn choices(language: Language, open: &Open) -> Vec<(String, String)> {
    let request = &open.request;
    let ours = match &request.questions[..] {
        _ if request.plan().is_some() => &[("yes", "poll-approve"), ("no", "poll-keep-planning")][..],
        [] if open.may_last() => &[("yes", "poll-approve"), ("no", "poll-reject"), ("always", "poll-always")],
        [] => &[("yes", "poll-approve"), ("no", "poll-reject")],
        [question] if question.multi_select != Some(true) && question.choices().len() <= poll::MAX_ANSWERS => {
            let numbered = question.choices().iter().zip(1..);
            return numbered.map(|(it, number)| (format!("{number}"), text::line(&it.label, MAX_LABEL))).collect();
        }
        _ => &[],
    };
    ours.iter().map(|(words, id)| ((*words).to_owned(), words!(language, id))).collect()
}

/// Follows the request's own post, and ends the poll once the request is closed.
pub async fn offer(room: &Arc<ServedRoom>, chat: &Chat, request_id: &str, question: &str) {
    let (requests, client, policy) = (&room.context.requests, room.open.client(), room.policy());
    let is_it = |open: &Open| open.request.id == request_id;
    let posted = requests.matching(|open| is_it(open) && open.event_id.is_some() && !open.is_unshown).pop();
    let Some((open, code)) = posted.as_ref().and_then(|open| Some((open, open.code.as_ref()?))) else { return };
    let answers = choices(policy.language, open).into_iter().map(|(words, label)| (format!("{code}:{words}"), label));
    let answers: Vec<_> = answers.collect();
    let allowance = open.closed.run_until_cancelled(timeout(PATIENCE, client.scheduler.until_leaving(RESERVED)));
    if !policy.has_polls() || answers.is_empty() || !matches!(allowance.await, Some(Ok(()))) {
        return;
    }
    let mut content = poll::start(&chat.named(question), &answers);
    content[OWN_POST] = open_requests::poll_mark(code).into();
    let relation = open.thread.as_deref().zip(open.event_id.as_deref()).map(|(it, post)| compose::in_thread(it, post));
    compose::relate(&mut content, relation);
    let Some(poll_id) = client.send_once(&room.open.room, poll::START, content).await else { return };
    requests.change(is_it, |open| open.poll_id = Some(poll_id.clone()));
    let noted = poll_id.clone();
    note(room, move |polls| polls.push(noted)).await;
    open.closed.cancelled().await;
    end(room.clone(), poll_id).await;
}

/// It is also called for the polls that an earlier run has left.
pub async fn end(room: Arc<ServedRoom>, poll_id: OwnedEventId) {
    let (client, mut backoff) = (room.open.client(), Backoff::up_to(30));
    for _ in 0..ATTEMPTS_TO_END {
        room.open.until_ready().await;
        client.scheduler.until_leaving(RESERVED).await;
        let mut content = poll::end(&poll_id, &words!(room.language(), "request-closed"));
        content[OWN_POST] = "notice".into();
        if client.send_once(&room.open.room, poll::END, content).await.is_some() {
            break;
        }
        backoff.pause().await;
    }
    note(&room, move |polls| polls.retain(|other| *other != poll_id)).await;
}

/// If this fails, a poll may stay open over a restart. A vote in it decides nothing.
async fn note(room: &ServedRoom, change: impl FnOnce(&mut Vec<OwnedEventId>) + Send + 'static) {
    let id = room.open.room.id.clone();
    let _ = room.open.journal().write(move |tables| tables.change_room(&id, |facts| change(&mut facts.polls))).await;
}
