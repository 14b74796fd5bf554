//! The decision, as a table.

use ruma::{UserId, user_id};
use serde_json::{Value, json};

use super::addressing::Identity;
use super::decision::decide;
use super::facts::{Decision, Facts};
use crate::bridge::commands::table::{Parsed, Typed, parse};
use crate::bridge::policy::resolve::Role;
use crate::bridge::policy::settings::Settings;
use crate::bridge::served::quotes::Target;
use crate::matrix::crypto::status::Doubt;
use crate::matrix::events::message::tests::event;

const ME: &str = "@wren:hs.test";

/// Ann writes `content`, which replies to `answers`, in a main room with these settings.
fn decided(content: &Value, answers: Option<&str>, settings: &Value, change: impl FnOnce(&mut Facts<'_>)) -> Decision {
    let (event, settings) = (event(content.clone()), Settings::parse(settings).unwrap().for_room(&[], Role::MAIN));
    let target = answers.map(|sender| Target {
        event_id: "$t".try_into().unwrap(),
        sender: UserId::parse(sender).unwrap(),
        time: 0,
        thread: None,
        follows: None,
        is_reply: false,
        opening: None,
        links: String::new(),
        own_post_mark: None,
    });
    let me = Identity { user_id: user_id!("@wren:hs.test"), name: Some("Wren") };
    let mut facts = Facts {
        settings: &settings,
        me,
        encrypted: false,
        proven: settings.is_approver(&event.sender),
        unverified: None,
        unconfirmed: false,
        confirms: None,
        stale: false,
        expired: false,
        busy: false,
        own_turn: false,
        spoken: false,
        continues: false,
        target: target.as_ref(),
        open: &[],
        known_codes: &[],
    };
    change(&mut facts);
    decide(&event, facts)
}

fn typed(text: &str) -> Typed {
    let Some(Parsed::Command(typed)) = parse(text, false) else { panic!("{text} is no command") };
    typed
}

fn said(body: &str) -> Value {
    json!({"msgtype": "m.text", "body": body})
}

#[test]
fn triggers() {
    let mention = json!({"msgtype": "m.text", "body": "@[Little Bird] status?", "m.mentions": {"user_ids": [7, ME]}});
    let reply = json!({"msgtype": "m.text", "body": "> <@wren:hs.test> Wren here\n\ntea", "m.relates_to": {"m.in_reply_to": {"event_id": "$t"}}});
    for (name, content, answers, settings, expected) in [
        ("chatter", said("nice day"), None, Value::Null, false),
        ("mention", mention, None, Value::Null, true),
        ("label", said("ask Wren"), None, Value::Null, true),
        ("label in another case", said("a wren sang"), None, Value::Null, false),
        ("label in a word", said("Wrench"), None, Value::Null, true),
        ("typed ID", said("@wren:hs.test look"), None, json!({"nameMatch": "word"}), true),
        ("label switched off", said("ask Wren"), None, json!({"nameMatch": "off"}), false),
        ("respond to all", said("nice day"), None, json!({"respondToAll": true}), true),
        ("reply to us", reply.clone(), Some(ME), Value::Null, true),
        ("reply that only quotes us", reply.clone(), Some("@bo:hs.test"), Value::Null, false),
        ("reply that cannot be verified", reply, None, Value::Null, false),
        (
            "an owner, although not an allowed sender",
            said("Wren?"),
            None,
            json!({"owners": "@ann:hs.test", "allowedSenders": "@bo:b"}),
            true,
        ),
    ] {
        let decision = decided(&content, answers, &settings, |_| {});
        assert!(
            if expected { matches!(decision, Decision::Trigger(_)) } else { matches!(decision, Decision::Context(_)) },
            "{name}"
        );
    }
}

#[test]
fn a_links_address_goes_with_the_words_and_decides_nothing() {
    let owner = json!({"owners": "@ann:hs.test"});
    let linked = |body: &str| json!({"msgtype": "m.text", "body": body, "formatted_body": r#"<a href="https://x.test/Wren">this</a>"#});
    let whole = "read this\nLink (this): https://x.test/Wren";
    assert_eq!(decided(&linked("read this"), None, &owner, |_| {}), Decision::Context(whole.into()));
    assert_eq!(
        decided(&linked("!steer read this"), None, &owner, |facts| facts.busy = true),
        Decision::Immediate(Typed { words: whole.into(), ..typed("!steer go") })
    );
    // With no owners and `reply: tools`, nothing of the HTML is ever read.
    assert_eq!(decided(&linked("read this"), None, &Value::Null, |_| {}), Decision::Context("read this".into()));
}

#[test]
fn commands() {
    let (owner, approver) = (json!({"owners": "@ann:hs.test"}), json!({"approvers": "@ann:hs.test"}));
    let both = json!({"owners": "@bo:hs.test", "approvers": "@ann:hs.test"});
    let hint = |text: &str| Decision::Hint { text: text.into(), instead: None };
    let as_is: fn(&mut Facts<'_>) = |_| {};
    for (name, body, settings, change, expected) in [
        ("an owner's", "!new", &owner, as_is, Decision::Ordered(typed("!new"))),
        ("with no owners there is none", "!new", &approver, as_is, Decision::Context("!new".into())),
        ("an approver's", "!new", &both, as_is, hint("Only an owner can use that command.")),
        ("a guest's", "!new", &json!({"owners": "@bo:hs.test"}), as_is, hint("Only an owner can use that command.")),
        (
            "a guest's own turn",
            "Wren: !stop",
            &json!({"owners": "@bo:hs.test"}),
            |facts| facts.own_turn = true,
            Decision::Immediate(typed("!stop")),
        ),
        ("spoken", "!new", &owner, |facts| facts.spoken = true, Decision::Context("!new".into())),
        (
            "the first release ignores what follows",
            "!stop now",
            &approver,
            as_is,
            Decision::Immediate(Typed { words: "now".into(), ..typed("!stop") }),
        ),
        ("unproven", "!new", &owner, |facts| facts.proven = false, Decision::Unproven),
        (
            "from a verified owner's other session",
            "!new",
            &owner,
            |facts| facts.unverified = Some(Doubt::Unsigned),
            Decision::Unverified { doubt: Doubt::Unsigned, addressed: true },
        ),
        (
            "which may still stop a turn",
            "!stop",
            &owner,
            |facts| (facts.unverified, facts.busy) = (Some(Doubt::Unsigned), true),
            Decision::Immediate(typed("!stop")),
        ),
        (
            "in a room that is not confirmed and hears no guests",
            "Wren?",
            &json!({"owners": "@ann:hs.test", "guests": "none"}),
            |facts| (facts.unconfirmed, facts.proven) = (true, false),
            Decision::Unproven,
        ),
        ("missed, but in its place", "!new", &owner, |facts| facts.stale = true, Decision::Ordered(typed("!new"))),
        ("mistyped", "!nwe", &owner, as_is, hint("Did you mean this? !new: start a fresh conversation")),
        ("stop", "!stop", &approver, as_is, Decision::Immediate(typed("!stop"))),
        ("steer with no turn", "!steer go", &approver, as_is, Decision::Trigger("go".into())),
        ("steer", "!steer go", &approver, |facts| facts.busy = true, Decision::Immediate(typed("!steer go"))),
        ("an unheard guest", "Wren?", &json!({"guests": "none"}), as_is, Decision::Ignored),
    ] {
        assert_eq!(decided(&said(body), None, settings, change), expected, "{name}");
    }
}
