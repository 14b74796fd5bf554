//! The cap on tokens, and the notices of a stall, a forgotten decision and an outage.

use serde_json::{Value, json};

use super::dsh::Act;
use super::homeserver::{GUESTS, OWNER, TEAM};
use super::world::{ALONE, End, Post, SHARED, World};
use crate::bridge::served::request::{Question, Request};
use crate::dsh::gate::GatedCall;
use crate::dsh::workers::short_name;
use crate::rights::Kind;

fn capped(tokens: u32) -> World {
    let mut world = World::unstarted();
    world.settings["dailyTokens"] = tokens.into();
    world.start();
    world.settle();
    world
}

fn posts_with(world: &World, words: &str) -> Vec<Post> {
    world.posts().into_iter().filter(|post| post.body.contains(words)).collect()
}

fn runaway(tokens: u32) -> [Act; 5] {
    [Act::Use(tokens), Act::Call("bash", Value::Null), Act::Pause, Act::Result(Ok("".into())), Act::Say("Done".into())]
}

#[test]
fn at_the_cap_a_turn_is_cancelled_requests_wait_and_one_notice_rings() {
    let mut world = capped(1000);
    world.ask_with_script(OWNER, &ALONE, runaway(1000));
    assert_eq!(world.post_with("Stopped at today's cap").content["msgtype"], "m.notice");
    let waiting = world.ask(OWNER, &ALONE, "");
    assert_eq!(world.post_with("waits until midnight").content["msgtype"], "m.notice");
    world.end(End::PowerCut);
    world.start();
    let elsewhere = world.ask(OWNER, &SHARED, "");
    world.post_with(&format!("Answer [{elsewhere}]"));
    world.command(&ALONE, "!status", "Needs you: today's tokens are used up");
    assert_eq!(world.dsh().turns.len(), 2);
    let rings = posts_with(&world, "has used 1,000 of its 1,000 tokens");
    assert_eq!(Vec::from_iter(rings.iter().map(|post| &post.content["msgtype"])), ["m.text"]);

    world.command(&ALONE, "!retry", "Granted 1,000 more");
    world.post_with(&format!("Answer [{waiting}]"));
    world.ask_with_script(OWNER, &ALONE, runaway(1001));
    world.post_with("has used 2,001 of its 2,000 tokens");
}

#[test]
fn an_answer_that_reaches_the_cap_is_still_posted() {
    let mut world = capped(10);
    world.ask_with_script(OWNER, &ALONE, [Act::Say("Paid for".into()), Act::Use(50), Act::Pause]);
    world.post_with("has used 50 of its 10");
    world.pass(20);
    world.dsh().release();
    world.post_with("Paid for");
}

#[test]
fn guests_stop_at_half_and_hold_up_no_owner() {
    let mut world = capped(1000);
    world.ask_with_script(GUESTS[0], &SHARED, runaway(500));
    assert_eq!(world.post_with("Guests have had their share").content["m.mentions"]["user_ids"], json!([GUESTS[0]]));
    world.ask(GUESTS[1], &SHARED, "");
    world.say(GUESTS[1], &SHARED, "!retry");
    let owners = world.ask(OWNER, &SHARED, "");
    world.post_with(&format!("{owners}]"));
    assert_eq!((world.dsh().turns.len(), posts_with(&world, "Guests have had").len()), (2, 3));
    assert!(posts_with(&world, "Granted").is_empty());
}

#[test]
fn what_waits_runs_on_a_new_day_or_under_a_higher_cap() {
    for is_new_day in [true, false] {
        let mut world = capped(10);
        world.ask_with_script(OWNER, &SHARED, runaway(10));
        world.post_with("Stopped at today's cap");
        let waiting = world.ask(OWNER, &SHARED, "");
        world.post_with("waits until midnight");
        if is_new_day {
            world.change_journal("UPDATE usage SET time = time - 25 * 3600 * 1000");
        } else {
            world.settings["rooms"][TEAM] = json!({"dailyTokens": " 20 "});
            world.save();
        }
        world.post_with(&format!("Answer [{waiting}]"));
    }
}

#[test]
fn a_turn_with_no_sign_of_life_gets_one_notice_and_one_that_waits_gets_one_reminder() {
    let mut world = World::new();
    world.ask_with_script(OWNER, &SHARED, [Act::Pause, Act::Use(1), Act::Pause]);
    assert!(world.until(|world| world.dsh().turns.len() == 1));
    world.ask_with_script(OWNER, &ALONE, [Act::Pause, Act::Pause]);
    assert!(world.until(|world| world.dsh().turns.len() == 2));
    let (session_id, questions) =
        (world.dsh().turns[1].session_id.clone(), vec![Question { question: "Which?".into(), ..Question::default() }]);
    world.open_request(Request { id: "question".into(), session_id, questions, ..Request::default() });
    let counts = |world: &World| ["no sign of life", "waited an hour"].map(|words| posts_with(world, words).len());
    world.pass_minutes(20);
    world.dsh().release();
    world.pass_minutes(28);
    assert_eq!(counts(&world), [0, 0]);
    world.pass_minutes(5);
    assert_eq!(counts(&world), [1, 0]);
    world.pass_minutes(72);
    assert_eq!(counts(&world), [1, 1]);
    let (stall, reminder) = (world.post_with("no sign of life"), world.post_with("waited an hour"));
    assert_eq!((stall.place, &stall.content["m.mentions"]["user_ids"]), (SHARED, &json!([OWNER])));
    assert_eq!((reminder.place, &reminder.content["msgtype"]), (ALONE, &json!("m.text")));
}

#[test]
fn a_subagent_with_no_sign_of_life_is_named_in_place_of_the_turn_that_waits_for_it() {
    let mut world = World::new();
    world.ask_with_script(OWNER, &SHARED, [Act::Call("subagent", Value::Null), Act::Pause]);
    assert!(world.until(|world| world.dsh().turns.len() == 1));
    world.pass(20);
    let plugin = world.dsh().plugin.clone().unwrap();
    plugin.delegate("child", &world.dsh().turns[0].session_id);
    world.pass_minutes(20);
    plugin.restriction(&GatedCall { session_id: "child".into(), tool: "bash".into(), to: None });
    world.pass_minutes(28);
    assert!(posts_with(&world, "no sign of life").is_empty());
    world.pass_minutes(40);
    let stalls = posts_with(&world, "no sign of life");
    assert_eq!(Vec::from_iter(stalls.iter().map(|post| &post.place)), [&SHARED]);
    assert!(stalls[0].body.contains(&format!("!stop {}", short_name(Kind::Subagent, "child"))));
}

#[test]
fn an_outage_is_told_of_once_if_it_was_long_and_made_someone_wait() {
    for (minutes, told) in [(9, 0), (11, 1)] {
        let mut world = World::new();
        world.end(End::Kill);
        for _ in 0..2 {
            world.ask(OWNER, &ALONE, "");
            world.server.send_modify(|it| it.events.last_mut().unwrap()["unsigned"] = json!({"age": minutes * 60_000}));
        }
        world.start();
        world.post_with("Answer");

        world.ask_with_script(OWNER, &SHARED, [Act::Pause, Act::Say("Late".into())]);
        assert!(world.until(|world| world.dsh().turns.len() == 2));
        world.server.send_modify(|server| server.is_down = true);
        world.pass_minutes(1);
        world.dsh().release();
        world.pass_minutes(minutes);
        world.mend();
        world.post_with("Late");
        world.pass(100);
        let places = Vec::from_iter(posts_with(&world, "out of reach for about 11").into_iter().map(|post| post.place));
        assert_eq!(places, [ALONE, SHARED][..2 * told]);
    }
}
