//! Reads a command out of a message.

/// These act at once. Approvers may use them.
#[derive(Clone, Debug, PartialEq)]
pub enum Immediate {
    Stop,
    StopAll,
    StopWorker(String),
    Status,
    Peers,
    Steer(String),
    Help,
}

/// These keep their place among the messages. Only owners may use them.
#[derive(Clone, Debug, PartialEq)]
pub enum Ordered {
    New,
    Use(String),
    Sessions,
    Resume(String),
    Compact,
    Model(String),
    Name(String),
}

/// As it is stored: without the mention that it may have come with.
impl std::fmt::Display for Ordered {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::New => write!(formatter, "!new"),
            Self::Use(name) => write!(formatter, "!use {name}"),
            Self::Sessions => write!(formatter, "!sessions"),
            Self::Resume(number) => write!(formatter, "!resume {number}"),
            Self::Compact => write!(formatter, "!compact"),
            Self::Model(name) => write!(formatter, "!model {name}"),
            Self::Name(name) => write!(formatter, "!name {name}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Immediate(Immediate),
    Ordered(Ordered),
    /// A word that is close to this command's name.
    Mistyped(&'static str),
}

const NAMES: [&str; 12] = [
    "!stop",
    "!status",
    "!peers",
    "!steer",
    "!help",
    "!new",
    "!use",
    "!sessions",
    "!resume",
    "!compact",
    "!model",
    "!name",
];

pub fn parse(text: &str) -> Option<Command> {
    let text = text.trim();
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    if !word.starts_with('!') || word.len() > 32 {
        return None;
    }
    let (word, rest) = (word.to_ascii_lowercase(), rest.trim().to_owned());
    Some(match word.as_str() {
        "!stop" if rest.is_empty() => Command::Immediate(Immediate::Stop),
        "!stop" if rest.eq_ignore_ascii_case("all") => Command::Immediate(Immediate::StopAll),
        "!stop" => Command::Immediate(Immediate::StopWorker(rest)),
        "!peers" => Command::Immediate(Immediate::Peers),
        "!status" => Command::Immediate(Immediate::Status),
        "!steer" if !rest.is_empty() => Command::Immediate(Immediate::Steer(rest)),
        "!help" => Command::Immediate(Immediate::Help),
        "!new" if rest.is_empty() => Command::Ordered(Ordered::New),
        "!use" => Command::Ordered(Ordered::Use(rest)),
        "!sessions" => Command::Ordered(Ordered::Sessions),
        "!resume" => Command::Ordered(Ordered::Resume(rest)),
        "!compact" => Command::Ordered(Ordered::Compact),
        "!model" => Command::Ordered(Ordered::Model(rest)),
        "!name" => Command::Ordered(Ordered::Name(rest)),
        _ => {
            let (distance, name) = NAMES.into_iter().map(|name| (strsim::osa_distance(&word, name), name)).min()?;
            (distance <= 1 + usize::from(name.len() > 6)).then_some(Command::Mistyped(name))?
        }
    })
}

/// How a command is written, and what it does.
pub fn usage(name: &str) -> &'static str {
    HELP.into_iter().find(|line| line.split([' ', ':']).next() == Some(name)).unwrap_or_default()
}

/// How many lines of [`HELP`] are for guests, and how many for approvers.
pub const FOR_GUESTS: usize = 2;
pub const FOR_APPROVERS: usize = 6;
pub const HELP: [&str; 15] = [
    "!help: this list",
    "!stop: stop the running turn",
    "!status: what the agent is doing",
    "!steer <words>: add words to the running turn",
    "!peers: list the workers",
    "!stop <name>: stop one of them",
    "!stop all: stop all that the rooms have begun, from a private room",
    "!new: start a fresh conversation",
    "!use <workspace>: move to another workspace",
    "!sessions: list the workspace's conversations",
    "!resume <number>: continue one of them",
    "!resume share: go back to the room's earlier conversation, and share it with all who are here",
    "!compact: shorten the conversation's history",
    "!name [name]: show or set the name by which peers and scripts reach it",
    "!model [name]: show or set the model",
];

#[cfg(test)]
#[test]
fn a_near_miss_is_a_mistyped_command_and_any_other_word_is_text() {
    for (text, expected) in [
        (" !USE  My repo ", Some(Command::Ordered(Ordered::Use("My repo".into())))),
        ("!stpo", Some(Command::Mistyped("!stop"))),
        ("!session", Some(Command::Mistyped("!sessions"))),
        ("!steer", Some(Command::Mistyped("!steer"))),
        ("!new fix the tests", Some(Command::Mistyped("!new"))),
        ("!important: back up first", None),
        ("!room:hs.test is the ID", None),
        ("stop", None),
    ] {
        assert_eq!(parse(text), expected, "{text}");
    }
    assert!(NAMES.into_iter().all(|name| usage(name).starts_with(name)));
}
