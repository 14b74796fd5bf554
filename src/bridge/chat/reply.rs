//! Follows a turn that the room is owed a reply to, and posts its outcome. The post is stored in the commit that
//! ends the duty to reply, so it is made once however DSH ends.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::answered::Answered;
use super::in_room::InRoom;
use super::outcome::{self, Outcome};
use super::typing::Typing;
use crate::backoff::Backoff;
use crate::bridge::config::room::Reply;
use crate::bridge::error::{Result, dsh};
use crate::bridge::outbox::queue::Draft;
use crate::bridge::status::codes::Detail;
use crate::dsh::handoff::Handoff;
use crate::dsh::host::MessageRef;
use crate::dsh::origin::Origin;
use crate::dsh::turn::Turn;
use crate::journal::reply_due::Due;
use crate::matrix::events::event::MESSAGE;
use crate::matrix::send::{compose, split};
use crate::rights::{Asker, Rights};

const MAX_PARTS: usize = 3;
/// How much of an answer that goes as a file is shown beside it.
const OPENING_BYTES: usize = 3000;
/// A shutdown looks like a stop on some DSH releases, until it has ended this task too.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(1);
const EXPOSED: &str = "The agent's answer is not posted, because this room is no longer private. It is in DSH.";
const NOT_MAIN: &str = "The agent's answer is not posted, because this is no longer the main room. It is in DSH.";
const UPLOAD_ATTEMPTS: usize = 3;

impl InRoom {
    /// `ended` gives the turn if we saw it begin. Otherwise DSH's log does.
    pub async fn reply(&self, due: Due, ended: Option<oneshot::Receiver<Turn>>) {
        let (handoff, subject) = (self.room.context.handoff(&due.session_id), &self.room.open.room.id);
        let mut progress = self.show_progress(&due, &handoff);
        let mut turn = match ended {
            Some(ended) => self.until_ended(&due, ended).await,
            None => None,
        };
        if turn.is_none() {
            turn = self.chat.fault.retry(subject, || self.find_turn(&due, &handoff)).await.flatten();
        }
        if turn.as_ref().is_some_and(|turn| turn.end == "aborted" && turn.cause.is_none()) {
            tokio::time::sleep(SHUTDOWN_GRACE).await;
        }
        // Only then do we know who is in the room.
        self.room.open.until_ready().await;
        let outcome = turn.map_or(Outcome::Silence, |turn| outcome::of(&turn, &self.room.settings()));
        progress.end(!matches!(outcome, Outcome::Notice(_)));
        self.chat.fault.retry(subject, || self.post(&due, &outcome)).await;
    }

    async fn until_ended(&self, due: &Due, ended: oneshot::Receiver<Turn>) -> Option<Turn> {
        let _typing = Typing::begin(&self.room, &due.event_id);
        ended.await.ok()
    }

    /// With `reply: tools`, a turn that ended unseen gives `None`, and nothing is posted for it.
    async fn find_turn(&self, due: &Due, handoff: &Handoff) -> Result<Option<Turn>> {
        if self.room.settings().reply == Reply::Tools
            && self.running_turn().is_some_and(|asker| asker.event_id == due.event_id)
        {
            return Ok(self.until_ended(due, handoff.turn_end()).await);
        }
        while self.room.settings().reply != Reply::Tools {
            let (busy, ended) = (handoff.is_busy(), handoff.turn_end());
            let message = MessageRef { session_id: due.session_id.to_string(), id: due.message_id.clone() };
            let turn = outcome::replay(
                &self
                    .room
                    .context
                    .control()?
                    .replay
                    .call(message)
                    .await
                    .map_err(dsh(Detail::SessionInspectionFailed))?,
            );
            if !turn.end.is_empty() || !busy {
                return Ok(Some(turn));
            }
            handoff.change_turn(|running| {
                let Due { session_id, event_id, thread, .. } = due.clone();
                running.origin.get_or_insert(Origin::Chat(self.chat.id));
                running.asker.get_or_insert(Asker {
                    chat: self.chat.id,
                    session_id,
                    event_id,
                    thread,
                    ..Asker::unknown(Rights::Full)
                });
            });
            self.until_ended(due, ended).await;
        }
        Ok(None)
    }

    async fn post(&self, due: &Due, outcome: &Outcome) -> Result<()> {
        let role = self.room.profile().role;
        // Where nobody else speaks, a quote of the question is only in the way.
        let reply_to =
            Some(&*due.event_id).filter(|_| due.thread.is_some() || (!role.direct && self.room.settings().answers()));
        let relation = reply_to.map(|event_id| compose::reply(event_id, due.thread.as_deref()));
        let also = self.chat.memory().acted_on.clone();
        let answered = Answered { turn: Some(due.message_id.clone()), also, ..Answered::through(&due.event_id) };
        let mut drafts = match outcome {
            Outcome::Silence => Vec::new(),
            Outcome::Notice(text) => vec![self.notice(text, reply_to, due.thread.as_deref())],
            Outcome::Answer(_) if !self.may_hear(&due.session_id).await? => {
                let is_lent = self.audience_of(&due.session_id).await?.is_none_or(|audience| audience.lent);
                vec![self.notice(if is_lent { NOT_MAIN } else { EXPOSED }, reply_to, due.thread.as_deref())]
            }
            Outcome::Answer(text) => self.answer_beside(text, relation, &json!(answered)).await?,
        };
        drafts.first_mut().into_iter().for_each(|first| answered.mark(&mut first.content));
        let (id, message_id) = (self.chat.id, due.message_id.clone());
        self.commit_and_post(drafts, move |tables| tables.clear_reply(id, &message_id)).await?;
        self.chat.memory().acted_on.retain(|event_id| !answered.also.contains(event_id));
        Ok(())
    }

    /// Up to three messages, or else the opening and the whole as a file.
    pub async fn answer(&self, text: &str, relation: Option<Value>) -> Result<Vec<Draft>> {
        self.answer_beside(text, relation, &Value::Null).await
    }

    /// Each message leaves room for `mark`, which an encrypted event has twice.
    async fn answer_beside(&self, text: &str, relation: Option<Value>, mark: &Value) -> Result<Vec<Draft>> {
        let (markdown, open) = (self.room.settings().markdown, &self.room.open);
        let fits_event = |content: &Value| self.room.outbox.check_size(&json!([content, relation, mark, mark])).is_ok();
        let draft = |part: &String| {
            let mut content = compose::text(part, markdown, fits_event);
            content["m.mentions"] = json!({});
            self.draft(MESSAGE, content, relation.clone())
        };
        let fits = |part: &str| fits_event(&compose::text(part, markdown, |_| true));
        let drafts = |parts: Vec<String>| parts.iter().map(draft).collect::<Vec<_>>();
        if let Some(parts) = split::parts(text, MAX_PARTS, fits) {
            return Ok(drafts(parts));
        }
        let opening = split::opening(text, OPENING_BYTES);
        let file = json!({"msgtype": "m.file", "body": "The whole answer", "filename": "answer.md", "m.mentions": {}});
        let (mut backoff, mut attempts) = (Backoff::up_to(2), 1);
        let file = loop {
            match open.client().attach(&open.room, file.clone(), "text/markdown", text.as_bytes().to_vec()).await {
                Ok(file) => break file,
                Err(error) if !open.client().link().is_up() => return Err(error.into()),
                Err(error) if error.is_passing() && attempts < UPLOAD_ATTEMPTS => backoff.pause().await,
                // A server that takes no file still gets every word.
                Err(_) => {
                    return Ok(drafts(split::parts(text, usize::MAX, fits).unwrap_or_else(|| split::pieces(text))));
                }
            }
            attempts += 1;
        };
        Ok(drafts(vec![opening]).into_iter().chain([self.draft(MESSAGE, file, relation.clone())]).collect())
    }
}
