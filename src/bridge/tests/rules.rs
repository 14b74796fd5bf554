//! What becomes of requests and their work, case by case. Each case also keeps every promise of the simulation.

use serde_json::json;

use super::dsh::{Act, JobState};
use super::homeserver::{DIRECT, GUESTS, OWNER, TEAM};
use super::world::{ALONE, End, Place, SHARED, World};

fn with_job(sender: &'static str, place: &Place) -> World {
    let mut world = World::new();
    world.ask(sender, place, "job");
    world.settle();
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
        assert_eq!(world.post_with("Report [0]").place, SHARED);
        world.settle();
    }
}

#[test]
fn a_job_reports_in_its_chat_after_the_chat_has_another_conversation() {
    for command in ["!new", "!use b"] {
        let world = with_job(OWNER, &ALONE);
        world.say(OWNER, &ALONE, command);
        world.post_with("fresh conversation");
        assert!(world.dsh().finish_job());
        assert_eq!(world.post_with("Report [0]").place, ALONE);
        world.settle();
    }
}

#[test]
fn a_job_of_an_earlier_conversation_is_listed_and_stopped_by_name_or_with_all() {
    for stops_all in [false, true] {
        let world = with_job(OWNER, &ALONE);
        world.say(OWNER, &ALONE, "!new");
        world.post_with("fresh conversation");
        world.say(OWNER, &ALONE, "!status");
        let status = world.post_with("job-").body;
        let name = &status[status.find("job-").unwrap()..][..8];
        world.say(OWNER, &ALONE, &format!("!stop {}", if stops_all { "all" } else { name }));
        world.post_with(if stops_all { "Jobs, goals and schedules: 1." } else { "Stopped job-" });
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
        world.settle();
    }
    world.end(End::Unload);
    world.start();
    world.settle();
    for (report, place, is_free) in [("Report [0]", &SHARED, true), ("Report [1]", &thread, false)] {
        assert!(world.dsh().finish_job());
        assert_eq!(world.post_with(report).place, *place);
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
        world.settle();
    }
    assert_eq!(world.post_with("ended the background job").content["m.mentions"]["user_ids"][0], GUESTS[0]);
}

#[test]
fn a_private_jobs_report_stays_out_of_a_room_that_a_guest_has_joined() {
    let world = with_job(OWNER, &ALONE);
    world.server.send_modify(|server| server.join(DIRECT, GUESTS[0]));
    world.post_with("no longer private");
    assert!(world.dsh().finish_job());
    world.post_with("is not posted");
    assert!(world.posts().iter().all(|post| !post.body.contains("Report")));
}

#[test]
fn a_long_answer_arrives_whole_while_uploads_fail_and_the_chat_goes_on() {
    let mut world = World::new();
    world.ask(OWNER, &ALONE, "long");
    world.post_with("Answer [0]");
    assert_eq!(world.posts().iter().map(|post| post.body.matches("words").count()).sum::<usize>(), 20_000);
    world.ask(OWNER, &ALONE, "");
    world.post_with("Answer [1]");
}

#[test]
fn a_move_ends_when_the_setting_changes_and_does_not_return_with_the_old_value() {
    let mut world = World::new();
    world.say(OWNER, &ALONE, "!use third");
    world.post_with("Now working in third");
    for workspace in ["b", "a"] {
        world.settings["workspaceId"] = workspace.into();
        world.save();
        world.pass(20);
    }
    world.ask(OWNER, &ALONE, "");
    world.settle();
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
    world.post_with("cannot say how the agent's turn ended");
    world.settle();
}

#[test]
fn a_power_cut_at_any_step_of_a_request_leaves_it_one_turn_and_one_outcome() {
    let mut world = World::new();
    for ticks in 0..16 {
        world.ask(OWNER, &ALONE, "call");
        world.pass(ticks);
        world.end(End::PowerCut);
        world.start();
        world.settle();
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
    world.post_with(&format!("Answer [{next}]"));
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
            world.post_with("Stopped all");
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
        world.settle();
    }
}

#[test]
fn a_job_that_a_turn_starts_after_a_reload_is_its_askers_although_the_homeserver_is_away() {
    let mut world = World::new();
    world.dsh().holds_slow_turns = true;
    world.ask(OWNER, &SHARED, "slow job");
    world.post_with("⏳");
    world.server.send_modify(|server| server.is_down = true);
    world.end(End::Unload);
    world.start();
    world.dsh().holds_slow_turns = false;
    assert!(world.until(|world| world.dsh().is_idle()));
    world.server.send_modify(|server| server.is_down = false);
    assert!(world.dsh().finish_job());
    assert_eq!(world.post_with("Report [0]").place, SHARED);
    world.settle();
}

#[test]
fn outside_a_private_room_progress_has_no_arguments_and_a_message_that_waits_is_marked_until_its_turn() {
    let mut world = World::new();
    let call = Act::Call("bash", json!({"command": "cat secret.txt"}));
    world.ask_with_script(OWNER, &SHARED, [call, Act::Pause, Act::Result(Ok("text".into())), Act::Say("Done.".into())]);
    world.post_with("⏳ Using the tool `bash`…");
    let next = world.ask(OWNER, &SHARED, "");
    let first = |world: &World, kind: &str| world.server.borrow().events.iter().find(|it| it["type"] == kind).cloned();
    assert!(world.until(|world| first(world, "m.reaction").is_some()));
    let mark = first(&world, "m.reaction").unwrap();
    assert_eq!(mark["content"]["m.relates_to"]["event_id"], world.requests[next].event_id);
    assert_eq!((&mark["content"]["m.relates_to"]["key"], first(&world, "m.room.redaction")), (&json!("⏳"), None));
    world.dsh().release();
    world.settle();
    assert!(world.until(|world| first(world, "m.room.redaction").is_some()), "the mark stayed");
    assert_eq!(first(&world, "m.room.redaction").unwrap()["content"]["redacts"], mark["event_id"]);
    assert!(world.posts().iter().all(|post| !post.content.to_string().contains("secret")));
}

#[test]
fn a_turn_that_fails_after_it_has_said_something_has_one_outcome() {
    let mut world = World::new();
    world.ask_with_script(OWNER, &ALONE, [Act::Say("On it.".into()), Act::Fail("SERVER")]);
    world.post_with("service is failing");
    world.settle();
}
