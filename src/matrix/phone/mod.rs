//! Working from the room: approvals and questions, commands, typing, and what is said when a turn ends.
//!
//! DSH's events and intake only note things and queue a [`Job`]. [`Phone::run`] does the talking, so neither the
//! JavaScript thread nor the sync loop ever waits for a send.

mod courtesy;
mod desk;
pub mod request;
mod screen;
mod turn;

use std::sync::Mutex;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

pub use self::courtesy::mark_read;
pub use self::screen::Screened;
pub use self::turn::Trigger;
use super::bound::BoundRoom;
use super::event::{ASIDE, MESSAGE};
use super::host::BridgeHost;
use super::phone::desk::Desk;
use super::phone::request::{Answer, Request, Resolution};
use super::phone::turn::{Ending, Turn};
use super::record::{Buffered, Record};
use super::{compose, envelope};
use crate::dsh::handoff::{self, Handoff, Parcel};
use crate::dsh::host::{Entry, SessionEvent, Source};
use crate::support::{lock, now};

const MAX_QUEUED_JOBS: usize = 256;
const MAX_RUNNING_JOBS: usize = 64;
/// Nobody waits for these sends, so they sit out an outage.
const PATIENCE: Duration = Duration::from_secs(15 * 60);

pub enum Job {
    Post { request_id: String },
    Answer { request_id: String, answer: Answer, by: String },
    Resolved { request_id: String, resolution: Resolution },
    Notice { text: &'static str, reply_to: String },
    Stop { reply_to: String },
    Steer(Box<Record>),
    Status { reply_to: String },
    Ended(Ending, Trigger),
}

pub struct Phone {
    desk: Desk,
    turn: Mutex<Turn>,
    typing: watch::Sender<bool>,
    jobs: mpsc::Sender<Job>,
    queue: tokio::sync::Mutex<mpsc::Receiver<Job>>,
}

impl Default for Phone {
    fn default() -> Self {
        let (jobs, queue) = mpsc::channel(MAX_QUEUED_JOBS);
        Self {
            desk: Desk::default(),
            turn: Mutex::default(),
            typing: watch::Sender::default(),
            jobs,
            queue: queue.into(),
        }
    }
}

impl Phone {
    /// Past the bound a job is dropped. That leaves a request unanswered, and silence never approves.
    pub fn queue(&self, job: Job) {
        let _ = self.jobs.try_send(job);
    }

    pub fn observe(&self, event: &SessionEvent) {
        let mut turn = lock(&self.turn);
        if let Some((ending, trigger)) = turn.observe(event) {
            self.queue(Job::Ended(ending, trigger));
        }
        self.typing.send_if_modified(|typing| std::mem::replace(typing, turn.is_rooms()) != turn.is_rooms());
    }

    /// The courier is about to offer the envelope `id`.
    pub fn expect(&self, id: &str, trigger: Trigger) {
        lock(&self.turn).expect(id, trigger);
    }

    pub fn note_send(&self) {
        lock(&self.turn).note_send();
    }

    pub fn open(&self, request: Request) {
        let request_id = request.id.clone();
        if self.desk.open(request) {
            self.queue(Job::Post { request_id });
        }
    }

    pub fn resolve(&self, request_id: String, resolution: Resolution) {
        self.queue(Job::Resolved { request_id, resolution });
    }

    pub async fn run(&self, bound: &BoundRoom, host: &BridgeHost, line: &Handoff) {
        // Until then we do not know whether the room is encrypted.
        bound.connection.synced(&bound.room).await;
        let mut queue = self.queue.lock().await;
        let work = async {
            let mut running = FuturesUnordered::new();
            loop {
                tokio::select! {
                    Some(job) = queue.recv(), if running.len() < MAX_RUNNING_JOBS => running.push(self.work(job, bound, host, line)),
                    Some(()) = running.next() => {}
                }
            }
        };
        tokio::join!(work, courtesy::show_typing(bound, self.typing.subscribe()));
    }

    /// The row is stopping.
    pub async fn hang_up(&self, bound: &BoundRoom) {
        if self.typing.send_replace(false) {
            courtesy::set_typing(bound, false).await;
        }
    }

    async fn work(&self, job: Job, bound: &BoundRoom, host: &BridgeHost, line: &Handoff) {
        let reply = |event_id: &str| Some(compose::reply(event_id, None));
        match job {
            Job::Post { request_id } => self.desk.post(bound, &request_id).await,
            Job::Answer { request_id, answer, by } => self.desk.answer(host, &request_id, answer, by).await,
            Job::Resolved { request_id, resolution } => self.desk.close(bound, &request_id, resolution).await,
            Job::Notice { text, reply_to } => notice(bound, text, reply(&reply_to)).await,
            Job::Stop { reply_to } => {
                let text = match line.is_busy() {
                    false => "No turn is running.",
                    true if host.stop_turn.call(()).await.is_ok() => "Stopped.",
                    true => "DSH did not stop the turn.",
                };
                notice(bound, text, reply(&reply_to)).await;
            }
            Job::Steer(record) => {
                let relation = reply(&record.event_id);
                let text = envelope::compose(&[Buffered { position: 0, trigger: true, record: *record }], &[], 0);
                let taken =
                    line.slip_in(&Parcel { id: handoff::new_id(), text, source: Source::User }, Entry::Steer).await;
                notice(
                    bound,
                    if taken.is_some() { "The agent reads that at its next step." } else { "DSH did not take that." },
                    relation,
                )
                .await;
            }
            Job::Status { reply_to } => {
                let waiting = *bound.waiting.borrow();
                let text = lock(&self.turn).describe(line.is_busy(), self.desk.is_waiting(), waiting, now());
                notice(bound, &text, reply(&reply_to)).await;
            }
            Job::Ended(ending, trigger) => after_turn(bound, ending, &trigger).await,
        }
    }
}

async fn after_turn(bound: &BoundRoom, ending: Ending, trigger: &Trigger) {
    let settings = &bound.settings;
    let in_thread = || trigger.thread.as_deref().map(|thread| compose::reply(&trigger.event_id, Some(thread)));
    match ending {
        Ending::Unspoken(text) if settings.falls_back() => {
            for part in compose::parts(&text) {
                let mut content =
                    compose::text(&part, settings.markdown, |content| bound.outbox.check_size(content).is_ok());
                content["m.mentions"] = json!({});
                compose::relate(&mut content, in_thread());
                if let Err(error) = bound.outbox.send(MESSAGE, content, PATIENCE, &CancellationToken::new()).await {
                    return tracing::warn!("the fallback reply was not sent: {error}");
                }
            }
        }
        Ending::Failed => {
            notice(bound, "The agent's turn failed. DSH shows why.", in_thread()).await;
        }
        _ => {}
    }
}

/// The bridge's own words. They skip the agent's sends, and no agent reads them.
async fn notice(bound: &BoundRoom, text: &str, relation: Option<Value>) {
    let mut content = json!({"msgtype": "m.notice", "body": text, "m.mentions": {}, ASIDE: "notice"});
    compose::relate(&mut content, relation);
    if let Err(error) = bound.asides.send(MESSAGE, content, PATIENCE, &CancellationToken::new()).await {
        tracing::warn!("a notice was not sent to the room: {error}");
    }
}
