//! Whether a message is addressed to the agent, and what of its text the agent reads.

use ruma::UserId;

use crate::bridge::policy::room::{NameMatch, Policy};
use crate::bridge::served::spelling;
use crate::matrix::events::message::{Message, is_link_to};

/// The bridge's own account in the room.
#[derive(Clone, Copy)]
pub struct Identity<'a> {
    pub user_id: &'a UserId,
    pub name: Option<&'a str>,
}

/// `answers` is the verified author of the event that the message replies to.
pub fn is_trigger(message: &Message<'_>, answers: Option<&UserId>, me: Identity<'_>, settings: &Policy) -> bool {
    settings.respond_to_all
        || message.mentions(me.user_id)
        || answers == Some(me.user_id)
        || (settings.name_match == NameMatch::Word && without_id(&message.text, me.user_id) != message.text)
        || me.name.is_some_and(|name| names(&message.text, name, settings.name_match))
}

/// Counts agents' triggers since a person last wrote, so that two agents cannot keep each other awake.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LoopGuard(pub u32);

impl LoopGuard {
    /// Notes an eligible message, and tells whether it still is a trigger.
    pub fn pass(&mut self, trigger: bool, from_agent: bool, limit: u32) -> bool {
        let passes = trigger && (!from_agent || self.0 < limit);
        self.0 = if from_agent { self.0 + u32::from(passes) } else { 0 };
        passes
    }
}

fn names(text: &str, name: &str, how: NameMatch) -> bool {
    match how {
        NameMatch::Off => false,
        NameMatch::Substring => text.contains(name),
        NameMatch::Word => {
            let (text, name) = (&text.to_lowercase(), &name.to_lowercase());
            let addresses = addresses(text);
            text.match_indices(name).any(|(start, _)| {
                let end = start + name.len();
                let next_address = addresses.get(addresses.partition_point(|address| address.end <= start));
                next_address.is_none_or(|address| address.start >= end)
                    && !one_word(text[..start].chars().next_back(), name.chars().next())
                    && !one_word(name.chars().next_back(), text[end..].chars().next())
            })
        }
    }
}

/// The spans of URLs, mail addresses and Matrix IDs, in order.
fn addresses(text: &str) -> Vec<std::ops::Range<usize>> {
    // A script without spaces may begin right after an address, or be the path of a URL.
    let ends = |c: char| c.is_whitespace() || matches!(c, '，' | '。' | '！' | '？' | '、' | '；' | '（' | '）');
    let mut spans = Vec::new();
    let mut start = 0;
    for word in text.split_inclusive(ends) {
        let address = word.trim_start_matches(|c: char| !c.is_ascii());
        let ascii = address.split(|c: char| !c.is_ascii()).next().unwrap_or_default().trim_end();
        let is_url = ascii.contains("://") || ascii.starts_with("www.") || followed(ascii, &['.'], '/');
        let is_id = followed(ascii.trim_end_matches(':'), &['@', '#', '!'], ':')
            || followed(ascii.trim_end_matches('.'), &['@'], '.');
        let from = start + word.len() - address.len();
        if is_url || is_id {
            spans.push(from..from + if is_url { address.len() } else { ascii.len() });
        }
        start += word.len();
    }
    spans
}

fn followed(word: &str, first: &[char], then: char) -> bool {
    word.split_once(first).is_some_and(|(_, rest)| rest.contains(then))
}

fn one_word(left: Option<char>, right: Option<char>) -> bool {
    let in_spaced_word = |c: char| (c.is_alphanumeric() || c == '_') && !is_unspaced(c);
    left.is_some_and(in_spaced_word) && right.is_some_and(in_spaced_word)
}

/// Scripts that put no space around a name: Thai, Lao, Tibetan, Burmese, Khmer, Japanese, Chinese and Korean.
fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c),
        0xe00..=0x109f | 0x1100..=0x11ff | 0x1780..=0x17ff | 0x2e80..=0x9fff | 0xac00..=0xd7af | 0xf900..=0xfaff
        | 0xff66..=0xffdc | 0x20000..=0x323af)
}

/// The text without the mention that a client has written into it, unless nothing else would be left.
pub fn without_mention(message: &Message<'_>, me: Identity<'_>) -> String {
    let text = without_id(&message.text, me.user_id);
    // "Wren is slow" needs its subject.
    let rest = after_name(&text, message, me).filter(|(_, set_off)| *set_off && message.mentions(me.user_id));
    let rest = rest.map_or(&*text, |(rest, _)| rest);
    if rest.trim().is_empty() { message.text.to_string() } else { rest.to_owned() }
}

/// What follows any mention or name that the message opens with, which is where a command or an answer begins.
pub fn after_address(message: &Message<'_>, me: Identity<'_>) -> String {
    let text = without_id(&message.text, me.user_id);
    let rest = after_name(&text, message, me).map_or(&*text, |(rest, _)| rest).trim();
    // A client puts the mention wherever the cursor is.
    let names = [message.link_text(me.user_id), me.name].into_iter().flatten().filter(|_| message.mentions(me.user_id));
    let before = names.filter_map(|name| rest.strip_suffix(name)?.trim_end_matches('@').strip_suffix(' ')).next();
    before.unwrap_or(rest).to_owned()
}

/// Whether it is a file whose caption says nothing, or only whom it is for.
pub fn is_bare_file(message: &Message<'_>, me: Identity<'_>) -> bool {
    let is_only_address =
        || after_name(&format!("{} ", message.text), message, me).is_some_and(|(rest, _)| rest.trim().is_empty());
    message.file.is_some() && (without_id(&message.text, me.user_id).trim().is_empty() || is_only_address())
}

fn sets_off(c: char) -> bool {
    matches!(spelling::plain(c), Some(':' | ','))
}

/// Also tells whether the name was set off from the rest, by `@` or by punctuation.
fn after_name<'a>(text: &'a str, message: &Message<'_>, me: Identity<'_>) -> Option<(&'a str, bool)> {
    let names = [message.link_text(me.user_id), me.name].into_iter().flatten().filter(|name| !name.is_empty());
    names.flat_map(|name| [format!("@[{name}]"), format!("@{name}"), name.to_owned()]).find_map(|form| {
        let (start, rest) = text
            .trim_start()
            .split_at_checked(form.len())
            .filter(|(start, _)| start.to_lowercase() == form.to_lowercase())?;
        let words = rest.strip_prefix(sets_off);
        let is_whole = words.is_some() || rest.starts_with(char::is_whitespace);
        is_whole.then(|| (words.unwrap_or(rest).trim_start_matches(' '), words.is_some() || start.starts_with('@')))
    })
}

/// Takes out our user ID, typed or as a Markdown link.
fn without_id(text: &str, user_id: &UserId) -> String {
    let mut unlinked = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("](") {
        let link = before.rfind('[').zip(after.split_once(')')).filter(|(_, (target, _))| is_link_to(target, user_id));
        match link {
            Some((start, _)) => unlinked.extend([&before[..start], user_id.as_str()]),
            None => unlinked.extend([before, "]("]),
        }
        rest = link.map_or(after, |(_, (_, rest))| rest);
    }
    let (text, user_id) = (&(unlinked + rest), user_id.as_str());
    let continues_id = |rest: &str| {
        let next = rest.strip_prefix(['.', '-']).unwrap_or(rest);
        next.starts_with(|c: char| c.is_ascii_alphanumeric())
            || rest.strip_prefix(':').is_some_and(|port| port.starts_with(|c: char| c.is_ascii_digit()))
    };
    let mut kept = String::new();
    let mut from = 0;
    for (start, _) in text.match_indices(user_id) {
        let rest = &text[start + user_id.len()..];
        if start >= from && text[..start].chars().next_back().is_none_or(char::is_whitespace) && !continues_id(rest) {
            kept.push_str(&text[from..start]);
            let rest = rest.strip_prefix(sets_off).unwrap_or(rest);
            from = text.len() - rest.strip_prefix(' ').unwrap_or(rest).len();
        }
    }
    kept.push_str(&text[from..]);
    kept
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    const ME: &str = "@wren:hs.test";

    fn read(content: serde_json::Value) -> (bool, String, String) {
        let event = crate::matrix::events::message::tests::event(content);
        let (message, me) =
            (Message::of(&event).unwrap(), Identity { user_id: ruma::user_id!("@wren:hs.test"), name: Some("Wren") });
        let settings = Policy { name_match: NameMatch::Off, ..Policy::default() };
        (is_trigger(&message, None, me, &settings), without_mention(&message, me), after_address(&message, me))
    }

    fn cleaned(body: &str) -> String {
        read(serde_json::json!({"msgtype": "m.text", "body": body})).1
    }

    #[test]
    fn a_mention_counts_in_each_clients_form_and_leaves_nothing_behind() {
        use serde_json::json;
        let (ids, pill) =
            (json!({"user_ids": [ME]}), r#"<a href="https://matrix.to/#/%40wren%3Ahs.test">Old Name</a>: !stop"#);
        for mut content in [
            json!({"body": "Wren: !stop", "m.mentions": ids}),
            json!({"body": "[@wren:hs.test](https://matrix.to/#/@wren:hs.test) !stop", "m.mentions": ids}),
            json!({"body": "[Wren](https://matrix.to/#/@wren:hs.test): !stop", "m.mentions": ids}),
            json!({"body": "@wren:hs.test：!stop", "m.mentions": ids}),
            json!({"body": "@Wren !stop", "m.mentions": ids}),
            json!({"body": "@[Wren] !stop", "m.mentions": ids}),
            json!({"body": "Old Name: !stop", "formatted_body": pill}),
        ] {
            content["msgtype"] = "m.text".into();
            assert_eq!(read(content.clone()), (true, "!stop".into(), "!stop".into()), "{content}");
        }
        assert_eq!(read(json!({"msgtype": "m.text", "body": "!stop Wren", "m.mentions": ids})).2, "!stop");
        assert_eq!(read(json!({"msgtype": "m.text", "body": "Wren is slow", "m.mentions": ids})).1, "Wren is slow");
        assert!(
            !read(
                json!({"msgtype": "m.text", "body": "hi", "formatted_body": format!("<mx-reply>{pill}</mx-reply>hi")})
            )
            .0
        );
        assert!(!read(json!({"msgtype": "m.text", "body": "hi", "formatted_body": pill, "m.mentions": {}})).0);
    }

    #[test]
    fn whole_words() {
        for (text, name, expected) in [
            ("Wren, hi", "Wren", true),
            ("wren, look", "Wren", true),
            ("@Wren: hi", "Wren", true),
            ("thanks @Wren.", "Wren", true),
            ("(Wren's turn)", "Wren", true),
            ("Wrench", "Wren", false),
            ("a Wrench for Wren", "Wren", true),
            ("see https://git.test/Wren/pulls", "Wren", false),
            ("git.test/Wren", "Wren", false),
            ("@Wren:other.test left", "Wren", false),
            ("Wren@mail.test", "Wren", false),
            ("汐在吗", "汐", true),
            ("问Wren吧", "Wren", true),
            ("汐看https://git.test/x", "汐", true),
            ("https://git.test/汐", "汐", false),
            ("hi Little Bird!", "Little Bird", true),
            ("Иванов", "Иван", false),
        ] {
            assert_eq!(names(text, name, NameMatch::Word), expected, "{text}");
        }
    }

    #[test]
    fn the_mention_goes_and_the_rest_stays() {
        for (text, expected) in [
            ("@wren:hs.test: status?", "status?"),
            ("hey @wren:hs.test look\n    code", "hey look\n    code"),
            ("@wren:hs.test", "@wren:hs.test"),
            ("@wren:hs.test.evil hi", "@wren:hs.test.evil hi"),
            ("https://matrix.to/#/@wren:hs.test", "https://matrix.to/#/@wren:hs.test"),
        ] {
            assert_eq!(cleaned(text), expected);
        }
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn a_word_match_is_a_substring_match_and_a_spaced_name_always_matches(text in "(Wren|汐|[a@:./ ，é]){0,12}") {
            prop_assert!(!names(&text, "Wren", NameMatch::Word) || names(&text, "Wren", NameMatch::Substring));
            let spaced = format!("{text} Wren {text}");
            prop_assert!(names(&spaced, "Wren", NameMatch::Word));
        }

        #[test]
        fn agents_never_open_more_than_the_limit_in_a_row_and_people_always_do(messages in prop::collection::vec(any::<(bool, bool)>(), 0..40), limit in 0..4u32) {
            let (mut guard, mut run) = (LoopGuard::default(), 0);
            for (trigger, from_agent) in messages {
                let passed = guard.pass(trigger, from_agent, limit);
                run = if from_agent { run + u32::from(trigger) } else { 0 };
                prop_assert_eq!(passed, trigger && run <= limit);
            }
        }

        #[test]
        fn removing_the_mention_never_empties_a_message(text in "(@wren:hs\\.test|[a:, \n汐]){1,8}") {
            prop_assert!(text.trim().is_empty() || !cleaned(&text).trim().is_empty());
        }
    }
}
