//! Posts a chat's approvals and questions, and gives DSH the room's answers.

use serde_json::json;

use super::in_room::InRoom;
use super::open_requests::{self, Open};
use super::request::{Answer, Resolution};
use crate::bridge::host::Response;
use crate::bridge::outbox::queue::PATIENCE;
use crate::bridge::outbox::retry::Sent;
use crate::matrix::events::event::{MESSAGE, OWN_POST};
use crate::matrix::send::compose;

impl InRoom {
    pub async fn post_request(self, Open { request, code, closed, thread, .. }: Open) {
        let room = &self.room;
        // Until then we do not know whether the room is encrypted.
        room.open.until_ready().await;
        let (body, mark) = (request.post(room.open.room.is_encrypted().then_some(&code)), open_requests::mark(&code));
        let settings = room.settings();
        let approvers: Vec<String> = {
            let state = room.open.room.state();
            let approvers = state
                .roster
                .members(false)
                .filter(|member| *member != room.me().as_str() && settings.is_approver(member));
            approvers.take(20).map(str::to_owned).collect()
        };
        let content = json!({"msgtype": "m.text", "body": body, "m.mentions": {"user_ids": approvers}, OWN_POST: mark});
        match room
            .outbox
            .send(self.draft(MESSAGE, content, thread.as_deref().map(compose::in_thread)), PATIENCE, &closed)
            .await
        {
            Ok(Sent::Done { event_id }) => room.context.requests.posted(&mark, &event_id),
            Err(error) if !closed.is_cancelled() => tracing::warn!("a request was not posted to the room: {error}"),
            _ => {}
        }
    }

    /// DSH takes the first answer that it gets, from here or from a browser.
    pub async fn answer_request(self, request_id: String, answer: Answer, by: String) {
        let context = &self.room.context;
        let _deciding = context.requests.deciding.lock().await;
        if context.host.respond.call(Response { request_id: request_id.clone(), answer }).await.unwrap_or(false) {
            context.requests.answered(&request_id, by);
        }
    }

    pub async fn close_request(self, request_id: String, resolution: Resolution) {
        let requests = &self.room.context.requests;
        let closed = {
            let _deciding = requests.deciding.lock().await;
            requests.close(&request_id)
        };
        let Some(open) = closed else { return };
        let who = open.answered_by.map_or_else(|| "in DSH".to_owned(), |label| format!("by {label}"));
        let outcome = match resolution {
            Resolution::Approved => format!("Approved {who}."),
            Resolution::Rejected => format!("Rejected {who}."),
            Resolution::Answered => format!("Answered {who}."),
            Resolution::Withdrawn => "The request was withdrawn.".to_owned(),
        };
        self.tell(&outcome, open.event_id.as_deref(), open.thread.as_deref()).await;
    }
}
