//! A request that comes in several events.

use serde_json::json;

use super::dsh::Act;
use super::homeserver::{AGENT, DIRECT, GUESTS, OWNER};
use super::world::{ALONE, End, Place, SHARED, TICK, World};

impl World {
    fn photo(&self, sender: &str, place: &Place, name: &str) -> String {
        self.send(sender, place, json!({"msgtype": "m.image", "body": format!("{name}.png")}))
    }

    /// With no caption, as a reply to the agent has.
    fn addressed_photo(&self, sender: &str, name: &str) {
        let content = json!({"msgtype": "m.image", "body": format!("{name}.png"), "m.mentions": {"user_ids": [AGENT]}});
        self.send(sender, &SHARED, content);
    }

    fn pass_seconds(&self, seconds: u32) {
        self.pass(seconds * 1000 / TICK.as_millis() as u32);
    }

    /// For each turn so far, those of `words` that it was given.
    fn given(&self, words: &str) -> Vec<String> {
        let found = |text: String| words.split(' ').filter(|word| text.contains(word)).collect::<Vec<_>>().join(" ");
        self.dsh().turns.iter().map(|turn| found(turn.envelopes.concat())).collect()
    }

    fn answers(&self) -> Vec<String> {
        self.posts().into_iter().map(|post| post.body).filter(|body| body.contains("Answer")).collect()
    }

    /// A question whose turn stands still, before or after it has written an answer.
    fn ask_and_pause(&mut self, sender: &'static str, place: &Place, has_answered: bool) {
        let turns = self.dsh().turns.len();
        let answer = Act::Say("Answer in haste".into());
        self.ask_with_script(sender, place, if has_answered { [answer, Act::Pause] } else { [Act::Pause, answer] });
        assert!(self.until(|world| world.dsh().turns.len() > turns));
    }

    fn release(&self) {
        self.pass_seconds(1);
        self.dsh().release();
        self.settle();
    }
}

#[test]
fn photos_wait_for_each_other_and_for_their_question_and_text_waits_for_nothing() {
    let mut world = World::new();
    world.ask(OWNER, &ALONE, "");
    world.pass_seconds(1);
    assert_eq!((world.dsh().turns.len(), world.server.borrow().typing_syncs), (1, 0));

    for name in ["a", "b", "c"] {
        world.photo(OWNER, &ALONE, name);
        world.pass_seconds(3);
    }
    world.settle();
    world.photo(OWNER, &ALONE, "d");
    world.pass_seconds(3);
    world.ask(OWNER, &ALONE, "");
    world.pass_seconds(1);
    world.send(OWNER, &ALONE, json!({"msgtype": "m.image", "body": "a caption", "filename": "e.png"}));
    world.pass_seconds(1);
    assert_eq!(world.given("a.png b.png c.png d.png req-1 e.png"), ["", "a.png b.png c.png", "d.png req-1", "e.png"]);
}

#[test]
fn a_photo_waits_while_its_own_sender_types_but_not_for_ever() {
    let world = World::new();
    let turns_after = |seconds| (world.pass_seconds(seconds), world.dsh().turns.len()).1;
    world.set_typing(DIRECT, &[OWNER]);
    world.photo(OWNER, &ALONE, "a");
    assert_eq!([turns_after(55), turns_after(10)], [0, 1]);
    world.set_typing(DIRECT, &[AGENT]);
    world.photo(OWNER, &ALONE, "b");
    assert_eq!([turns_after(3), turns_after(3)], [1, 2]);
}

#[test]
fn a_photo_that_waits_outlasts_a_crash_and_still_meets_its_question() {
    for end in [End::Unload, End::Kill, End::PowerCut] {
        let mut world = World::new();
        world.addressed_photo(GUESTS[0], "a");
        world.pass_seconds(2);
        world.end(end);
        world.start();
        world.pass_seconds(2);
        world.say(GUESTS[0], &SHARED, "which-bird");
        world.settle();
        assert_eq!(world.given("a.png which-bird"), ["a.png which-bird"], "{end:?}");
    }
}

#[test]
fn photos_that_follow_their_question_join_its_turn_whose_first_answer_is_not_posted() {
    for (sender, place) in [(OWNER, ALONE), (GUESTS[0], SHARED), (OWNER, (SHARED.0, Some("$0".to_owned())))] {
        let mut world = World::new();
        world.ask_and_pause(sender, &place, true);
        world.photo(sender, &place, "a");
        world.photo(sender, &place, "b");
        world.release();
        assert_eq!(world.given("req-0 a.png b.png"), ["req-0 a.png b.png"]);
        assert_eq!(world.answers(), ["Answer [0]"]);
    }
}

#[test]
fn nobody_elses_file_joins_a_turn_and_nobody_elses_text_waits_for_a_file() {
    let mut world = World::new();
    world.ask_and_pause(OWNER, &SHARED, true);
    world.addressed_photo(GUESTS[0], "a");
    world.release();
    world.addressed_photo(GUESTS[0], "b");
    world.pass_seconds(1);
    world.ask(OWNER, &SHARED, "");
    world.pass_seconds(2);
    assert_eq!(world.given("req-0 a.png b.png req-1"), ["req-0", "a.png", "b.png", "req-1"]);
}

#[test]
fn what_is_not_addressed_stays_background_unless_it_goes_on_with_an_open_request() {
    let mut world = World::new();
    world.ask_and_pause(OWNER, &SHARED, true);
    world.say(OWNER, &SHARED, "lunch?");
    world.photo(GUESTS[0], &SHARED, "a");
    world.send(OWNER, &SHARED, json!({"msgtype": "m.image", "body": "b.png", "m.mentions": {"user_ids": [GUESTS[0]]}}));
    world.release();
    world.photo(OWNER, &SHARED, "c");
    world.settle();
    assert_eq!(world.given("req-0 lunch .png"), ["req-0"]);
    assert_eq!(world.answers(), ["Answer in haste"]);
}

#[test]
fn a_photo_that_the_turn_does_not_take_gets_its_own_unless_it_is_deleted() {
    let mut world = World::new();
    world.ask_and_pause(OWNER, &ALONE, false);
    world.photo(OWNER, &ALONE, "a");
    world.pass_seconds(1);
    world.say(OWNER, &ALONE, "!stop");
    world.settle();
    world.ask_and_pause(OWNER, &ALONE, false);
    let photo = world.photo(OWNER, &ALONE, "b");
    world.pass_seconds(1);
    world.server.send_modify(|server| drop(server.add(DIRECT, OWNER, "m.room.redaction", json!({"redacts": photo}))));
    world.release();
    assert_eq!(world.given("req-0 a.png req-1 b.png"), ["req-0", "a.png", "req-1"]);
}

#[test]
fn a_photo_is_given_once_wherever_a_crash_meets_its_joining() {
    for (end, ticks) in [End::Unload, End::PowerCut].into_iter().flat_map(|end| (0..8).map(move |ticks| (end, ticks))) {
        let mut world = World::new();
        world.ask_and_pause(OWNER, &ALONE, false);
        world.pass_seconds(1);
        world.photo(OWNER, &ALONE, "a");
        world.pass(ticks.min(3));
        if ticks > 3 {
            world.dsh().release();
            world.pass(ticks - 3);
        }
        world.end(end);
        world.start();
        world.release();
        let envelopes = world.dsh().turns.iter().flat_map(|turn| turn.envelopes.clone()).collect::<String>();
        assert_eq!(envelopes.matches("a.png").count(), 1, "{end:?} after {ticks}");
    }
}
