//! DSH's own commands and the user's skills, by one rule, and the three commands that need more care.

use std::time::Duration;

use super::call::{Call, Done, ask, say};
use crate::bridge::decisions::approvals;
use crate::bridge::error::{Result, dsh};
use crate::bridge::served::request::Request;
use crate::bridge::served::spelling;
use crate::bridge::status::codes::Detail;
use crate::bridge::texts::catalogue::words;
use crate::dsh::control::{Cause, CommandResult, CommandRun, HostCommand};
use crate::ids::SessionId;
use crate::journal::record::{DshCommand, Kind, Record};
use crate::rights::{self, Work};
use crate::support::random_hex;
use crate::text;

/// DSH's own default is 256, which could run for a day with nobody watching.
pub const GOAL_ROUNDS: u32 = 20;
/// The chat's messages wait meanwhile.
const PATIENCE: Duration = Duration::from_secs(600);
const MAX_OUTPUT: usize = 8000;
/// Any other preset may turn the sandbox or the approvals off.
const SAFE_PRESETS: [&str; 2] = ["read-only", "workspace-write"];

/// The name in `!name words` or `/name words`, and the words.
pub fn split(line: &str) -> Option<(String, &str)> {
    let mut chars = spelling::chars(line).peekable();
    chars.next_if(|(_, c)| matches!(c, '!' | '/'))?;
    let is_in_name = |(_, c): &(usize, char)| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    let name: String = std::iter::from_fn(|| chars.next_if(is_in_name)).map(|(_, c)| c).collect();
    let rest = chars.peek().map_or("", |(at, _)| &line[*at..]);
    // Chinese needs no space after the name. `/etc/hosts` and `!room:hs.test` have no name at all.
    let is_whole = spelling::is_wordless(rest) || rest.starts_with(|c: char| c.is_whitespace() || !c.is_ascii());
    let words = if spelling::is_wordless(rest) { "" } else { spelling::past_punctuation(rest).trim() };
    (is_whole && (1..=64).contains(&name.len())).then_some((name, words))
}

/// Has the ledger note that what the command leaves behind is its sender's.
pub fn cause(call: Call<'_>, session_id: &SessionId) -> Cause {
    let (name, asker) = (format!("command-{}", random_hex(16)), call.asker(session_id));
    call.room.context.conversations.ledger(session_id.as_str(), |ledger| {
        ledger.note(Work::over(rights::Kind::Report, &name, Some(asker.clone())));
        ledger.note(Work::over(rights::Kind::Other, "", Some(asker)));
    });
    call.room.context.note_work(session_id.as_str());
    Cause { session_id: session_id.to_string(), name, rounds: GOAL_ROUNDS }
}

/// Runs one, or gives the answer that says why it has not worked.
pub async fn run(call: Call<'_>, name: &str, words: &str) -> Result<std::result::Result<CommandResult, Done>> {
    let refuse = |text| say(text).map(Err);
    let Some(session_id) = call.conversation().await? else { return refuse(words!(call.language, "no-conversation")) };
    let line = format!("/{name} {words}").trim_end().to_owned();
    let run = CommandRun { cause: cause(call, &session_id), line, patience_ms: PATIENCE.as_millis() as u32 };
    match call.room.context.host.control.run_command.call(run).await {
        Ok(Some(result)) if result.ok => Ok(Ok(result)),
        Ok(Some(result)) => Ok(Err(output(call, name, result)?)),
        Ok(None) => refuse(words!(call.language, "lacks-command", name = name)),
        Err(error) => {
            tracing::warn!("DSH's command {name} failed in {session_id}: {error}");
            refuse(words!(call.language, "dsh-command-failed", name = name))
        }
    }
}

/// It may hold paths and settings, so only a private room sees it.
fn output(Call { room, language, .. }: Call<'_>, name: &str, result: CommandResult) -> Result<Done> {
    match result.text.filter(|text| room.policy().private && !text.trim().is_empty()) {
        _ if result.has_made_goal => say(words!(language, "goal-set", rounds = GOAL_ROUNDS)),
        Some(whole) => {
            let shown = text::prefix(&whole, MAX_OUTPUT);
            let rest = (shown.len() < whole.len()).then(|| format!("…\n{}", words!(language, "rest-in-dsh")));
            say(text::without_terminal_codes(shown).into_owned() + rest.unwrap_or_default().as_str())
        }
        None => say(words!(language, if result.ok { "dsh-command-ran" } else { "dsh-command-failed" }, name = name)),
    }
}

async fn run_and_show(call: Call<'_>, name: &str, words: &str) -> Result<Done> {
    run(call, name, words).await?.map_or_else(Ok, |result| output(call, name, result))
}

pub async fn list(call: Call<'_>, session_id: &SessionId) -> Result<Vec<HostCommand>> {
    let listed = call.room.context.host.control.commands.call(session_id.to_string()).await;
    listed.map_err(dsh(Detail::SessionInspectionFailed))
}

/// What DSH does not know is an ordinary message, such as "/tmp is full".
pub async fn run_or_pass_on(call: Call<'_>, position: i64, command: &DshCommand) -> Result<Done> {
    let (record, (name, words)) = (call.record.clone(), split(&command.line).unwrap_or_default());
    if command.has_begun {
        return say(words!(call.language, "command-interrupted", name = name));
    }
    let known = async { list(call, &call.conversation().await?.ok_or(Detail::ConversationNotCreated)?).await }.await;
    let is_meant = words.is_empty() && spelling::normal(&command.line).starts_with('!');
    let known = if is_meant { known? } else { known.unwrap_or_default() };
    match known.iter().find(|known| known.name == name) {
        Some(HostCommand { is_skill: true, .. }) => ask(Record { skill: Some(name), ..record }),
        // DSH gives this command's result only as a download in the browser.
        Some(_) if name == "export" => say(words!(call.language, "needs-browser", name = name)),
        Some(_) => {
            let begun = Record { command: Some(DshCommand { has_begun: true, ..command.clone() }), ..record };
            call.room.open.journal().write(move |tables| tables.replace_at(position, Kind::Command, &begun)).await?;
            run_and_show(call, &name, words).await
        }
        None if is_meant => say(words!(call.language, "no-command")),
        None if command.is_addressed => ask(record),
        None => Ok(Done { becomes: Some((Kind::Context, Record { command: None, ..record })), ..Done::default() }),
    }
}

/// DSH's `/plan <text>` would send the text under an ID that we cannot follow, so it goes as a request of ours.
pub async fn plan(call @ Call { words, language, .. }: Call<'_>) -> Result<Done> {
    let is_off = spelling::normal(words) == "off";
    match run(call, "plan", if is_off { "off" } else { "" }).await? {
        Err(refusal) => Ok(refusal),
        Ok(_) if is_off => say(words!(language, "plan-off")),
        Ok(_) if spelling::is_wordless(words) => say(words!(language, "plan-on")),
        Ok(_) => ask(Record { text: words.to_owned(), ..call.record.clone() }),
    }
}

pub async fn goal(call: Call<'_>) -> Result<Done> {
    // A phone may add a full stop, and DSH would then take `pause.` for an objective.
    let control =
        Some(spelling::normal(call.words)).filter(|it| ["", "clear", "pause", "resume"].contains(&it.as_str()));
    run_and_show(call, "goal", control.as_deref().unwrap_or(call.words)).await
}

pub async fn permission(call @ Call { rooms, room, chat, language, .. }: Call<'_>) -> Result<Done> {
    let Some(session_id) = call.conversation().await? else { return say(words!(language, "no-conversation")) };
    let state = room.context.host.control.state.call(session_id.to_string()).await;
    let state = state.map_err(dsh(Detail::SessionInspectionFailed))?;
    let typed = spelling::normal(call.words).replace(' ', "-");
    let Some(preset) = state.presets.iter().find(|preset| preset.eq_ignore_ascii_case(&typed)) else {
        let Some(present) = state.preset else { return say(words!(language, "lacks-command", name = "permission")) };
        return say(words!(language, "preset-is", preset = present, all = state.presets.join("\n")));
    };
    if SAFE_PRESETS.contains(&preset.as_str()) {
        let ran = run(call, "permission", preset).await?;
        return ran.map_or_else(Ok, |_| say(words!(language, "preset-set", preset = preset)));
    }
    let (id, session_id, requests) = (random_hex(32), session_id.to_string(), &room.context.requests);
    let (tool_name, arguments) = (Some("permission".into()), Some("{}".into()));
    requests.open(chat.id, None, Request { id: id.clone(), session_id, tool_name, arguments, ..Request::default() });
    let thread = &call.record.thread;
    requests.change(|it| it.request.id == id, |it| (it.preset, it.thread) = (Some(preset.clone()), thread.clone()));
    let Some(open) = requests.matching(|open| open.request.id == id).pop() else {
        return say(words!(language, "preset-not-set"));
    };
    approvals::attend_to(rooms.clone(), room.clone(), chat.clone(), open);
    Ok(Done::default())
}

#[cfg(test)]
#[test]
fn a_name_is_one_word_after_a_slash_or_a_bang() {
    for (line, expected) in [
        ("/review the diff.", Some(("review", "the diff."))),
        ("！Deploy。", Some(("deploy", ""))),
        ("／code-review：这个分支", Some(("code-review", "这个分支"))),
        ("/etc/hosts is wrong", None),
        ("!room:hs.test", None),
        ("!important: back up", None),
        ("! now", None),
        ("see /tmp", None),
    ] {
        assert_eq!(split(line), expected.map(|(name, words)| (name.to_owned(), words)), "{line}");
    }
}
