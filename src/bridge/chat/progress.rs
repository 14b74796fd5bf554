//! One notice that shows what a long turn is doing, edited in place. It is not durable, and uses only spare allowance.

use std::time::Duration;

use ruma::{EventId, OwnedEventId};
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout};

use super::in_room::InRoom;
use super::prompt::SILENCE;
use crate::dsh::handoff::Handoff;
use crate::dsh::turn::Turn;
use crate::journal::database::Flush;
use crate::journal::reply_due::Due;
use crate::matrix::events::event::{MESSAGE, OWN_POST};
use crate::matrix::send::compose;
use crate::text;

const FIRST_AFTER: Duration = Duration::from_secs(10);
const EVERY: Duration = Duration::from_secs(3);
const MAX_NARRATION: usize = 1500;
/// Lets the answer take the allowance before the last edit looks for what is spare.
const AFTER_ANSWER: Duration = Duration::from_millis(500);
const LAST_EDIT_PATIENCE: Duration = Duration::from_secs(600);

pub struct Progress(Option<oneshot::Sender<bool>>);

impl Progress {
    pub fn end(&mut self, finished: bool) {
        self.0.take().map(|ended| ended.send(finished));
    }
}

impl InRoom {
    pub fn show_progress(&self, due: &Due, handoff: &Handoff) -> Progress {
        if !self.room.settings().streams() && due.progress.is_none() {
            return Progress(None);
        }
        let (end, ended) = oneshot::channel();
        self.room.open.tasks.spawn(self.clone().keep_showing(due.clone(), handoff.clone(), ended));
        Progress(Some(end))
    }

    async fn keep_showing(self, due: Due, handoff: Handoff, mut ended: oneshot::Receiver<bool>) {
        let (began, client) = (Instant::now(), self.room.open.client());
        let (mut notice, mut shown, mut pause) = (due.progress.clone(), String::new(), FIRST_AFTER);
        let finished = loop {
            if let Ok(finished) = timeout(std::mem::replace(&mut pause, EVERY), &mut ended).await {
                break finished.unwrap_or(false);
            }
            let role = self.room.profile().role;
            let may_show = self.room.settings().streams() && self.may_hear(&due.session_id).await.unwrap_or(false);
            let text = handoff.turn(|turn| describe(turn, role.private)).filter(|text| may_show && *text != shown);
            if let Some(text) = text.filter(|_| client.scheduler.take_spare())
                && let Some(event_id) = self.show(&text, notice.as_deref(), &due).await
            {
                shown = text;
                if notice.is_none() {
                    notice = Some(event_id.clone());
                    let (chat, message_id) = (self.chat.id, due.message_id.clone());
                    let _ = self
                        .room
                        .open
                        .journal()
                        .commit(Flush::Later, move |tables| tables.note_progress(chat, &message_id, &event_id))
                        .await;
                }
            }
        };
        let Some(notice) = notice else { return };
        let took = humantime::format_duration(Duration::from_secs(began.elapsed().as_secs()));
        let line = match (finished, &due.progress) {
            (true, None) => format!("Finished in {took}."),
            (true, Some(_)) => "Finished.".to_owned(),
            (false, _) => "Did not finish.".to_owned(),
        };
        tokio::time::sleep(AFTER_ANSWER).await;
        let shrink = async {
            client.scheduler.until_spare().await;
            while self.show(&line, Some(&notice), &due).await.is_none() {
                tokio::time::sleep(FIRST_AFTER).await;
                client.scheduler.until_spare().await;
            }
        };
        let _ = timeout(LAST_EDIT_PATIENCE, shrink).await;
    }

    async fn show(&self, text: &str, replaces: Option<&EventId>, due: &Due) -> Option<OwnedEventId> {
        let mut content = compose::text(text, self.room.settings().markdown, |_| true);
        (content["msgtype"], content["m.mentions"], content[OWN_POST]) =
            ("m.notice".into(), json!({}), "notice".into());
        match replaces {
            Some(notice) => content = compose::edit(notice, content),
            None => {
                compose::relate(&mut content, due.thread.as_deref().map(|root| compose::in_thread(root, &due.event_id)))
            }
        }
        self.room.open.client().send_once(&self.room.open.room, MESSAGE, content).await
    }
}

pub fn current_step(turn: &Turn, private: bool) -> String {
    match &turn.tool {
        _ if turn.awaits_person() => "Waiting for an approval or an answer".to_owned(),
        Some((tool, arguments)) => step(tool, &serde_json::from_str(arguments).unwrap_or_default(), private),
        None => "Thinking".to_owned(),
    }
}

fn describe(turn: &Turn, private: bool) -> String {
    let step = current_step(turn, private);
    let worker = turn.worker.as_ref().map(|(name, news)| {
        if private {
            format!("{}: {}", code(name), text::line(news, 200))
        } else {
            "A worker has reported progress.".to_owned()
        }
    });
    let narration = turn.narration.trim();
    let start = narration.ceil_char_boundary(narration.len().saturating_sub(MAX_NARRATION));
    let narration = (!SILENCE.starts_with(narration))
        .then(|| format!("{}{}", if start > 0 { "…" } else { "" }, &narration[start..]));
    [Some(format!("⏳ {step}…")), worker, narration].into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

/// Arguments can hold paths and secrets, so only a private room sees them.
fn step(tool: &str, arguments: &Value, private: bool) -> String {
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
