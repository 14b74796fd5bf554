//! The commands that give a chat another conversation.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;

use super::call::{Call, Done, say};
use crate::audience::Place;
use crate::bridge::conversation::choice::{self, Switch};
use crate::bridge::conversation::taken;
use crate::bridge::error::{Result, dsh};
use crate::bridge::served::room::ServedRoom;
use crate::bridge::status::codes::Detail;
use crate::bridge::tasks::places;
use crate::bridge::texts::catalogue::{Language, words};
use crate::dsh::control::{Listing, WorkspaceFacts};
use crate::dsh::host::SessionFacts;
use crate::dsh::turn::Turn;
use crate::ids::SessionId;
use crate::journal::chat::Moved;
use crate::support::{Millis, now};
use crate::text;

const MAX_LISTED: usize = 15;
const MAX_WORKSPACES: usize = 40;

pub async fn new(Call { room, chat, language, .. }: Call<'_>) -> Result<Done> {
    let workspace_id = room.workspace_id(chat)?;
    choice::listing(room, &workspace_id, None).await?;
    Ok(Done { switch: Some(choice::fresh(room, chat, &workspace_id)), ..say(words!(language, "fresh"))? })
}

/// Outside a private room it repeats only what the owner typed.
pub async fn use_workspace(Call { room, chat, words, language, .. }: Call<'_>) -> Result<Done> {
    let policy = room.policy();
    if chat.task().is_some() {
        return say(words!(language, "task-stays"));
    }
    let (control, tasks) = (&room.context.host.control, places::home(&room.context));
    let mut all = control.workspaces.call(()).await.map_err(dsh(Detail::HostUnsupported))?;
    all.retain(|workspace| !Path::new(&workspace.path).starts_with(&tasks));
    let typed = words.trim_matches(['"', '\'', '`', '“', '”']);
    let mut name = typed.trim_end_matches('/').to_owned();
    let (user_home, dsh_home) = (std::env::home_dir().unwrap_or_default(), room.context.directory.with_file_name(""));
    match places::typed_folder(typed, &user_home, &dsh_home).filter(|_| all.iter().all(|it| it.path != name)) {
        Some(_) if !policy.private => return say(words!(language, "folder-elsewhere")),
        Some(Err(refusal)) => return say(words!(language, refusal)),
        Some(Ok(folder)) => {
            let added = control.add_workspace.call(folder.to_string_lossy().into()).await;
            all = vec![added.map_err(dsh(Detail::WorkspaceNotFound))?];
            name.clone_from(&all[0].id);
        }
        None => {}
    }
    let name = name.as_str();
    let is_named =
        |it: &&WorkspaceFacts| it.id == name || it.path == name || it.title.to_lowercase() == name.to_lowercase();
    let named: Vec<_> = all.iter().filter(is_named).collect();
    let shown = |it: &WorkspaceFacts| format!("{} ({})", text::line(&it.title, 80), text::line(&it.path, 200));
    let [workspace] = named[..] else {
        let problem = match named.len() {
            _ if name.is_empty() => "name-a-workspace",
            0 => "no-such-workspace",
            _ => "several-workspaces",
        };
        let list = all.iter().filter(|_| policy.private).take(MAX_WORKSPACES).map(|it| format!("\n{}", shown(it)));
        return say(list.fold(words!(language, problem), |text, line| text + line.as_str()));
    };
    let place = if policy.private { shown(workspace) } else { text::line(name, 200) };
    let moved = Some(Moved { to: workspace.id.clone(), setting: policy.workspace_id.clone() });
    if room.session_id(chat).is_some() && room.workspace_id(chat).is_ok_and(|current| current == workspace.id) {
        return Ok(Done { moved, ..say(words!(language, "already-in", workspace = place))? });
    }
    let switch = choice::return_to(room, chat, &workspace.id).await?;
    let text =
        words!(language, if switch.existing.is_some() { "now-in-last" } else { "now-in-fresh" }, workspace = place);
    Ok(Done { switch: Some(switch), moved, ..say(text)? })
}

/// An unencrypted room is not offered what an encrypted one was told, which a fork holds too.
async fn resumable(room: &ServedRoom, ids: Vec<String>) -> Result<Vec<SessionFacts>> {
    let all = taken::inspect_all(&room.context, ids).await?;
    if room.open.room.is_encrypted() {
        return Ok(all);
    }
    let encrypted = room.open.journal().read(|tables| tables.encrypted_conversations()).await?;
    let (encrypted, mut kept): (HashSet<String>, _) = (encrypted.into_iter().map(|id| id.0).collect(), Vec::new());
    for facts in all {
        let ancestors = taken::ancestors(&room.context, &facts).await?;
        if !ancestors.iter().chain([&facts.session_id]).any(|id| encrypted.contains(id)) {
            kept.push(facts);
        }
    }
    Ok(kept)
}

pub async fn share_earlier(Call { room, chat, language, .. }: Call<'_>) -> Result<Done> {
    let (id, workspace_id, current) = (chat.id, room.workspace_id(chat)?, chat.stored().session_id);
    let workspace = workspace_id.clone();
    let all = room.open.journal().read(move |tables| tables.conversations_of(id, &workspace)).await?;
    let Some((earlier, audience)) = all.into_iter().find(|(earlier, _)| Some(earlier) != current.as_ref()) else {
        return say(words!(language, "no-earlier"));
    };
    if audience.bar(Place { takes_conversation: false, ..room.place(chat) }).is_some() {
        return say(words!(language, "earlier-is-private"));
    }
    if choice::listing(room, &workspace_id, Some(&earlier)).await? != Listing::Listed {
        return say(words!(language, "earlier-is-gone"));
    }
    let switch = Some(Switch { existing: Some(earlier), ..choice::fresh(room, chat, &workspace_id) });
    Ok(Done { switch, shared: true, ..say(words!(language, "shared"))? })
}

pub async fn list(Call { room, chat, language, .. }: Call<'_>) -> Result<Done> {
    let (context, current) = (&room.context, room.session_id(chat));
    let mut ids = taken::listed(context, &room.workspace_id(chat)?).await?;
    ids.retain(|id| context.chats.of_session(id).is_none_or(|holder| holder.id == chat.id));
    let mut sessions = resumable(room, ids).await?;
    sessions.retain(SessionFacts::is_eligible);
    sessions.sort_by_key(|facts| Reverse(facts.last_event_at.unwrap_or_default() as Millis));
    let older = sessions.len().saturating_sub(MAX_LISTED);
    sessions.truncate(MAX_LISTED);
    chat.memory().listed = sessions.iter().map(|facts| facts.session_id.as_str().into()).collect();
    if sessions.is_empty() {
        return say(words!(language, "nothing-to-resume"));
    }
    let line = |(facts, number): (&SessionFacts, usize)| {
        let seconds = (now() - facts.last_event_at.unwrap_or_default() as Millis).max(0) as u64 / 1000;
        let is_current = current.as_ref().is_some_and(|current| current.0 == facts.session_id);
        let turn = context.conversations.tracker(&facts.session_id, |it| it.turn.as_ref().map(Turn::awaits_person));
        let when = match seconds {
            _ if is_current => words!(language, "this-rooms"),
            _ if turn == Some(Some(true)) => words!(language, "waits-for-you"),
            _ if turn == Some(Some(false)) => words!(language, "is-running"),
            ..60 => words!(language, "just-now"),
            _ => words!(language, "ago", time = language.duration(seconds, 1)),
        };
        format!("{number}. {} ({when})\n", title(language, facts))
    };
    let older = (older > 0).then(|| words!(language, "older-in-dsh", count = older));
    let ending = language.sentences([older, Some(words!(language, "how-to-resume"))]);
    say(sessions.iter().zip(1..).map(line).chain([ending]).collect::<String>())
}

pub async fn resume(Call { room, chat, words, language, .. }: Call<'_>) -> Result<Done> {
    let number = words.trim_end_matches('.').parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    let chosen: Option<SessionId> = number.and_then(|at| chat.memory().listed.get(at).cloned());
    let Some(chosen) = chosen else { return say(words!(language, "list-first")) };
    let workspace_id = room.workspace_id(chat)?;
    let is_free = room.context.chats.of_session(chosen.as_str()).is_none_or(|holder| holder.id == chat.id);
    let usable = is_free && choice::listing(room, &workspace_id, Some(&chosen)).await? == Listing::Listed;
    let Some(facts) = resumable(room, vec![chosen.to_string()]).await?.pop().filter(|_| usable) else {
        return say(words!(language, "not-resumable"));
    };
    let switch = Some(Switch { existing: Some(chosen), ..choice::fresh(room, chat, &workspace_id) });
    Ok(Done { switch, takes_over: true, ..say(words!(language, "continuing", title = title(language, &facts)))? })
}

pub fn title(language: Language, facts: &SessionFacts) -> String {
    facts.title.as_ref().map_or_else(|| words!(language, "untitled"), |title| text::line(title, 80))
}
