//! Polls, DSH's commands, `!retry` and `!status`.

use serde_json::{Value, json};

use super::dsh::Act;
use super::homeserver::{DIRECT, GUESTS, OWNER};
use super::world::{ALONE, End, SHARED, World};
use crate::bridge::served::request::{Answer, Choice, Question, Request};
use crate::matrix::events::poll;

fn events(world: &World, kind: &str) -> Vec<Value> {
    world.server.borrow().events.iter().filter(|event| event["type"] == kind).cloned().collect()
}

/// The turn of the owner's next request asks a question with so many choices.
fn ask_question(world: &mut World, choices: usize) {
    let number = world.ask_with_script(OWNER, &ALONE, [Act::Pause]);
    assert!(world.until(|world| world.dsh().turns.iter().any(|turn| turn.requests == [number])));
    world.pass(5);
    let options = (0..choices).map(|at| Choice { label: format!("Choice {at}"), description: None }).collect();
    let questions = vec![Question { question: "Which?".into(), options: Some(options), ..Question::default() }];
    let session_id = world.dsh().turns[0].session_id.clone();
    world.open_request(Request { id: "question".into(), session_id, questions, ..Request::default() });
    world.post_with("The agent asks: Which?");
}

#[test]
fn a_vote_answers_and_a_poll_that_a_crash_left_open_is_ended() {
    let mut world = World::new();
    ask_question(&mut world, 20);
    assert!(world.until(|world| !events(world, poll::START).is_empty()));
    let start = events(&world, poll::START).remove(0);
    let relation = json!({"rel_type": "m.reference", "event_id": start["event_id"]});
    let vote = json!({"m.selections": [start["content"][poll::START]["answers"][1]["id"]], "m.relates_to": relation});
    world.server.send_modify(|server| drop(server.add(DIRECT, OWNER, "m.poll.response", vote)));
    assert!(world.until(|world| !world.dsh().answers.is_empty()));
    assert!(matches!(&world.dsh().answers[..], [Answer::Replies { answers }] if answers[0].selected == ["Choice 1"]));
    world.end(End::Kill);
    world.start();
    assert!(world.until(|world| !events(world, poll::END).is_empty()));
    assert_eq!(events(&world, poll::END)[0]["content"]["m.relates_to"], relation);
}

#[test]
fn there_is_no_poll_with_too_many_choices_with_polls_off_or_with_little_allowance() {
    for case in ["choices", "off", "allowance"] {
        let mut world = World::unstarted();
        world.settings["polls"] = (case != "off").into();
        world.start();
        world.settle();
        if case == "allowance" {
            for _ in 0..10 {
                world.command(&ALONE, "!status", "needs you");
            }
        }
        ask_question(&mut world, if case == "choices" { 21 } else { 2 });
        world.pass(100);
        assert_eq!(events(&world, poll::START), [Value::Null; 0], "{case}");
    }
}

#[test]
fn a_command_of_dshs_keeps_its_place_and_only_a_private_room_sees_its_output() {
    let mut world = World::new();
    world.ask_with_script(OWNER, &ALONE, [Act::Pause, Act::Say("First.".into())]);
    world.say(OWNER, &ALONE, "！Deploy Staging");
    world.say(GUESTS[0], &SHARED, "/deploy production");
    world.pass(40);
    assert!(world.dsh().commands.is_empty());
    world.dsh().release();
    world.post_with("Done in /secret");
    assert_eq!(world.command(&SHARED, "/deploy", "/deploy").body, "DSH has run /deploy.");
    assert_eq!(world.dsh().commands, ["/deploy Staging", "/deploy"]);
}

#[test]
fn a_command_of_dshs_that_a_crash_cut_off_is_not_run_again() {
    let mut world = World::new();
    world.say(OWNER, &ALONE, "!deploy");
    while world.dsh().commands.is_empty() {
        world.pass(1);
    }
    world.end(End::PowerCut);
    world.start();
    world.post_with("It was not run again");
    assert_eq!(world.dsh().commands.len(), 1);
}

#[test]
fn a_guests_request_gains_no_rights_by_an_owners_retry() {
    for (sender, is_guest) in [(OWNER, false), (GUESTS[0], true)] {
        let mut world = World::new();
        world.ask_with_script(sender, &SHARED, [Act::Fail("SERVER")]);
        world.post_with("Send !retry to go on.");
        world.end(End::Kill);
        world.start();
        world.command(&SHARED, "!status", "Needs you: a turn did not finish (!retry)");
        world.command(&SHARED, "!retry", "Answer");
        assert_eq!(world.dsh().turns[1].id.ends_with("-ask"), is_guest);
        world.command(&SHARED, "!retry", "There is nothing to go on with.");
    }
}

#[test]
fn the_status_of_ten_chats_at_work_fits_a_phone() {
    let mut world = World::new();
    let call = Act::Call("bash", json!({"command": "cargo test --workspace --all-features -- --nocapture"}));
    for _ in 0..10 {
        let thread = (SHARED.0, Some(world.say(OWNER, &SHARED, "A topic")));
        world.ask_with_script(OWNER, &thread, [call.clone(), Act::Pause]);
    }
    assert!(world.until(|world| world.dsh().turns.len() == 10));
    world.pass(5);
    let status = world.command(&ALONE, "!status", "Elsewhere").body;
    assert!(status.starts_with("Nothing needs you.\n") && status.matches("Running cargo").count() == 10, "{status}");
    assert!(status.lines().map(|line| line.chars().count().div_ceil(44)).sum::<usize>() <= 20, "{status}");
}

#[test]
fn tokens_are_counted_once_however_the_plugin_ends() {
    for end in [End::Unload, End::Kill, End::PowerCut] {
        let mut world = World::new();
        world.ask_with_script(OWNER, &SHARED, [Act::Use(7), Act::Say("Done.".into())]);
        world.ask_with_script(OWNER, &ALONE, [Act::Use(1000), Act::Pause, Act::Use(200), Act::Say("Done.".into())]);
        world.post_with("Done.");
        world.pass(if end == End::Kill { 40 } else { 1 });
        world.end(end);
        world.dsh().release();
        world.pass(5);
        world.start();
        world.settle();
        let expected = if end == End::Unload { "1,200 here, 1,207 in all" } else { "1,000 here, 1,007 in all" };
        world.command(&ALONE, "!status", expected);
    }
}

#[test]
fn a_conversation_from_new_gets_the_rooms_permissions_even_after_a_restart() {
    let mut world = World::unstarted();
    world.settings["permissions"] = "read-only".into();
    world.start();
    world.settle();
    world.command(&ALONE, "!new", "Started a fresh");
    world.end(End::Kill);
    world.start();
    world.ask(OWNER, &ALONE, "");
    world.post_with("Answer");
    let dsh = world.dsh();
    assert_eq!(dsh.sessions[&dsh.turns[0].session_id].permissions.as_deref(), Some("read-only"));
}
