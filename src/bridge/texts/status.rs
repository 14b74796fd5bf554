//! The lines of `!status` and `!peers`.

use std::time::Duration;

use crate::dsh::peers::PeerFacts;
use crate::text;

pub const NO_CONVERSATION: &str = "This room has no conversation yet. Write to one in its workspace in DSH.";
pub const IDLE: &str = "The agent is idle.";
pub const WAITING: &str = "The agent is waiting for an approval or an answer.";
pub const THINKING: &str = "The agent is thinking.";
pub const AT_WORK: &str = "Working";
pub const WORK: &str = "Working for it:";
pub const ELSEWHERE: &str = "Elsewhere:";
pub const UNTITLED: &str = "Untitled";
pub const WORKERS: &str = "This room's workers:";
pub const NO_WORKERS: &str = "This room has no workers.";
pub const OTHER_PEERS: &str = "Other peers:";

pub fn duration(seconds: u64) -> String {
    match seconds {
        ..120 => format!("{seconds} s"),
        _ => humantime::format_duration(Duration::from_secs(seconds / 60 * 60)).to_string(),
    }
}

pub fn more(count: usize) -> String {
    format!("and {count} more")
}

pub fn running_tool(tool: &str) -> String {
    format!("The agent is running the tool {tool}.")
}

pub fn began(elapsed: &str) -> String {
    format!("The turn began {elapsed} ago.")
}

pub fn queue(count: usize) -> String {
    format!("Messages that wait for it: {count}.")
}

pub fn workspace(title: &str, path: &str) -> String {
    format!("Workspace: {title} ({path})")
}

pub fn conversation(title: &str) -> String {
    format!("Conversation: {title}")
}

pub fn model(provider: &str, model: &str) -> String {
    format!("Model: {provider}/{model}")
}

pub fn step_for(step: &str, elapsed: Option<String>) -> String {
    format!("{step}, for {}", elapsed.as_deref().unwrap_or("a while"))
}

pub fn is_working(name: Option<&String>) -> String {
    format!("{} is working", name.map_or("a helper", String::as_str))
}

pub fn waiting(count: usize) -> String {
    format!("{count} waiting")
}

pub fn chat(room: &str, is_thread: bool) -> String {
    if is_thread { format!("{room}, a thread") } else { room.to_owned() }
}

pub fn peer(peer: &PeerFacts, with_details: bool) -> String {
    let state = match peer {
        PeerFacts { awaits_person: true, .. } => "waits for a person",
        PeerFacts { running: true, .. } => "working",
        _ => "idle",
    };
    let title = peer.title.as_ref().map(|title| format!(", “{title}”"));
    let room = peer.room.as_ref().map(|room| format!(", serving {room}"));
    let details = [Some(format!(", in {}", text::line(&peer.cwd, 200))), title, room];
    format!("{}: {state}{}", peer.name, details.into_iter().flatten().filter(|_| with_details).collect::<String>())
}

pub fn subagent(name: &str) -> String {
    format!("{name}: working")
}
