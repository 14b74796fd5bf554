//! What a running turn is doing.

use std::time::Duration;

use serde_json::Value;

use crate::dsh::turn::Turn;
use crate::text;

pub const UNFINISHED: &str = "Did not finish.";

/// `took` is unknown after a restart.
pub fn finished(took: Option<Duration>) -> String {
    let whole_seconds = |took: Duration| humantime::format_duration(Duration::from_secs(took.as_secs()));
    took.map_or("Finished.".to_owned(), |took| format!("Finished in {}.", whole_seconds(took)))
}

pub fn step(turn: &Turn, private: bool) -> String {
    match &turn.tool {
        _ if turn.awaits_person() => "Waiting for an approval or an answer".to_owned(),
        Some((tool, arguments)) => call(tool, &serde_json::from_str(arguments).unwrap_or_default(), private),
        None => "Thinking".to_owned(),
    }
}

pub fn worker(name: &str, news: &str, private: bool) -> String {
    if private {
        format!("{}: {}", code(name), text::line(news, 200))
    } else {
        "A worker has reported progress.".to_owned()
    }
}

/// Arguments can hold paths and secrets, so only a private room sees them.
fn call(tool: &str, arguments: &Value, private: bool) -> String {
    let (verb, keys): (&str, &[&str]) = match tool {
        "bash" | "pwsh" => ("Running", &["command"]),
        "read" | "read_image" => ("Reading", &["file_path", "path"]),
        "write" | "edit" | "str_replace_editor" => ("Editing", &["file_path", "path"]),
        "grep" | "glob" | "web_search" => ("Searching for", &["pattern", "query"]),
        "web_fetch" => ("Fetching", &["url"]),
        "subagent" | "subagent_fork" => ("Delegating", &["description"]),
        "send_message" => ("Asking", &["to"]),
        _ => ("", &[]),
    };
    let object = keys.iter().find_map(|key| arguments[key].as_str()).filter(|_| private);
    object.map_or_else(|| format!("Using the tool {}", code(tool)), |object| format!("{verb} {}", code(object)))
}

fn code(text: &str) -> String {
    format!("`{}`", text::line(text, 120).replace('`', "'"))
}
