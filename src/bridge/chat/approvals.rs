//! Takes an approval or a question to the room that may see it, and gives DSH the room's answer.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep_until;

use super::in_room::InRoom;
use super::open_requests::{self, CODE_LENGTHS, Open};
use super::request::{Answer, Reading, Resolution};
use super::request_post::posting::Posting;
use crate::bridge::error::Result;
use crate::bridge::host::Response;
use crate::bridge::room::limits::Limit;
use crate::bridge::rooms::state::Rooms;
use crate::bridge::tools::specs;
use crate::dsh::handoff::{self, Handoff, Parcel};
use crate::dsh::host::{Entry, Source};
use crate::rights::{Asker, Rights};
use crate::text;

const GUESTS_PATIENCE: Duration = Duration::from_secs(600);
const TRIES_FOR_EACH_LENGTH: usize = 100;
const IN_DSH: &str = "This waits for an approval or an answer that cannot be shown here. It is in DSH.";
const NO_APPROVALS: &str = "That needs an approval, because a guest asked for it. This conversation's approval policy is never, so it was refused. An owner can ask for it.";

impl InRoom {
    /// Posts it unless that is done, and ends a guest's approval that nobody gives.
    pub fn attend_to(self, rooms: Arc<Rooms>, open: Open) {
        self.room.clone().open.tasks.spawn(async move {
            let show = async {
                if open.event_id.is_none()
                    && let Err(error) = self.show_request(&rooms, open.clone()).await
                    && !open.closed.is_cancelled()
                {
                    tracing::warn!("a request was not posted to the room: {error}");
                }
            };
            let expire = async {
                if open.is_for_guest()
                    && open.closed.run_until_cancelled(sleep_until(open.since + GUESTS_PATIENCE)).await.is_some()
                {
                    let words = "Nobody answered within ten minutes.";
                    let answer =
                        if open.request.tool_name.is_some() { Answer::Reject } else { open.request.unanswered(words) };
                    self.respond(&open, answer, words).await;
                }
            };
            tokio::join!(show, expire);
        });
    }

    async fn show_request(
        &self,
        rooms: &Rooms,
        open: Open,
    ) -> std::result::Result<(), Box<dyn std::error::Error + Send + Sync>> {
        let (context, tool) = (&self.room.context, open.request.tool_name.as_deref().unwrap_or_default());
        let is_allowed =
            |handoff: Handoff| handoff.turn(|turn| turn.allowed.iter().any(|allowed| allowed == tool)) == Some(true);
        if open.may_last() && open.worker.as_ref().is_some_and(|worker| is_allowed(context.handoff(&worker.session_id)))
        {
            self.respond(&open, Answer::Approve, "").await;
            return Ok(());
        }
        // Until then we do not know who is in the room, or whether it is encrypted.
        self.room.open.until_ready().await;
        let settings = self.room.settings();
        // Asking in the room about a send would publish its text.
        let is_send = specs::sends(tool) && (settings.approve_sends || !open.is_for_guest());
        let place = if is_send || !settings.has_approvers() { None } else { self.place_for(rooms, &open).await };
        if let Some(asker) = open.asker().filter(|asker| self.chat.is_asked_by(asker) && settings.explains()) {
            if open.is_for_guest() && settings.is_approver(&asker.user_id) {
                self.remind(Limit::Remedy, self.why_a_guest(), asker);
            } else if !is_send && place.as_ref().is_none_or(|place| place.chat.id != self.chat.id) {
                self.remind(
                    Limit::Hint,
                    if place.is_some() { "This waits for an owner, who has been asked in private." } else { IN_DSH },
                    asker,
                );
            }
        }
        let Some(place) = place else { return Ok(()) };
        let room = &place.room;
        let (code, id) = (place.new_code().await?, &open.request.id);
        let thread = open.thread.clone().filter(|_| place.chat.id == open.chat);
        context.requests.change(
            |other| other.request.id == *id,
            |open| {
                (open.chat, open.thread, open.code) = (place.chat.id, thread.clone(), Some(code.clone()));
                (open.file_id, open.is_unshown) = (None, false);
            },
        );
        let settings = room.settings();
        let approvers: Vec<String> = {
            let state = room.open.room.state();
            let approvers = state
                .roster
                .members(false)
                .filter(|member| *member != room.me().as_str() && settings.is_approver(member));
            approvers.take(20).map(str::to_owned).collect()
        };
        let posting = Posting { place: &place, open: &open, code: &code, thread: thread.as_deref(), approvers };
        posting.run().await?;
        Ok(())
    }

    /// A homeserver can hold an answer back and deliver it later, so no code of an encrypted room is used twice.
    pub async fn new_code(&self) -> Result<String> {
        if !self.room.open.room.is_encrypted() {
            return Ok(open_requests::new_code(16));
        }
        let claim = self.room.open.journal().write(|tables| {
            let mut tries = 0;
            loop {
                let code = open_requests::new_code(
                    (CODE_LENGTHS.start() + tries / TRIES_FOR_EACH_LENGTH).min(*CODE_LENGTHS.end()),
                );
                if tables.claim_code(&code)? {
                    return Ok(code);
                }
                tries += 1;
            }
        });
        Ok(claim.await?)
    }

    pub async fn answer_request(self, request_id: String, Reading { answer, reason, lasting }: Reading, by: String) {
        let context = &self.room.context;
        let Some(open) = context.requests.matching(|open| open.request.id == request_id).pop() else { return };
        let tool = open.request.tool_name.clone().unwrap_or_default();
        // DSH's answer has no place for a reason, and this must be there before the model's next step.
        if let Some((reason, session_id)) =
            reason.zip(open.request.session_id.as_deref().map(Into::into).or(self.session_id()))
        {
            let text = format!(
                r#"[dsh-matrix notice] An approver said no to {}, with this reason: "{}""#,
                text::field(&tool, 100),
                text::field(&reason, 2000)
            );
            let source = Source::Notice { plugin: "dsh-matrix".into(), summary: "the reason for a rejection".into() };
            let handoff = Handoff::new(session_id, context.sessions.clone(), Arc::default());
            handoff.add_to_step(&Parcel { id: handoff::new_id(Rights::Full), text, source }, Entry::Inject).await;
        }
        let turn = open.worker.as_ref().filter(|_| lasting).map(|worker| context.handoff(&worker.session_id));
        turn.iter().for_each(|handoff| handoff.change_turn(|turn| turn.allowed.push(tool.clone())));
        let ending = match answer {
            Answer::Approve if lasting => format!("Approved by {by}, for the rest of this turn."),
            Answer::Approve => format!("Approved by {by}."),
            Answer::Reject => format!("Rejected by {by}."),
            Answer::Replies { .. } => format!("Answered by {by}."),
        };
        if !self.respond(&open, answer, &ending).await {
            turn.inspect(|handoff| handoff.change_turn(|turn| turn.allowed.retain(|allowed| *allowed != tool)));
        }
    }

    /// DSH takes the first answer that it gets, from here or from a browser. Tells whether this was it.
    async fn respond(&self, open: &Open, answer: Answer, ending: &str) -> bool {
        let (context, id) = (&self.room.context, &open.request.id);
        let _deciding = context.requests.deciding.lock().await;
        let taken = context.host.respond.call(Response { request_id: id.clone(), answer }).await.unwrap_or(false);
        context.requests.change(|other| taken && other.request.id == *id, |open| open.ending = Some(ending.to_owned()));
        taken
    }

    pub async fn close_request(self, request_id: String, resolution: Resolution) {
        let requests = &self.room.context.requests;
        let closed = {
            let _deciding = requests.deciding.lock().await;
            requests.close(&request_id)
        };
        let Some(open) = closed.filter(|open| open.code.is_some()) else { return };
        let ending = open.ending.as_deref().unwrap_or(match resolution {
            Resolution::Approved => "Approved in DSH.",
            Resolution::Rejected => "Rejected in DSH.",
            Resolution::Answered => "Answered in DSH.",
            Resolution::Withdrawn => "The request was withdrawn.",
        });
        self.tell(ending, open.event_id.as_deref(), open.thread.as_deref()).await;
    }

    /// The model has been told why too, and may not pass it on.
    pub fn tell_of_refusal(&self) {
        self.running_turn().inspect(|asker| self.remind(Limit::Remedy, NO_APPROVALS, asker));
    }

    pub fn tell_of_waiting_peer(&self, asker: &Asker, name: &str, cwd: &str) {
        let place = name.split_once('@').map_or("in another DSH on this machine".to_owned(), |(_, machine)| {
            format!("in DSH on {}", text::line(machine, 64))
        });
        let folder = if self.is_private() { format!(", in {}", text::line(cwd, 200)) } else { String::new() };
        self.remind(
            Limit::Hint,
            &format!("The worker {} waits for an approval or an answer {place}{folder}.", text::line(name, 128)),
            asker,
        );
    }

    fn remind(&self, limit: Limit, text: &str, asker: &Asker) {
        if self.room.limits.admit(limit, &asker.user_id, None) {
            let (chat, text, asker) = (self.clone(), text.to_owned(), asker.clone());
            self.room.spawn(async move { chat.tell(&text, Some(&asker.event_id), asker.thread.as_deref()).await });
        }
    }
}
