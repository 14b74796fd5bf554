//! What becomes of requests and their work, case by case. Each case also keeps every promise of the simulation.

use super::dsh::JobState;
use super::homeserver::{DIRECT, GUESTS, OWNER, TEAM};
use super::promises;
use super::world::{End, Place, Post, World};
use crate::bridge::texts;

const ALONE: Place = (DIRECT, None);
const SHARED: Place = (TEAM, None);

#[track_caller]
fn settle(world: &World) {
    assert_eq!(promises::settle(world), [""; 0], "{:#?}", world.posts());
}

#[track_caller]
fn post_with(world: &World, words: &str) -> Post {
    let find = |world: &World| world.posts().into_iter().rfind(|post| post.body.contains(words));
    assert!(world.until(|world| find(world).is_some()), "no post has {words:?}: {:#?}", world.posts());
    find(world).unwrap()
}

fn with_job(sender: &'static str, place: &Place) -> World {
    let mut world = World::new();
    world.ask(sender, place, "job");
    settle(&world);
    world
}

#[test]
fn a_job_that_ends_around_a_reload_is_posted_once() {
    for ticks_after_load in [None, Some(0), Some(2), Some(6)] {
        let mut world = with_job(OWNER, &SHARED);
        world.end(End::Unload);
        ticks_after_load.into_iter().for_each(|ticks| (world.start(), world.pass(ticks)).1);
        assert!(world.dsh().finish_job());
        if ticks_after_load.is_none() {
            world.start();
        }
        assert_eq!(post_with(&world, "Report [0]").place, SHARED);
        settle(&world);
    }
}

#[test]
fn a_job_reports_in_its_chat_after_the_chat_has_another_conversation() {
    for command in ["!new", "!use b"] {
        let world = with_job(OWNER, &ALONE);
        world.say(OWNER, &ALONE, command);
        post_with(&world, "fresh conversation");
        assert!(world.dsh().finish_job());
        assert_eq!(post_with(&world, "Report [0]").place, ALONE);
        settle(&world);
    }
}

#[test]
fn a_job_of_an_earlier_conversation_is_listed_and_stopped_by_name_or_with_all() {
    for stops_all in [false, true] {
        let world = with_job(OWNER, &ALONE);
        world.say(OWNER, &ALONE, "!new");
        post_with(&world, "fresh conversation");
        world.say(OWNER, &ALONE, "!status");
        let status = post_with(&world, "job-").body;
        let name = &status[status.find("job-").unwrap()..][..8];
        world.say(OWNER, &ALONE, &format!("!stop {}", if stops_all { "all" } else { name }));
        post_with(&world, if stops_all { "Jobs, goals and schedules: 1." } else { "Stopped job-" });
        assert!(matches!(world.dsh().jobs[0].state, JobState::Over(_)));
    }
}

#[test]
fn each_job_keeps_its_own_askers_rights_and_thread() {
    let mut world = World::new();
    world.settings["rooms"]["*"]["threadConversations"] = false.into();
    world.save();
    let thread = (TEAM, Some(world.say(OWNER, &SHARED, "A topic")));
    for (sender, place) in [(OWNER, &SHARED), (GUESTS[0], &thread)] {
        world.ask(sender, place, "job");
        settle(&world);
    }
    world.end(End::Unload);
    world.start();
    settle(&world);
    for (report, place, is_free) in [("Report [0]", &SHARED, true), ("Report [1]", &thread, false)] {
        assert!(world.dsh().finish_job());
        assert_eq!(post_with(&world, report).place, *place);
        assert_eq!(world.dsh().turns.last().unwrap().free_calls, [is_free]);
    }
    assert_eq!(world.dsh().sessions.len(), 1);
}

#[test]
fn a_restart_that_ends_a_job_rings_once() {
    let mut world = with_job(GUESTS[0], &SHARED);
    for _ in 0..2 {
        world.end(End::PowerCut);
        world.start();
        settle(&world);
    }
    assert_eq!(post_with(&world, "ended the background job").content["m.mentions"]["user_ids"][0], GUESTS[0]);
}

#[test]
fn a_private_jobs_report_stays_out_of_a_room_that_a_guest_has_joined() {
    let world = with_job(OWNER, &ALONE);
    world.server.send_modify(|server| server.join(DIRECT, GUESTS[0]));
    post_with(&world, "no longer private");
    assert!(world.dsh().finish_job());
    post_with(&world, "is not posted");
    assert!(world.posts().iter().all(|post| !post.body.contains("Report")));
}

#[test]
fn a_long_answer_arrives_whole_while_uploads_fail_and_the_chat_goes_on() {
    let mut world = World::new();
    world.ask(OWNER, &ALONE, "long");
    post_with(&world, "Answer [0]");
    assert_eq!(world.posts().iter().map(|post| post.body.matches("words").count()).sum::<usize>(), 20_000);
    world.ask(OWNER, &ALONE, "");
    post_with(&world, "Answer [1]");
}

#[test]
fn a_move_ends_when_the_setting_changes_and_does_not_return_with_the_old_value() {
    let mut world = World::new();
    world.say(OWNER, &ALONE, "!use third");
    post_with(&world, "Now working in third");
    for workspace in ["b", "a"] {
        world.settings["workspaceId"] = workspace.into();
        world.save();
        world.pass(20);
    }
    world.ask(OWNER, &ALONE, "");
    settle(&world);
    let dsh = world.dsh();
    assert_eq!(dsh.sessions[&dsh.turns[0].session_id].workspace_id, "a");
}

#[test]
fn a_turn_whose_log_cannot_be_read_ends_in_a_notice() {
    let mut world = World::new();
    world.dsh().holds_slow_turns = true;
    world.ask(OWNER, &ALONE, "slow");
    assert!(world.until(|world| !world.dsh().turns.is_empty()));
    world.end(End::Kill);
    world.dsh().is_log_unreadable = true;
    world.start();
    post_with(&world, texts::turns::UNKNOWN);
    settle(&world);
}

#[test]
fn a_power_cut_at_any_step_of_a_request_leaves_it_one_turn_and_one_outcome() {
    let mut world = World::new();
    for ticks in 0..16 {
        world.ask(OWNER, &ALONE, "call");
        world.pass(ticks);
        world.end(End::PowerCut);
        world.start();
        settle(&world);
    }
}

#[test]
fn under_stock_limits_a_turn_that_sends_shows_progress_and_nothing_looks_busy_after_it() {
    let mut world = World::new();
    world.limit_sends();
    world.dsh().holds_slow_turns = true;
    world.ask(OWNER, &ALONE, "slow");
    assert!(world.until(|world| !world.dsh().turns.is_empty()));
    let next = world.ask(OWNER, &ALONE, "");
    let has = |world: &World, kind: &str| world.server.borrow().events.iter().any(|event| event["type"] == kind);
    assert!(world.until(|world| has(world, "m.reaction")));
    // Seven at once, and then as fast as the server takes them.
    for count in 0..13 {
        world.send_as_agent(&format!("Message {count}"));
        world.pass(if count < 7 { 1 } else { 100 });
    }
    assert!(world.posts().iter().any(|post| post.body.starts_with("⏳ Thinking")));
    world.dsh().holds_slow_turns = false;
    post_with(&world, &format!("Answer [{next}]"));
    let answered = world.posts().len();
    world.pass(400);
    assert!(world.posts()[answered..].iter().any(|post| post.body.contains("Finished in")));
    assert!(has(&world, "m.room.redaction"));
}

#[test]
fn a_job_that_was_stopped_or_has_reported_is_not_said_to_be_ended_by_a_restart() {
    for is_stopped in [true, false] {
        let mut world = with_job(OWNER, &ALONE);
        if is_stopped {
            world.say(OWNER, &ALONE, "!stop all");
            post_with(&world, "Stopped all");
            world.pass(20);
        } else {
            world.server.send_modify(|server| server.is_down = true);
            world.end(End::Unload);
            world.start();
            world.pass(20);
            assert!(world.dsh().finish_job());
            world.pass(20);
        }
        world.end(End::PowerCut);
        world.server.send_modify(|server| server.is_down = false);
        world.start();
        settle(&world);
    }
}

#[test]
fn a_job_that_a_turn_starts_after_a_reload_is_its_askers_although_the_homeserver_is_away() {
    let mut world = World::new();
    world.dsh().holds_slow_turns = true;
    world.ask(OWNER, &SHARED, "slow job");
    post_with(&world, "⏳");
    world.server.send_modify(|server| server.is_down = true);
    world.end(End::Unload);
    world.start();
    world.dsh().holds_slow_turns = false;
    assert!(world.until(|world| world.dsh().is_idle()));
    world.server.send_modify(|server| server.is_down = false);
    assert!(world.dsh().finish_job());
    assert_eq!(post_with(&world, "Report [0]").place, SHARED);
    settle(&world);
}
