//! `!status`: what needs a person, then what runs, then how the conversation stands. Arguments, titles, paths and other
//! rooms' work are only for a private room.

use super::call::{Call, Done, say};
use super::conversations::title;
use super::lists::{listed, shortened};
use super::overview::{self, Overview};
use crate::bridge::conversation::audience;
use crate::bridge::error::Result;
use crate::bridge::texts::catalogue::{Language, words};
use crate::bridge::texts::steps;
use crate::bridge::work::{cap, usage};
use crate::dsh::control::SessionState;
use crate::dsh::turn::Turn;
use crate::text;

const MAX_NEEDS: usize = 10;
const MAX_WORK: usize = 30;
const MAX_ELSEWHERE: usize = 20;

pub async fn status(call @ Call { room, chat, language, .. }: Call<'_>) -> Result<Done> {
    let waiting = room.open.journal().read(|tables| tables.waiting_by_chat()).await.unwrap_or_default();
    let (doing, policy) = (doing(call, waiting.get(&chat.id).copied()), room.policy());
    if !policy.gives_notices {
        return say(doing);
    }
    let state = match room.session_id(chat).filter(|_| !room.is_exposed(chat)) {
        Some(id) => room.context.host.control.state.call(id.to_string()).await.unwrap_or_default(),
        None => SessionState::default(),
    };
    let Overview { mut needs, elsewhere } = overview::overview(call, &waiting).await;
    needs.extend(
        state
            .goal
            .as_ref()
            .filter(|goal| !goal.is_complete && !goal.goes_on)
            .map(|_| words!(language, "needs-goal-retry")),
    );
    let cap = cap::today(room).await.ok().flatten();
    needs.extend(cap.as_ref().filter(|cap| cap.used >= cap.limit).map(|_| words!(language, "needs-tokens")));
    let mut lines = match &needs[..] {
        [] => vec![words!(language, "needs-nothing")],
        [only] => vec![words!(language, "needs-one", what = only)],
        _ => {
            [vec![words!(language, "needs-many", count = needs.len())], shortened(language, needs, MAX_NEEDS)].concat()
        }
    };
    lines.push(doing);
    lines.extend(listed(language, "status-work", work(call).await?, MAX_WORK));
    lines.extend(listed(language, "status-elsewhere", elsewhere, MAX_ELSEWHERE));
    lines.extend(standing(call, state).await);
    lines.extend(cap.map(|cap| words!(language, "status-cap", limit = text::number(cap.limit))));
    if policy.private {
        lines.extend(whereabouts(call).await);
    }
    say(lines.join("\n"))
}

fn doing(Call { room, chat, language, .. }: Call<'_>, waiting: Option<usize>) -> String {
    let (turn, place) = (overview::busy_turn(room.handoff(chat)), room.place(chat));
    let doing = match &turn {
        None if place.takes_conversation && room.handoff(chat).is_none() => words!(language, "status-no-conversation"),
        None => words!(language, "status-idle"),
        Some(turn) if turn.awaits_person() => words!(language, "status-waiting"),
        Some(turn) if place.private && turn.tool.is_some() => {
            words!(language, "status-step", step = steps::step(language, turn, true))
        }
        Some(Turn { tool: Some((tool, _)), .. }) => words!(language, "status-tool", tool = text::line(tool, 100)),
        Some(_) => words!(language, "status-thinking"),
    };
    let since = turn.and_then(|turn| overview::elapsed(language, &turn));
    let since = since.map(|time| words!(language, "status-began", time = time));
    language.sentences([Some(doing), since, waiting.map(|count| words!(language, "status-queue", count = count))])
}

async fn work(Call { room, chat, .. }: Call<'_>) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for (name, label) in overview::work(room, chat).await {
        lines.push(match label.filter(|_| room.policy().private) {
            Some((session_id, label)) if !audience::is_barred(room, chat, &session_id).await? => {
                format!("{name}: {}", text::line(&label, 60))
            }
            _ => name,
        });
    }
    Ok(lines)
}

/// The mode, the to-do list, how full the context is, and today's tokens.
async fn standing(Call { room, chat, language, .. }: Call<'_>, state: SessionState) -> Vec<String> {
    let (SessionState { is_planning, preset, todos, .. }, private) = (&state, room.policy().private);
    let is_away = room.context.away.get().is_some_and(|away| away.asker.chat == room.own_chat.id);
    let mode = [
        is_planning.then(|| words!(language, "mode-plan")),
        preset.clone().filter(|_| private),
        is_away.then(|| words!(language, "mode-away")),
    ];
    let mode = Vec::from_iter(mode.into_iter().flatten()).join(", ");
    let done = todos.iter().filter(|todo| todo.status == "completed").count();
    // A browser's turn may have written the list.
    let next = todos.iter().find(|todo| todo.status != "completed");
    let next = next.filter(|_| private || room.running_turn(chat).is_some());
    let share = state.context_used.zip(state.context_window).filter(|(_, window)| *window > 0.0);
    let own = usage::today(room, Some(room.open.key)).await.ok();
    let all = if private { usage::today(room, None).await.ok().filter(|all| Some(*all) != own) } else { None };
    let lines = [
        (!mode.is_empty()).then(|| words!(language, "status-mode", mode = mode)),
        next.map(|it| {
            words!(language, "status-todo", done = done, all = todos.len(), next = text::line(&it.content, 60))
        }),
        share.map(|(used, window)| words!(language, "status-context", percent = (100.0 * used / window).ceil())),
        own.map(|own| tokens(language, own, all)),
    ];
    lines.into_iter().flatten().collect()
}

fn tokens(language: Language, own: i64, all: Option<i64>) -> String {
    match all {
        Some(all) => words!(language, "status-all-tokens", here = text::number(own), all = text::number(all)),
        None => words!(language, "status-tokens", here = text::number(own)),
    }
}

async fn whereabouts(Call { room, chat, language, .. }: Call<'_>) -> Vec<String> {
    let (context, control) = (&room.context, &room.context.host.control);
    let (id, all) = (room.workspace_id(chat).ok(), control.workspaces.call(()).await.unwrap_or_default());
    let workspace = all.iter().find(|workspace| Some(&workspace.id) == id.as_ref());
    let mut lines = Vec::from_iter(workspace.map(|it| {
        words!(language, "status-workspace", title = text::line(&it.title, 80), path = text::line(&it.path, 200))
    }));
    if let Some(session_id) = chat.stored().session_id.map(|id| id.0)
        && let Ok(Some(facts)) = context.sessions.inspect.call(session_id.clone()).await
    {
        lines.push(words!(language, "status-conversation", title = title(language, &facts)));
        let model = control.models.call(session_id).await.ok().and_then(|models| models.current);
        let model = model.map(|it| text::line(&format!("{}/{}", it.provider, it.model), 200));
        lines.extend(model.map(|model| words!(language, "status-model", model = model)));
    }
    lines
}
