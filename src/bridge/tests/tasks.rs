//! Tasks, with real git. What git itself does is in `src/git/tests.rs`.

use serde_json::{Value, json};

use super::homeserver::{DIRECT, GUESTS, OWNER, TEAM};
use super::world::{ALONE, End, Place, SHARED, World};
use crate::files;
use crate::git::tests::{REPOSITORY, sh};

fn in_repository() -> World {
    let world = World::new();
    world.sh(REPOSITORY);
    world
}

/// The task `req-0`, which has answered and written the file `c`.
fn with_task() -> (World, Place) {
    let mut world = in_repository();
    let thread = world.start_task(DIRECT, "");
    world.settle();
    sh(&world.tasks(), "echo new > $(echo task-*/req-0)/c");
    (world, thread)
}

fn copies(world: &World) -> usize {
    files::names(&world.tasks()).filter(|name| name.starts_with("task-")).count()
}

#[track_caller]
fn assert_nothing_is_left(world: &World) {
    assert!(world.until(|world| copies(world) == 0 && world.dsh().workspaces.len() == 3), "{:#?}", world.posts());
}

/// Has `story` crash after each number of ticks in turn, until one in which the room had `last_words` before that.
fn crash_at_each_step(last_words: &str, begin: impl Fn() -> World, check: impl Fn(&World)) {
    for ticks in 1.. {
        let mut world = begin();
        world.pass(ticks);
        let was_done = world.posts().iter().any(|post| post.body.contains(last_words));
        world.end(End::PowerCut);
        world.start();
        world.post_with(last_words);
        world.settle();
        check(&world);
        if was_done && ticks > 3 {
            break;
        }
    }
}

#[test]
fn a_crash_at_any_step_of_a_start_leaves_one_task_that_answers_once() {
    let begin = || {
        let mut world = in_repository();
        world.start_task(DIRECT, "");
        world
    };
    crash_at_each_step("Started from main", begin, |world| {
        assert_eq!((copies(world), &*world.sh("git branch")), (1, "* main\n  task/req-0"));
        assert_eq!(world.posts().len(), 2, "{:#?}", world.posts());
    });
}

#[test]
fn a_crash_at_any_step_of_a_merge_or_a_drop_loses_nothing_and_leaves_nothing() {
    for (command, words, expected) in [
        ("!merge", "Merged into main", "* main\n2\nnew"),
        ("!drop", "kept in task/req-0.", "* main\n  task/req-0\n2\nnew"),
    ] {
        let begin = || {
            let (world, thread) = with_task();
            world.command(&thread, "!diff", "+new");
            world.settle();
            world.say(OWNER, &thread, command);
            // A command that acts at once is not stored until it has been acted on.
            while !world.has_task_that_ends() {
                world.pass(1);
            }
            world
        };
        crash_at_each_step(words, begin, |world| {
            assert_nothing_is_left(world);
            let last = "$(git branch --format='%(refname)' | tail -1)";
            assert_eq!(
                world.sh(&format!("git branch; git rev-list --count {last}; git show {last}:c; git status -s")),
                expected
            );
            assert_eq!(world.posts().iter().filter(|post| post.body.contains(words)).count(), 1);
        });
    }
}

#[test]
fn only_an_owner_merges_and_only_what_was_last_shown() {
    let mut world = in_repository();
    world.start_task(TEAM, "");
    world.settle();
    world.command(&SHARED, "!merge req-0", "The task has changed nothing");
    for (text, shown) in [("one", "+one"), ("two", "+two")] {
        sh(&world.tasks(), &format!("echo {text} > $(echo task-*/req-0)/c"));
        assert!(
            world.command(&SHARED, "!merge req-0", shown).body.ends_with("Send !merge again to take exactly this.")
        );
        world.settle();
    }
    world.say(GUESTS[0], &SHARED, "!merge req-0");
    world.post_with("Only an owner");
    assert_eq!(world.sh("git rev-list --count HEAD"), "1");
    world.command(&SHARED, "!merge [req-0]。", "Merged into main");
    assert_eq!(world.sh("cat c"), "two");
    assert_nothing_is_left(&world);
}

#[test]
fn eight_tasks_run_twenty_wait_to_be_ended_and_the_room_stays_free() {
    let mut world = in_repository();
    world.dsh().holds_slow_turns = true;
    (0..20).for_each(|_| drop(world.start_task(DIRECT, " slow")));
    world.command(&ALONE, "!task one more", "This room has 20 tasks");
    assert!(
        world.until(|world| world.posts().iter().filter(|post| post.body.contains("waits for its turn")).count() == 12)
    );
    assert!(world.until(|world| world.dsh().turns.len() >= 8));
    world.ask(OWNER, &ALONE, "");
    assert_eq!(world.post_with("Answer [20]").place, ALONE);
    assert_eq!((world.dsh().turns.len(), copies(&world)), (9, 20));
    world.dsh().holds_slow_turns = false;
    world.settle();
}

#[test]
fn a_task_that_cannot_start_says_why_and_leaves_nothing() {
    let world = World::new();
    for (script, words) in [("true", "the workspace is in none"), ("git init -q", "has none yet")] {
        world.sh(script);
        world.command(&ALONE, "!task --help", words);
        assert_nothing_is_left(&world);
    }
    let thread = (DIRECT, Some(world.say(OWNER, &ALONE, "A topic")));
    world.command(&thread, "!task this", "outside any thread");
    assert!(!world.command(&ALONE, "!status", "needs you").body.contains("help"));
}

#[test]
fn files_before_and_after_the_request_and_a_plain_reply_reach_the_task() {
    let mut world = in_repository();
    let file =
        |world: &World, name| world.send(OWNER, &ALONE, json!({"msgtype": "m.file", "body": name, "url": "mxc://a/b"}));
    file(&world, "before.txt");
    let thread = world.start_task(DIRECT, "");
    file(&world, "after.txt");
    world.settle();
    let is_answer = |event: &&Value| event["content"]["body"] == "[req-0] Answer [0]";
    let root = world.server.borrow().events.iter().find(is_answer).unwrap()["event_id"].clone();
    let reply = json!({"msgtype": "m.text", "body": "And more", "m.relates_to": {"m.in_reply_to": {"event_id": root}}});
    world.send(OWNER, &ALONE, reply);
    assert!(
        world.until(|world| world.posts().last().is_some_and(|post| post.body == "Answer []" && post.place == thread)),
        "{:#?}",
        world.posts()
    );
    let dsh = world.dsh();
    let read = dsh.turns.iter().flat_map(|turn| turn.envelopes.clone()).collect::<String>();
    assert!(
        dsh.sessions.len() == 1 && ["before.txt", "after.txt", "And more"].iter().all(|it| read.contains(it)),
        "{read}"
    );
}
