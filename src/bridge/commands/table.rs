//! Every command: its name, who may use it and where, its help, and the function that runs it.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::call::{Call, Done};
use super::{away, conversations, help, of_dsh, peers, retry, status, steering, stopping, tasks};
use crate::bridge::error::Result;
use crate::bridge::served::spelling;

/// The lowest comes first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Who {
    Anyone,
    /// An approver, or whoever asked for the running turn.
    Asker,
    Approver,
    Owner,
}

/// What may follow the name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Words {
    None,
    Exactly(&'static str),
    Some,
    /// Any text. A number in it is passed on in ASCII digits.
    Number,
    Any,
}

#[derive(Debug)]
pub struct Command {
    pub name: &'static str,
    pub words: Words,
    pub who: Who,
    /// It keeps its place among the messages, and is stored. The others act at once.
    pub in_order: bool,
    /// What anyone is told who uses it outside a private room, unless it works there too.
    pub private_only: Option<&'static str>,
    /// It works even where the bridge gives no notices.
    pub is_basic: bool,
    /// Its words may open a turn.
    pub opens_turn: bool,
    /// DSH has it too, so it is also written with a slash.
    pub is_dshs: bool,
    /// Like `private_only`, the ID of a message in `texts/`.
    pub help: &'static str,
    pub run: for<'a> fn(Call<'a>) -> BoxFuture<'a, Result<Done>>,
}

const AT_ONCE: Command = Command {
    name: "!help",
    words: Words::Any,
    who: Who::Approver,
    in_order: false,
    private_only: None,
    is_basic: false,
    opens_turn: false,
    is_dshs: false,
    help: "help-help",
    run: |call| help::help(call, usable(call)).boxed(),
};
const IN_ORDER: Command = Command { who: Who::Owner, in_order: true, ..AT_ONCE };

/// In the order of `!help`.
#[rustfmt::skip]
pub static COMMANDS: &[Command] = &[
    Command { who: Who::Anyone, ..AT_ONCE },
    Command { name: "!stop", words: Words::None, who: Who::Asker, is_basic: true, help: "help-stop",
        run: |call| stopping::stop_turn(call).boxed(), ..AT_ONCE },
    Command { name: "!status", is_basic: true, help: "help-status", run: |call| status::status(call).boxed(), ..AT_ONCE },
    Command { name: "!steer", words: Words::Some, is_basic: true, opens_turn: true, help: "help-steer",
        run: |call| steering::steer(call).boxed(), ..AT_ONCE },
    Command { name: "!peers", help: "help-peers", run: |call| peers::peers(call).boxed(), ..AT_ONCE },
    Command { name: "!stop", words: Words::Some, help: "help-stop-one", run: |call| stopping::stop_one(call).boxed(), ..AT_ONCE },
    Command { name: "!stop", words: Words::Exactly("all"), who: Who::Owner, private_only: Some("stop-all-elsewhere"),
        help: "help-stop-all", run: |call| stopping::stop_all(call).boxed(), ..AT_ONCE },
    Command { name: "!away", words: Words::None, who: Who::Owner, help: "help-away", run: |call| away::begin(call).boxed(), ..AT_ONCE },
    Command { name: "!away", words: Words::Exactly("off"), who: Who::Owner, help: "help-away-off",
        run: |call| away::end(call).boxed(), ..AT_ONCE },
    Command { name: "!diff", who: Who::Owner, help: "help-diff", run: |call| tasks::diff(call).boxed(), ..AT_ONCE },
    Command { name: "!merge", who: Who::Owner, help: "help-merge", run: |call| tasks::merge(call).boxed(), ..AT_ONCE },
    Command { name: "!drop", who: Who::Owner, help: "help-drop", run: |call| tasks::drop_task(call).boxed(), ..AT_ONCE },
    Command { name: "!task", words: Words::Some, opens_turn: true, help: "help-task", run: |call| tasks::task(call).boxed(), ..IN_ORDER },
    Command { name: "!retry", words: Words::None, help: "help-retry", run: |call| retry::retry(call).boxed(), ..IN_ORDER },
    Command { name: "!plan", opens_turn: true, is_dshs: true, help: "help-plan", run: |call| of_dsh::plan(call).boxed(), ..IN_ORDER },
    Command { name: "!goal", is_dshs: true, help: "help-goal", run: |call| of_dsh::goal(call).boxed(), ..IN_ORDER },
    Command { name: "!permission", is_dshs: true, private_only: Some("permission-elsewhere"), help: "help-permission",
        run: |call| of_dsh::permission(call).boxed(), ..IN_ORDER },
    Command { name: "!new", words: Words::None, help: "help-new", run: |call| conversations::new(call).boxed(), ..IN_ORDER },
    Command { name: "!use", help: "help-use", run: |call| conversations::use_workspace(call).boxed(), ..IN_ORDER },
    Command { name: "!sessions", private_only: Some("resume-elsewhere"), help: "help-sessions",
        run: |call| conversations::list(call).boxed(), ..IN_ORDER },
    Command { name: "!resume", words: Words::Number, private_only: Some("resume-elsewhere"), help: "help-resume",
        run: |call| conversations::resume(call).boxed(), ..IN_ORDER },
    Command { name: "!resume", words: Words::Exactly("share"), help: "help-share",
        run: |call| conversations::share_earlier(call).boxed(), ..IN_ORDER },
    Command { name: "!compact", help: "help-compact", run: |call| steering::compact(call).boxed(), ..IN_ORDER },
    Command { name: "!name", help: "help-name", run: |call| steering::rename(call).boxed(), ..IN_ORDER },
    Command { name: "!model", help: "help-model", run: |call| steering::choose_model(call).boxed(), ..IN_ORDER },
];

/// A command as someone has given it.
#[derive(Clone, Debug)]
pub struct Typed {
    pub command: &'static Command,
    pub words: String,
}

impl PartialEq for Typed {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.command, other.command) && self.words == other.words
    }
}

/// As it is stored: without the mention that it may have come with.
impl std::fmt::Display for Typed {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(format!("{} {}", self.command.name, self.words).trim_end())
    }
}

#[derive(Debug)]
pub enum Parsed {
    Command(Typed),
    /// A word that is close to this command's name, or the name with the wrong words after it.
    Mistyped(&'static Command),
}

/// The first word in its plain form if it has a `!`, what follows it as typed, and whether a space follows the `!`.
fn split(text: &str) -> Option<(String, &str, bool)> {
    let mut chars = spelling::chars(text).skip_while(|(_, c)| *c == ' ').peekable();
    chars.next_if(|(_, c)| *c == '!')?;
    let is_spaced = std::iter::from_fn(|| chars.next_if(|(_, c)| *c == ' ')).count() > 0;
    // Chinese puts no space before its own characters, nor after its punctuation.
    let is_wide_pause = |at: usize, c: char| spelling::is_pause(c) && !text.as_bytes()[at].is_ascii();
    let letters = std::iter::from_fn(|| chars.next_if(|(at, c)| c.is_ascii_graphic() && !is_wide_pause(*at, *c)));
    let word: String = letters.map(|(_, c)| c).collect();
    let rest = chars.next().map_or("", |(at, _)| spelling::past_punctuation(&text[at..]).trim());
    (word.len() < 32).then(|| (format!("!{}", word.trim_end_matches(spelling::is_pause)), rest, is_spaced))
}

/// With `basic_only`, a name that has a basic command means that one, whatever follows it.
pub fn parse(text: &str, basic_only: bool) -> Option<Parsed> {
    let (word, words, is_spaced) = split(text)?;
    let fit = |command: &Command| match command.words {
        Words::Exactly(only) => (spelling::normal(words) == only).then_some(2),
        Words::None if basic_only && command.is_basic => Some(3),
        Words::None => spelling::is_wordless(words).then_some(1),
        Words::Some => (!spelling::is_wordless(words)).then_some(1),
        Words::Number | Words::Any => Some(1),
    };
    let named = COMMANDS.iter().filter(|command| command.name == word);
    if let Some(command) = named.filter(|command| fit(command).is_some()).max_by_key(|command| fit(command)) {
        let words = match spelling::numbers(words).as_deref() {
            Some([number]) if command.words == Words::Number => number.to_string(),
            _ => words.to_owned(),
        };
        return Some(Parsed::Command(Typed { command, words }));
    }
    // "! now" is more likely a remark than `!new` with two typing mistakes.
    if is_spaced {
        return None;
    }
    let distance = |command: &Command| strsim::osa_distance(&word, command.name);
    let nearest = COMMANDS.iter().min_by_key(|command| (distance(command), command.name))?;
    (distance(nearest) <= 1 + usize::from(nearest.name.len() > 6)).then_some(Parsed::Mistyped(nearest))
}

/// An owner's `/name`. With words after it, one of our own is more likely a path, as in "/status is slow".
pub fn parse_with_slash(text: &str) -> Option<Parsed> {
    let (name, words) = of_dsh::split(text)?;
    parse(&format!("!{name} {words}"), false)
        .filter(|parsed| matches!(parsed, Parsed::Command(typed) if typed.command.is_dshs || words.is_empty()))
}

/// The name and the help of each command that the sender may use.
fn usable(Call { room, record, .. }: Call<'_>) -> Vec<(&'static str, &'static str)> {
    let policy = room.policy();
    let who = match policy.is_approver(&record.sender) {
        true if policy.owners.contains(&record.sender) => Who::Owner,
        true => Who::Approver,
        false => Who::Asker,
    };
    COMMANDS.iter().filter(|it| it.who <= who || it.name == "!retry").map(|it| (it.name, it.help)).collect()
}

#[cfg(test)]
#[test]
fn a_near_miss_is_a_mistyped_command_and_any_other_word_is_text() {
    for (text, expected) in [
        (" !USE  My repo ", Some(("!use My repo", "help-use"))),
        ("!stop ALL", Some(("!stop ALL", "help-stop-all"))),
        ("!stop job-1", Some(("!stop job-1", "help-stop-one"))),
        ("！stop", Some(("!stop", "help-stop"))),
        ("! Stop.", Some(("!stop", "help-stop"))),
        ("\u{200b}！\u{3000}ＳＴＯＰ。", Some(("!stop", "help-stop"))),
        ("!stop ａｌｌ！", Some(("!stop ａｌｌ！", "help-stop-all"))),
        ("！steer用 Ｂ，别用 A。", Some(("!steer 用 Ｂ，别用 A。", "help-steer"))),
        ("!use：./repo.", Some(("!use ./repo.", "help-use"))),
        ("！resume ２。", Some(("!resume 2", "help-resume"))),
        ("！stpo。", Some(("", "help-stop"))),
        ("! now", None),
        ("!!!", None),
        ("!status:hs.test is the room", None),
        ("!stpo", Some(("", "help-stop"))),
        ("!session", Some(("", "help-sessions"))),
        ("!steer", Some(("", "help-steer"))),
        ("!new fix the tests", Some(("", "help-new"))),
        ("!important: back up first", None),
        ("!room:hs.test is the ID", None),
        ("stop", None),
    ] {
        let found = parse(text, false).map(|parsed| match parsed {
            Parsed::Command(typed) => (typed.to_string(), typed.command.help),
            Parsed::Mistyped(command) => (String::new(), command.help),
        });
        assert_eq!(found, expected.map(|(stored, help)| (stored.to_owned(), help)), "{text}");
    }
    use crate::bridge::texts::catalogue::Language::*;
    use crate::bridge::texts::catalogue::words;
    for language in [English, Chinese] {
        assert!(COMMANDS.iter().all(|command| words!(language, command.help).starts_with(command.name)));
    }
}
