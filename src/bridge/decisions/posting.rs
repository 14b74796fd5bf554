//! Gets all of a request into a room, or else says there that the decision stays in DSH. The post that can be
//! answered comes last.

use ruma::{EventId, OwnedEventId};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::post;
use crate::bridge::decisions::post::{FILE_NAME, Post};
use crate::bridge::error::BridgeError;
use crate::bridge::outbox::queue::{Draft, PATIENCE};
use crate::bridge::outbox::retry::{SendError, Sent};
use crate::bridge::outbox::upload::upload;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::open_requests;
use crate::bridge::served::open_requests::Open;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::catalogue::words;
use crate::matrix::events::event::{MESSAGE, OWN_POST};
use crate::matrix::files::MAX_MEDIA_BYTES;
use crate::matrix::send::compose;

pub struct Posting<'a> {
    pub room: &'a ServedRoom,
    pub chat: &'a Chat,
    pub open: &'a Open,
    pub code: &'a str,
    pub thread: Option<&'a EventId>,
    pub approvers: Vec<String>,
}

impl Posting<'_> {
    pub async fn run(&self) -> Result<(), SendError> {
        let request = &self.open.request;
        let why = if request.tool_name.is_some() && request.arguments.is_none() {
            "unknown-arguments"
        } else {
            match self.show().await {
                Err(SendError::Cancelled) | Ok(()) => return Ok(()),
                Err(error) => tracing::warn!("a request was not posted to the room, and stays in DSH: {error}"),
            }
            "request-not-posted"
        };
        self.change(|open| open.is_unshown = true);
        let language = self.room.language();
        self.post(&Post::unshown(language, self.open, words!(language, why))).await
    }

    async fn show(&self) -> Result<(), SendError> {
        let code = self.room.open.room.is_encrypted().then_some(self.code);
        match self.post(&Post::whole(self.room.language(), self.open, code)).await {
            Err(SendError::TooLarge) => {}
            posted => return posted,
        }
        let upload = self.open.closed.run_until_cancelled(timeout(PATIENCE, self.upload())).await;
        let file = upload.ok_or(SendError::Cancelled)?.or(Err(SendError::Behind))??;
        let file_id = self.send(self.draft(file, &[], open_requests::file_mark())).await?.ok_or(SendError::Behind)?;
        self.change(|open| open.file_id = Some(file_id.clone()));
        self.post(&Post::start_and_end(self.room.language(), self.open, code)).await
    }

    async fn upload(&self) -> Result<Value, SendError> {
        let text = post::file(self.room.language(), self.open);
        if text.len() > MAX_MEDIA_BYTES as usize {
            return Err(SendError::TooLarge);
        }
        let content = json!({"msgtype": "m.file", "body": FILE_NAME, "filename": FILE_NAME});
        Ok(upload(&self.room.open, content, "text/plain", text.as_bytes()).await.map_err(BridgeError::from)?)
    }

    async fn post(&self, post: &Post) -> Result<(), SendError> {
        let draft = |content: Value| self.draft(content, &self.approvers, open_requests::mark(self.code));
        let content = post.content(|content| self.room.outbox.check_size(&draft(content.clone()).content).is_ok());
        if let Some(event_id) = self.send(draft(content.ok_or(SendError::TooLarge)?)).await? {
            self.change(|open| open.event_id = Some(event_id.clone()));
        }
        Ok(())
    }

    fn draft(&self, mut content: Value, mentioned: &[String], mark: String) -> Draft {
        (content["m.mentions"], content[OWN_POST]) = (json!({"user_ids": mentioned}), mark.into());
        self.chat.draft(MESSAGE, content, self.thread.map(|root| compose::in_thread(root, root)))
    }

    /// `None` while it is not known whether the room has it.
    async fn send(&self, draft: Draft) -> Result<Option<OwnedEventId>, SendError> {
        Ok(match self.room.outbox.send(draft, PATIENCE, &self.open.closed).await? {
            Sent::Done { event_id } => Some(event_id),
            Sent::Pending => None,
        })
    }

    fn change(&self, change: impl FnMut(&mut Open)) {
        self.room.context.requests.change(|open| open.request.id == self.open.request.id, change);
    }
}
