//! Random requests, jobs, tasks, commands, outages and crashes. `PARLEY_SEEDS=100..900` chooses the stories.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::homeserver::{DIRECT, GUESTS, OWNER, TEAM};
use super::promises;
use super::world::{End, Place, World};
use crate::git::tests::REPOSITORY;

/// Few enough that no guest reaches the hourly limit.
const REQUESTS: usize = 40;

/// As the task's agent would while it is open. Gives the file's name.
fn write_in_copy(world: &World, task: &Place) -> Option<String> {
    let file = format!("file-{}.txt", &task.1.as_ref()?[1..]);
    std::fs::write(world.open_copy(task)?.join(&file), "Work").ok().map(|()| file)
}

/// Gives the number of faults, and the promises that are broken.
fn story(seed: u64) -> (usize, Vec<String>) {
    let (mut random, mut world, mut faults) = (StdRng::seed_from_u64(seed), World::new(), 0);
    let thread = |room| (room, Some(world.say(OWNER, &(room, None), "A topic")));
    let mut places = vec![(DIRECT, None), (TEAM, None), thread(DIRECT), thread(TEAM), thread(TEAM)];
    // Real git is slow, so one story in ten has tasks.
    let (mut is_loaded, has_tasks, mut written) = (true, seed % 10 == 3, Vec::new());
    if has_tasks {
        world.sh(&format!("{REPOSITORY}; cp -R . ../b"));
    }
    while world.requests.len() < REQUESTS {
        if has_tasks && random.random_bool(0.08) {
            places.push(world.start_task([DIRECT, TEAM].choose(&mut random).unwrap(), " call job"));
        }
        if let Some(task) = places[5..].choose(&mut random).filter(|_| random.random_bool(0.25)) {
            written.extend(write_in_copy(&world, task));
            world.say(OWNER, task, ["!diff", "!merge", "!merge", "!drop"].choose(&mut random).unwrap());
        }
        let place = places.choose(&mut random).unwrap();
        match random.random_range(0..100) {
            0..50 => {
                let is_guest = place.0 == TEAM && random.random_bool(0.5);
                let sender = if is_guest { GUESTS.choose(&mut random).unwrap() } else { OWNER };
                world.ask(sender, place, ["", "call", "job", "call job", "findings call"].choose(&mut random).unwrap());
            }
            50..65 => drop(world.dsh().finish_job()),
            65..75 => {
                let command = ["!new", "!new", "!use b", "!use a", "!status", "!stop", "!stop", "!stop all"];
                world.say(OWNER, place, command.choose(&mut random).unwrap());
            }
            75..78 => {
                faults += 1;
                world.server.send_modify(|server| server.unanswered_sends += 1);
            }
            78..80 => {
                faults += 1;
                world.server.send_modify(|server| server.is_down = true);
            }
            80..86 if is_loaded => {
                (faults, is_loaded) = (faults + 1, false);
                // Most ends come while a message is being handed over, which takes only a few ticks.
                if random.random_bool(0.7) {
                    let number = world.ask(OWNER, place, "call");
                    let has_entered = |world: &World| world.dsh().turns.iter().any(|it| it.requests.contains(&number));
                    let ticks = (0..random.random_range(0..20)).take_while(|_| !has_entered(&world));
                    ticks.for_each(|_| world.pass(1));
                }
                world.end(*[End::Unload, End::Kill, End::PowerCut, End::PowerCut].choose(&mut random).unwrap());
            }
            _ => world.server.send_modify(|server| server.is_down = false),
        }
        if !is_loaded && random.random_bool(0.5) {
            is_loaded = true;
            world.start();
        }
        world.pass(*[0, 1, 2, 3, 5, 8, 13, 40].choose(&mut random).unwrap());
    }
    world.server.send_modify(|server| server.is_down = false);
    if !is_loaded {
        world.start();
    }
    let mut broken = promises::settle(&world);
    while broken.is_empty() && world.dsh().finish_job() {
        broken = promises::settle(&world);
    }
    if has_tasks {
        let kept = world.sh(&format!(
            "git log --all --name-only; git -C ../b log --all --name-only; ls -R '{}' || true",
            world.tasks().display()
        ));
        broken.extend(written.iter().filter(|file| !kept.contains(*file)).map(|file| format!("{file} is lost")));
    }
    if !broken.is_empty() {
        world
            .server
            .borrow()
            .events
            .iter()
            .for_each(|it| println!("{} {} {}", it["event_id"], it["room_id"], it["content"]));
    }
    (faults, broken)
}

#[test]
fn every_request_has_one_outcome_in_its_place_and_no_guest_goes_unasked() {
    let seeds = std::env::var("PARLEY_SEEDS").unwrap_or("0..12".into());
    let (first, end) = seeds.split_once("..").expect("PARLEY_SEEDS is a range, such as 100..900");
    let (seeds, mut faults, mut broken) = (first.parse().unwrap()..end.parse().unwrap(), 0, Vec::new());
    for seed in seeds.clone() {
        let (more, promises) = story(seed);
        faults += more;
        broken.extend(promises.into_iter().map(|promise| format!("seed {seed}: {promise}")));
    }
    println!("{} requests, {faults} faults, {} broken promises", seeds.count() * REQUESTS, broken.len());
    assert!(faults > 0 && broken.is_empty(), "{broken:#?}");
}

/// Each has a crash just after a job's report has opened a turn.
#[test]
fn stories_that_once_broke_a_promise() {
    assert_eq!([21469, 23245].map(|seed| story(seed).1).concat(), [""; 0]);
}
