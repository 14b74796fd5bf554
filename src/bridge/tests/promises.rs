//! Compares what people asked with what DSH ran and what the rooms were told.

use serde_json::Value;

use super::dsh::{JobState, Turn};
use super::homeserver::OWNER;
use super::world::{Post, World};
use crate::bridge::outbox::queue::AFTER_ANSWER;
use crate::matrix::events::event::{ANSWERS, OWN_POST};

/// Each promise that is not kept, or not yet.
pub fn broken(world: &World) -> Vec<String> {
    let (posts, dsh, requests, mut broken) = (world.posts(), world.dsh(), &world.requests, Vec::new());
    let position = |event_id: &Value| event_id.as_str().and_then(|id| id[1..].parse::<usize>().ok());
    for (number, request) in requests.iter().enumerate() {
        let runs = dsh.turns.iter().filter(|turn| !turn.is_report && turn.requests.contains(&number)).count();
        let drops_it = |post: &Post| {
            let is_covered = position(&post.content[ANSWERS]["through"]) >= position(&request.event_id.as_str().into());
            let is_dropped = post.body.contains("stopped everything") && is_covered;
            // An owner may drop a task before its first turn.
            let was_the_task = post.body.contains("without a merge") && post.place.1 == Some(request.event_id.clone());
            (is_dropped || was_the_task || post.body.contains("The task is over")) && post.place == request.place
        };
        if runs > 1 || (runs == 0 && !posts.iter().any(drops_it)) {
            broken.push(format!("request {number} ran {runs} times"));
        }
    }
    for turn @ Turn { id, requests: asked, .. } in &dsh.turns {
        let is_findings = |post: &&Post| Some(&post.body) == turn.findings.as_ref();
        // Findings that were still to be posted at the end carry the mark, and the outcome follows them.
        let marked = (0..posts.len()).filter(|at| posts[*at].content[ANSWERS]["turn"] == **id);
        let outcome = |at: usize| {
            let is_in_line = |post: &&Post| post.content.get(OWN_POST).is_none_or(|mark| mark == AFTER_ANSWER);
            let next = posts[at + 1..].iter().filter(is_in_line).find(|post| post.place == posts[at].place);
            Some(&posts[at]).filter(|post| !is_findings(post)).or(next)
        };
        let outcomes: Vec<_> = marked.filter_map(outcome).collect();
        let before = posts.iter().take_while(|post| outcomes.first().is_none_or(|it| !std::ptr::eq(*it, *post)));
        let in_time = before.filter(is_findings).filter(|post| post.place == requests[asked[0]].place).count();
        if turn.findings.is_some() && (in_time, posts.iter().filter(is_findings).count()) != (1, 1) {
            broken.push(format!("the findings for {asked:?} are not posted once, before the outcome"));
        }
        match outcomes[..] {
            [post] if asked.iter().any(|number| requests[*number].place != post.place) => {
                broken.push(format!("the outcome of {asked:?} is in {:?}", post.place))
            }
            [post] if turn.answer.as_ref().is_some_and(|answer| !answer.starts_with(&post.body)) => {
                broken.push(format!("the answer to {asked:?} became {:?}", post.body))
            }
            [_] => {}
            _ => broken.push(format!("the turn {id} for {asked:?} has {} outcomes", outcomes.len())),
        }
        if turn.free_calls.contains(&true) && asked.iter().any(|number| requests[*number].sender != OWNER) {
            broken.push(format!("a guest's call for {asked:?} ran with no approval"));
        }
    }
    let jobs_of = |number: usize| dsh.jobs.iter().filter(move |job| job.requests.last() == Some(&number));
    for (number, request) in requests.iter().enumerate() {
        let is_notice = |post: &&Post| {
            let replies = post.content["m.relates_to"]["m.in_reply_to"]["event_id"] == *request.event_id;
            replies && post.body.contains("ended the background job") && post.place == request.place
        };
        let count = |state| jobs_of(number).filter(|job| job.state == state).count();
        // DSH's log does not say which job a report is on, so one whose end we could not note may be named too.
        let (ended, unseen) = (count(JobState::EndedByRestart), count(JobState::OverUnseen));
        let told = posts.iter().filter(is_notice).count();
        if !(ended..=ended + unseen).contains(&told) {
            broken.push(format!("a restart ended {ended} jobs of request {number}, and the room was told of {told}"));
        }
    }
    broken
}

/// Lets all that is under way come to its end, and gives the promises that are then broken.
pub fn settle(world: &World) -> Vec<String> {
    world.until(|world| world.is_settled() && broken(world).is_empty());
    let unsettled = (!world.is_settled()).then(|| "the bridge never came to rest".to_owned());
    broken(world).into_iter().chain(unsettled).collect()
}
