//! `!help`: our commands, and in a private room DSH's commands and the user's skills.

use super::call::{Call, Done, say};
use super::of_dsh;
use crate::bridge::error::Result;
use crate::bridge::texts::catalogue::words;
use crate::matrix::send::html;
use crate::text;

const MAX_OF_DSH: usize = 40;

/// `ours` has the name of each command, and the ID of its help.
pub async fn help(call @ Call { room, chat, language, .. }: Call<'_>, ours: Vec<(&str, &str)>) -> Result<Done> {
    let mut lines: Vec<_> = ours.iter().map(|(_, help)| words!(language, help)).collect();
    if room.policy().private {
        let mut listed = None;
        if let Some(session_id) = room.session_id(chat).filter(|_| !room.is_exposed(chat)) {
            listed = of_dsh::list(call, &session_id).await.ok();
            let state = room.context.host.control.state.call(session_id.to_string()).await.ok();
            lines.extend(
                state.map(|it| words!(language, if it.has_schedules { "help-schedules" } else { "help-cron" })),
            );
        }
        let is_offered = |name: &str| name != "export" && ours.iter().all(|(own, _)| own[1..] != *name);
        let offered: Vec<_> = listed.iter().flatten().filter(|it| is_offered(&it.name)).collect();
        let shown = offered.iter().take(MAX_OF_DSH);
        lines.extend(shown.map(|it| format!("!{}: {}", text::line(&it.name, 64), text::line(&it.description, 80))));
        lines.extend((listed.is_none() || offered.len() > MAX_OF_DSH).then(|| words!(language, "help-of-dsh")));
    }
    // On a phone every line wraps, and plain text does not show where the next command begins.
    let item = |line: &String| {
        let (usage, meaning) = line.split_at(line.find([':', '：']).unwrap_or(0));
        format!("<li><code>{}</code>{}</li>", html::lines(usage), html::lines(meaning))
    };
    let html = Some(format!("<ul>{}</ul>", lines.iter().map(item).collect::<String>()));
    Ok(Done { html, ..say(lines.join("\n"))? })
}
