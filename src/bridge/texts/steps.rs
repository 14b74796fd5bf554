//! What a running turn is doing.

use serde_json::Value;

use super::catalogue::{Language, words};
use crate::dsh::control::Todo;
use crate::dsh::turn::Turn;
use crate::text;

/// Arguments can hold paths and secrets, so only a `private` room sees them.
pub fn step(language: Language, turn: &Turn, private: bool) -> String {
    let (tool, arguments) = match &turn.tool {
        _ if turn.awaits_person() => return words!(language, "step-waiting"),
        Some((tool, arguments)) => (tool, serde_json::from_str::<Value>(arguments).unwrap_or_default()),
        None => return words!(language, "step-thinking"),
    };
    let (id, keys): (&str, &[&str]) = match tool.as_str() {
        "bash" | "pwsh" => ("step-running", &["command"]),
        "read" | "read_image" => ("step-reading", &["file_path", "path"]),
        "write" | "edit" | "str_replace_editor" => ("step-editing", &["file_path", "path"]),
        "grep" | "glob" | "web_search" => ("step-searching", &["pattern", "query"]),
        "web_fetch" => ("step-fetching", &["url"]),
        "subagent" | "subagent_fork" => ("step-delegating", &["description"]),
        "send_message" => ("step-asking", &["to"]),
        _ => ("step-tool", &[]),
    };
    match keys.iter().find_map(|key| arguments[key].as_str()).filter(|_| private) {
        Some(object) => words!(language, id, what = code(object)),
        None => words!(language, "step-tool", what = code(tool)),
    }
}

const MAX_TODOS: usize = 8;

/// In a long list, the part around the first item that is not done.
pub fn todo_list(language: Language, todos: &[Todo]) -> Option<String> {
    let next = todos.iter().position(|todo| todo.status != "completed").unwrap_or(todos.len());
    let first = next.saturating_sub(1).min(todos.len().saturating_sub(MAX_TODOS));
    let line = |todo: &Todo| {
        let mark = match todo.status.as_str() {
            "completed" => '☑',
            "in_progress" => '▸',
            _ => '☐',
        };
        format!("\n{mark} {}", text::line(&todo.content, 80))
    };
    let done = todos.iter().filter(|todo| todo.status == "completed").count();
    let heading = words!(language, "todos", done = done, all = todos.len());
    (!todos.is_empty()).then(|| heading + todos[first..].iter().take(MAX_TODOS).map(line).collect::<String>().as_str())
}

/// As Markdown, in which it cannot be anything else.
pub fn code(text: &str) -> String {
    format!("`{}`", text::line(text, 120).replace('`', "'"))
}
