//! Work that outlasts the turn which starts it: a job, a subagent, a goal, or mail to a peer. DSH names each both in
//! the tool's result and in the message that later reports on it.

const STARTED: [&str; 4] =
    ["started background job ", "started background subagent job ", "moved to background job ", "started subagent "];

fn first_word(text: &str) -> String {
    text.chars().take_while(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_')).take(100).collect()
}

/// The work that a tool's result says it has started. A command's output could say the same, so a name that two turns
/// claim proves nothing.
pub fn started_by(tool: &str, result: &str) -> Option<String> {
    let id = match tool {
        "create_goal" | "update_goal" => result.find("goal-").map(|at| &result[at..]),
        _ => STARTED.into_iter().find_map(|phrase| Some(result.rsplit_once(phrase)?.1)),
    };
    id.map(first_word).filter(|id| !id.is_empty())
}

/// The work that a message of DSH's reports on.
pub fn reported_by(detail: &str) -> String {
    first_word(detail.strip_prefix("background job ").unwrap_or(detail))
}

#[cfg(test)]
#[test]
fn a_start_and_its_report_give_the_same_name() {
    for (tool, result, report) in [
        ("bash", "started background job bash-1", "background job bash-1 (bash: sleep 1) finished"),
        ("bash", "output\n[still running after 9ms; moved to background job bash-2]", "background job bash-2 finished"),
        ("subagent", "started subagent 0f-a1", "0f-a1"),
        ("create_goal", r#"{"goal":{"id":"goal-7f"}}"#, "goal-7f"),
    ] {
        assert_eq!(started_by(tool, result), Some(reported_by(report)));
    }
    assert_eq!(started_by("read", "goal-7f"), None);
}
