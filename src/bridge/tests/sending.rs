//! What the agent says reaches the room once and in order, through outages and rate limits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::dsh::Act;
use super::homeserver::{DIRECT, OWNER, TEAM};
use super::paging::Paging;
use super::world::{ALONE, End, SHARED, World};
use crate::bridge::served::request::Request;

fn with_conversation() -> World {
    let mut world = World::new();
    world.ask(OWNER, &ALONE, "");
    world.settle();
    world
}

fn drop_sends(world: &World) {
    world.intercept(|path, url, forward| if path.contains("/send/") { None } else { forward(url) });
}

fn count(world: &World, body: &str) -> usize {
    world.posts().iter().filter(|post| post.body == body).count()
}

#[test]
fn a_send_whose_fate_is_unknown_is_pending_and_ends_up_in_the_room_once() {
    let world = with_conversation();
    drop_sends(&world);
    let call = world.send_as_agent("unsure");
    assert_eq!(world.result_of(call), Ok(json!({"sent": false, "pending": true})));
    assert_eq!(world.status().counters.sends_pending, 1);
    world.mend();
    world.settle();
    assert_eq!(count(&world, "unsure"), 1);
}

#[test]
fn an_answer_outlasts_an_hour_without_the_homeserver_and_a_kill_in_it() {
    let mut world = World::new();
    drop_sends(&world);
    world.ask(OWNER, &ALONE, "");
    assert!(world.until(|world| world.status().counters.sends_pending == 1));
    world.server.send_modify(|server| server.is_down = true);
    world.end(End::Kill);
    world.change_journal("UPDATE outbox SET send = json_set(send, '$.created', (send ->> '$.created') - 3700000)");
    world.start();
    assert!(world.until(|world| world.status().detail.is_some()));
    world.mend();
    world.settle();
    assert_eq!((count(&world, "Answer [0]"), world.posts().len()), (1, 1));
}

#[test]
fn an_unconfirmed_send_is_found_where_the_page_after_its_position_leaves_it_out_as_on_dendrite() {
    let mut world = with_conversation();
    world.server.send_modify(|server| server.unanswered_sends = usize::MAX);
    world.send_as_agent("once");
    world.post_with("once");
    world.end(End::Unload);
    world.server.send_modify(|server| {
        server.unanswered_sends = 0;
        server.transactions.clear();
        for _ in 0..105 {
            server.add(DIRECT, OWNER, "test.filler", json!({}));
        }
    });
    world.intercept(Paging::Dendrite.proxy(false));
    world.start();
    world.settle();
    assert_eq!(count(&world, "once"), 1);
}

#[test]
fn under_stock_limits_an_answer_keeps_its_parts_in_order_and_an_approval_goes_before_those_that_wait() {
    let mut world = World::new();
    world.limit_sends();
    let thread = (TEAM, Some(world.say(OWNER, &SHARED, "A topic")));
    world.dsh().holds_slow_turns = true;
    world.ask(OWNER, &thread, "slow");
    assert!(world.until(|world| world.dsh().turns.len() == 1));
    let lines: Vec<_> = (0..2200).map(|number| format!("Line {number:04} of an answer in several parts.")).collect();
    world.ask_with_script(OWNER, &SHARED, [Act::Pause, Act::Say(format!("```\n{}\n```", lines.join("\n")))]);
    assert!(world.until(|world| world.dsh().turns.len() == 2));
    for number in 0..9 {
        let call = world.send_as_agent(&format!("Message {number}"));
        world.result_of(call).unwrap();
    }

    let is_refused = Arc::new(AtomicBool::new(false));
    let noted = is_refused.clone();
    world.intercept(move |_, url, forward| {
        let reply = forward(url)?;
        noted.fetch_or(reply.0 == 429, Ordering::Relaxed);
        Some(reply)
    });
    world.dsh().release();
    assert!(world.until(|_| is_refused.load(Ordering::Relaxed)));
    let (before, session_id) = (world.posts().len(), world.dsh().turns[0].session_id.clone());
    let (tool_name, arguments) = (Some("bash".into()), Some("{}".into()));
    world.open_request(Request { id: "approval".into(), session_id, tool_name, arguments, ..Request::default() });
    world.post_with("Line 2199");
    let posts = world.posts();
    assert!(posts[before].body.starts_with("Approve "), "{:.40}", posts[before].body);
    let parts: Vec<_> = posts.iter().filter(|post| post.body.contains("Line ")).collect();
    assert!(parts.len() > 1);
    assert!(parts.iter().flat_map(|part| part.body.lines()).filter(|line| *line != "```").eq(&lines));
}
