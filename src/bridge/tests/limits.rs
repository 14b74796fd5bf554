//! How much one member can make the agent and the bridge do.

use super::homeserver::GUESTS;
use super::world::{SHARED, World};

#[test]
fn a_guest_opens_20_turns_an_hour_gets_one_notice_and_cannot_make_the_bridge_flood_the_room() {
    let mut world = World::new();
    for _ in 0..20 {
        world.ask(GUESTS[0], &SHARED, "");
        world.settle();
    }
    for count in 0..8 {
        world.say(GUESTS[0], &SHARED, if count % 4 == 0 { "req-999" } else { "!new" });
    }
    world.post_with("20 times an hour");
    world.pass(400);
    let count = |words: &str| world.posts().iter().filter(|post| post.body.contains(words)).count();
    assert_eq!([count("20 times an hour"), count("Only an owner can use that command."), count("")], [1, 3, 24]);
    assert_eq!(world.dsh().turns.len(), 20);
}
