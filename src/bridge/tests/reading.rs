//! Each request is heard once and in order, whatever the homeserver does to syncs and pages.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::homeserver::{DIRECT, OWNER, Reply, with_parameter};
use super::paging::Paging;
use super::world::{ALONE, End, SHARED, World};
use crate::bridge::status::codes::Detail;
use crate::support::{lock, now};

fn heard(world: &World) -> Vec<usize> {
    world.dsh().turns.iter().flat_map(|turn| turn.requests.clone()).collect()
}

#[track_caller]
fn hears(world: &World, expected: impl IntoIterator<Item = usize>) {
    let expected = Vec::from_iter(expected);
    world.until(|world| heard(world).len() >= expected.len() && world.is_settled());
    assert_eq!(heard(world), expected);
}

fn write(world: &mut World, count: usize) {
    for _ in 0..count {
        world.ask(OWNER, &ALONE, "");
    }
}

/// The requests are written while the plugin is not loaded.
fn miss(world: &mut World, count: usize) {
    world.end(End::Unload);
    write(world, count);
    world.start();
}

/// The bridge has started in a room with a request in its history, and no sync has come through.
fn before_the_first_sync() -> World {
    let mut world = World::unstarted();
    world.say(OWNER, &ALONE, "req-999 is history");
    world
        .server
        .send_modify(|server| server.events.iter_mut().for_each(|it| it["origin_server_ts"] = json!(now() - 60_000)));
    world.intercept(|path, url, forward| if path.ends_with("/sync") { None } else { forward(url) });
    world.start();
    assert!(world.until(|world| world.status().detail == Some(Detail::ServerUnreachable)));
    world
}

/// Unloads the plugin, and leaves the journal as it is after 8,192 later events.
fn forget_what_was_heard(world: &mut World) {
    let before = heard(world);
    world.server.send_modify(|server| drop(server.add(DIRECT, OWNER, "test.filler", json!({}))));
    hears(world, before);
    world.end(End::Unload);
    world.change_journal(
        "DELETE FROM seen WHERE position < (SELECT max(position) FROM seen AS s WHERE s.room = seen.room)",
    );
}

fn is_page(path: &str) -> bool {
    path.ends_with("/messages")
}

/// Changes the events of a page.
fn rewrite(mut reply: Reply, change: impl FnOnce(&mut Vec<Value>)) -> Reply {
    if let Some(page) = reply.as_mut()?.1.get_mut("chunk").and_then(Value::as_array_mut) {
        change(page);
    }
    reply
}

/// From now on the server pages in this way, and fails each page that holds these words.
fn fail_pages_with(world: &World, words: &'static str, paging: Option<Paging>) {
    world.intercept(move |path, url, forward| {
        let reply = match paging {
            Some(paging) => paging.proxy(true)(path, url, forward),
            None => forward(url),
        }?;
        Some(if is_page(path) && reply.1.to_string().contains(words) { (500, json!({})) } else { reply })
    });
}

#[test]
fn the_gap_of_a_limited_sync_is_filled_in_order() {
    let mut world = World::new();
    write(&mut world, 2);
    for _ in 0..60 {
        world.server.send_modify(|server| drop(server.add(DIRECT, OWNER, "test.filler", json!({}))));
    }
    write(&mut world, 1);
    hears(&world, 0..3);
}

#[test]
fn an_event_for_which_every_page_fails_holds_up_no_other_and_is_heard_once_the_server_gives_it() {
    let mut world = World::new();
    fail_pages_with(&world, "req-2", None);
    miss(&mut world, 5);
    hears(&world, [0, 1, 3, 4]);
    world.mend();
    hears(&world, [0, 1, 3, 4, 2]);
}

#[test]
fn a_gap_that_the_server_refuses_is_named_in_the_room_and_asked_for_again_after_a_restart() {
    let mut world = World::new();
    world.intercept(|path, url, forward| match is_page(path) {
        true => Some((403, json!({"errcode": "M_FORBIDDEN"}))),
        false => forward(url),
    });
    miss(&mut world, 3);
    hears(&world, [2]);
    assert_eq!(world.post_with("could not fetch some").place, ALONE);
    world.end(End::Kill);
    world.mend();
    world.start();
    hears(&world, [2, 0, 1]);
}

#[test]
fn the_beginning_of_a_new_room_comes_late_with_nothing_lost_and_nothing_repeated_that_the_journal_has_forgotten() {
    // With 102 requests, the second search has a page of 100 that ends just where the history does.
    let cases = [(3, "req-0", 1), (3, "req-999", 0), (102, "req-99 ", 100)];
    for paging in [None, Some(Paging::Tuwunel), Some(Paging::Dendrite)] {
        for (count, failing, late) in cases {
            println!("{paging:?}: of {count} requests, each page with {failing} fails");
            let mut world = before_the_first_sync();
            write(&mut world, count);
            fail_pages_with(&world, failing, paging);
            hears(&world, late..count);
            forget_what_was_heard(&mut world);
            match paging {
                Some(paging) => world.intercept(paging.proxy(true)),
                None => world.mend(),
            }
            world.start();
            world.pass_minutes(1);
            hears(&world, (late..count).chain(0..late));
        }
    }
}

#[test]
fn the_event_at_which_the_search_for_a_beginning_stops_is_heard_after_its_commit_has_failed() {
    for end in [None, Some(End::Kill)] {
        let mut world = before_the_first_sync();
        write(&mut world, 3);
        let sql =
            "CREATE TRIGGER full BEFORE INSERT ON seen WHEN NEW.id LIKE '$%' BEGIN SELECT RAISE(FAIL, 'full'); END";
        world.journal().execute_batch(sql).unwrap();
        fail_pages_with(&world, "req-0", Some(Paging::Tuwunel));
        world.pass_minutes(2);
        assert!(heard(&world).is_empty());
        world.journal().execute_batch("DROP TRIGGER full").unwrap();
        if let Some(end) = end {
            world.end(end);
            world.start();
        }
        hears(&world, 1..3);
        world.intercept(Paging::Tuwunel.proxy(true));
        hears(&world, [1, 2, 0]);
    }
}

#[test]
fn what_lies_before_that_event_is_heard_though_the_journal_fails_just_after_its_commit() {
    for end in [None, Some(End::Kill)] {
        let mut world = before_the_first_sync();
        write(&mut world, 102);
        let sql = "CREATE TRIGGER full BEFORE UPDATE OF facts ON room
            WHEN OLD.facts ->> 'start' NOTNULL AND NEW.facts ->> 'start' ISNULL BEGIN SELECT RAISE(FAIL, 'full'); END";
        world.journal().execute_batch(sql).unwrap();
        fail_pages_with(&world, "req-99 ", Some(Paging::Tuwunel));
        world.pass_minutes(2);
        assert!(world.journal().prepare("SELECT 1 FROM seen WHERE id LIKE '$%'").unwrap().exists([]).unwrap());
        world.journal().execute_batch("DROP TRIGGER full").unwrap();
        world.intercept(Paging::Tuwunel.proxy(true));
        if let Some(end) = end {
            world.end(end);
            world.start();
        }
        hears(&world, (100..102).chain(0..100));
        assert_eq!(world.post_with("could not fetch some").place, ALONE);
    }
}

#[test]
fn a_page_that_is_too_large_is_fetched_in_parts() {
    let mut world = World::new();
    world.intercept(|_, url, forward| {
        rewrite(forward(url), |page| {
            if page.len() > 16 {
                page[0]["padding"] = "x".repeat(33 << 20).into();
            }
        })
    });
    miss(&mut world, 17);
    hears(&world, 0..17);
    assert!(world.posts().iter().all(|post| !post.body.contains("could not fetch")));
}

#[test]
fn a_gap_of_many_pages_arrives_in_order_and_is_fetched_twice_only_where_it_is_too_large_to_keep() {
    const PAGE: usize = 5;
    let mut world = World::new();
    let mut fetched_again = |padding: usize| {
        let fetched = Arc::new(Mutex::new(Vec::new()));
        let noted = fetched.clone();
        world.intercept(move |path, url, forward| {
            if !is_page(path) {
                return forward(url);
            }
            rewrite(forward(&with_parameter(url, "limit", Some(PAGE))), |page| {
                page.iter_mut().for_each(|event| event["padding"] = "x".repeat(padding).into());
                lock(&noted).extend(page.iter().map(|event| event["event_id"].to_string()));
            })
        });
        miss(&mut world, 8 * PAGE + 2);
        hears(&world, 0..world.requests.len());
        let fetched = lock(&fetched);
        fetched.len() - fetched.iter().collect::<HashSet<_>>().len()
    };
    assert_eq!(fetched_again(0), 0);
    assert!(fetched_again(400_000) > PAGE);
}

fn loses_and_repeats_nothing(paging: Paging) {
    let mut world = before_the_first_sync();
    write(&mut world, 1);
    world.intercept(paging.proxy(true));
    hears(&world, [0]);
    for (count, is_at_event) in [(1, true), (3, false), (130, paging == Paging::Tuwunel)] {
        world.intercept(paging.proxy(is_at_event));
        miss(&mut world, count);
        hears(&world, 0..world.requests.len());
    }
}

#[test]
fn a_server_that_pages_as_tuwunel_does_loses_and_repeats_nothing_from_the_first_read_on() {
    loses_and_repeats_nothing(Paging::Tuwunel);
}

#[test]
fn a_server_that_pages_as_dendrite_does_loses_and_repeats_nothing_from_the_first_read_on() {
    loses_and_repeats_nothing(Paging::Dendrite);
}

#[track_caller]
fn is_named_and_mended(world: &mut World, detail: Detail) {
    assert_eq!(world.status().detail, None);
    world.say(OWNER, &SHARED, "This ends the poll that is open.");
    assert!(world.until(|world| world.status().detail == Some(detail)), "{detail:?} is not named");
    write(world, 1);
    world.mend();
    hears(world, [0]);
    assert_eq!(world.status().detail, None);
}

#[test]
fn a_poll_that_hangs_is_given_up() {
    let mut world = World::new();
    world.server.send_modify(|server| server.hangs = true);
    is_named_and_mended(&mut world, Detail::ServerUnreachable);
}

#[test]
fn a_sync_past_the_size_bound_is_given_up() {
    let mut world = World::new();
    let is_sent = AtomicBool::new(false);
    world.intercept(move |path, url, forward| {
        let mut reply = forward(url)?;
        if path.ends_with("/sync") && !is_sent.swap(true, Ordering::Relaxed) {
            reply.1["padding"] = "x".repeat(33 << 20).into();
        }
        Some(reply)
    });
    is_named_and_mended(&mut world, Detail::ServerError);
}

#[test]
fn past_5000_waiting_requests_newer_events_stay_on_the_server_and_come_once_there_is_room() {
    let room = |world: &World| {
        let mut rooms = world.status().rooms.into_iter().flatten();
        rooms.find(|room| room.room_id == DIRECT).unwrap_or_default()
    };
    let mut world = World::new();
    world.dsh().holds_slow_turns = true;
    world.ask(OWNER, &ALONE, "slow");
    assert!(world.until(|world| !world.dsh().turns.is_empty()));
    miss(&mut world, 5600);
    assert!(world.until(|world| room(world).counters.waiting >= 5000));
    write(&mut world, 1);
    world.pass(100);
    let full = room(&world);
    assert_eq!(full.detail, Some(Detail::BacklogFull));
    assert!(full.counters.waiting < 5600);
    world.dsh().holds_slow_turns = false;
    hears(&world, 0..world.requests.len());
    assert_eq!(room(&world).detail, None);
}
