//! Work that outlasts the turn which starts it: a job, a subagent, a goal, or mail to a peer. DSH names each both in
//! the tool's result and in the message that later reports on it.

use crate::rights::{Asker, Work};

/// For each conversation.
const MAX_WORK: usize = 200;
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

/// Notes what a tool has started, and tells whether that is news.
pub fn note(all: &mut Vec<Work>, names: Vec<String>, asker: Option<&Asker>) -> bool {
    let key = |asker: Option<&Asker>| asker.map(|asker| (asker.chat, asker.thread.clone(), asker.rights));
    let mut news = false;
    for name in names.into_iter().chain([String::new()]) {
        let known = all.extract_if(.., |work| work.name == name && key(work.asker.as_ref()) == key(asker)).count() > 0;
        news |= !known || !name.is_empty();
        all.push(Work { name, asker: asker.cloned() });
    }
    // That a guest or the browser has used a tool is never forgotten, since it limits all unknown work.
    let may_go = |work: &Work| !work.name.is_empty() || work.asker.as_ref().is_some_and(|asker| asker.rights.is_full());
    while all.len() > MAX_WORK
        && let Some(oldest) = all.iter().position(may_go)
    {
        all.remove(oldest);
    }
    news
}

/// Who may have asked for the work that a later turn continues.
#[derive(Clone, Debug, Default)]
pub struct Candidates {
    /// Oldest first. `None` stands for a turn that no room asked for.
    pub askers: Vec<Option<Asker>>,
    /// The work was found by its name.
    pub exact: bool,
}

/// Mail whose `names` are all unknown answers nothing, while a report of DSH's may be on any earlier work.
pub fn candidates(all: &[Work], names: &[String], is_mail: bool) -> Candidates {
    let named =
        |name: &str| all.iter().filter(|work| work.name == name).map(|work| work.asker.clone()).collect::<Vec<_>>();
    match names.iter().filter(|name| !name.is_empty()).map(|name| named(name)).find(|found| !found.is_empty()) {
        Some(askers) => Candidates { askers, exact: true },
        None if is_mail => Candidates::default(),
        None => Candidates { askers: named(""), exact: false },
    }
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
