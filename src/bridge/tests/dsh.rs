//! A DSH whose turns take one step whenever the test says so. Its log outlasts a restart; its queue and jobs do not.
//!
//! Its model reads the words of a request: `req-<n>` is answered by name, `job` starts one, `call` runs a tool,
//! `findings` writes some before it runs one, `slow`
//! waits until the test lets it go, and `long` is answered at length. A request that has a script follows that instead.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::world::TICK;
use crate::bridge::host::BridgeHost;
use crate::dsh::control::{
    ConversationControl, LaterTurn, Listing, NewConversation, Piece, Running, TurnsSince, WorkspaceFacts,
};
use crate::dsh::conversations::Conversations;
use crate::dsh::gate::GatedCall;
use crate::dsh::host::{
    Call, Entry, Happening, HostError, MessageRef, Offer, Place, SessionEvent, SessionHost, Source, Whereabouts,
};
use crate::dsh::work::Opener;
use crate::support::{Millis, lock, now};

/// One step of a script. After the last one the turn ends as completed.
#[derive(Clone, Debug, PartialEq)]
pub enum Act {
    /// A whole message of the assistant's.
    Say(String),
    /// A tool's name and arguments. It is logged, and neither gated nor run.
    Call(&'static str, Value),
    /// The result of the last call.
    Result(Result<String, String>),
    /// Waits for [`Dsh::release`].
    Pause,
    /// The model's service fails with this code of DSH's.
    Fail(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
enum Step {
    Word(String),
    Answer,
    Scripted(Act),
}

#[derive(Clone, Debug)]
pub struct Turn {
    pub session_id: String,
    /// The message that opened it.
    pub id: String,
    /// The requests that it answers, or those whose job it reports on.
    pub requests: Vec<usize>,
    pub is_report: bool,
    /// The text that opened it, and then each that has joined it.
    pub envelopes: Vec<String>,
    /// What it has written before a call.
    pub findings: Option<String>,
    /// Set if it ran to its end.
    pub answer: Option<String>,
    /// For each tool call, whether it ran with nobody's approval.
    pub free_calls: Vec<bool>,
    time: Millis,
    steps: VecDeque<Step>,
    events: Vec<SessionEvent>,
}

impl Turn {
    fn source(&self) -> &'static str {
        if self.is_report { "job" } else { "user" }
    }

    /// Where in its events a message was logged.
    fn position_of(&self, id: &str) -> Option<usize> {
        self.events.iter().position(|event| event.kind == Happening::Message && event.id.as_deref() == Some(id))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JobState {
    Runs,
    /// It has reported or was stopped, so many steps ago.
    Over(usize),
    /// The same while the plugin was not loaded, or in that one's last moments.
    OverUnseen,
    EndedByRestart,
}

#[derive(Debug)]
pub struct Job {
    pub session_id: String,
    pub requests: Vec<usize>,
    pub state: JobState,
}

#[derive(Default)]
pub struct Session {
    pub workspace_id: String,
    is_live: bool,
    /// By its place in the log.
    running: Option<usize>,
    queue: VecDeque<Offer>,
    /// These wait for the next step, and open no turn.
    injected: Vec<Offer>,
}

#[derive(Default)]
pub struct Dsh {
    pub sessions: BTreeMap<String, Session>,
    pub turns: Vec<Turn>,
    pub jobs: Vec<Job>,
    /// By the number of the request.
    pub scripts: BTreeMap<usize, Vec<Act>>,
    pub restarts: usize,
    pub holds_slow_turns: bool,
    pub is_log_unreadable: bool,
    plugin: Option<Conversations>,
}

fn job_id(number: usize) -> String {
    format!("bash-{number}")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !(c.is_alphanumeric() || c == '-'))
}

fn requests_in(text: &str) -> Vec<usize> {
    words(text).filter_map(|word| word.strip_prefix("req-")?.parse().ok()).collect()
}

impl Dsh {
    pub fn load(&mut self, plugin: Conversations) {
        self.plugin = Some(plugin);
        for (id, session) in self.sessions.iter().filter(|(_, session)| session.is_live) {
            self.tell(id, if session.running.is_some() { Happening::Running } else { Happening::Idle }, "", "");
            if let Some(turn) = session.running.map(|turn| &self.turns[turn]) {
                self.tell(id, Happening::Opener, &turn.id, turn.source());
            }
        }
    }

    /// As the plugin does, it stops the turns of guests, which nothing would limit any longer.
    pub fn unload(&mut self) {
        let workers = self.take_plugin().map(|plugin| plugin.workers()).unwrap_or_default();
        workers.iter().filter(|it| !it.asker.rights.is_full()).for_each(|it| self.stop_turn(it.session_id.as_str()));
    }

    pub fn restart(&mut self) {
        self.take_plugin();
        self.restarts += 1;
        for session in self.sessions.values_mut() {
            session.running.into_iter().for_each(|turn| self.turns[turn].answer = None);
            *session = Session { workspace_id: session.workspace_id.clone(), ..Session::default() };
        }
        self.jobs
            .iter_mut()
            .filter(|job| job.state == JobState::Runs)
            .for_each(|it| it.state = JobState::EndedByRestart);
    }

    fn take_plugin(&mut self) -> Option<Conversations> {
        let just_over = self.jobs.iter_mut().filter(|job| matches!(job.state, JobState::Over(..10)));
        just_over.for_each(|job| job.state = JobState::OverUnseen);
        self.plugin.take()
    }

    pub fn is_idle(&self) -> bool {
        self.sessions.values().all(|session| session.running.is_none() && session.queue.is_empty())
    }

    fn tell(&self, session_id: &str, kind: Happening, id: &str, text: &str) {
        self.tell_in_detail(session_id, kind, [id, text, ""]);
    }

    fn tell_in_detail(&self, session_id: &str, kind: Happening, fields: [&str; 3]) -> SessionEvent {
        let [id, text, detail] = fields.map(|text| (!text.is_empty()).then(|| text.to_owned()));
        let event = SessionEvent { session_id: session_id.into(), kind, id, text, detail };
        self.plugin.iter().for_each(|plugin| plugin.observe(&event));
        event
    }

    fn log(&mut self, turn: usize, kind: Happening, id: &str, text: &str) {
        self.log_in_detail(turn, kind, [id, text, ""]);
    }

    fn log_in_detail(&mut self, turn: usize, kind: Happening, fields: [&str; 3]) {
        let event = self.tell_in_detail(&self.turns[turn].session_id, kind, fields);
        self.turns[turn].events.push(event);
    }

    fn begin(&mut self, session_id: &str, id: &str, source: &str, text: &str) {
        let requests = requests_in(text);
        let steps = match requests.iter().find_map(|request| self.scripts.remove(request)) {
            Some(script) => script.into_iter().map(Step::Scripted).collect(),
            None => {
                let known = words(text).filter(|word| ["job", "call", "findings", "slow", "long"].contains(word));
                known.map(|word| Step::Word(word.into())).chain([Step::Answer]).collect()
            }
        };
        let (turn, time) = (self.turns.len(), now().max(self.turns.last().map_or(0, |last| last.time + 1)));
        let (is_report, answer, free_calls, events) = (source == "job", None, Vec::new(), Vec::new());
        let (session_id, id) = (session_id.to_owned(), id.to_owned());
        let session = self.sessions.get_mut(&session_id).unwrap();
        (session.is_live, session.running) = (true, Some(turn));
        self.tell(&session_id, Happening::Running, "", "");
        self.turns.push(Turn {
            session_id,
            id: id.clone(),
            requests,
            is_report,
            envelopes: vec![text.into()],
            findings: None,
            answer,
            free_calls,
            time,
            steps,
            events,
        });
        self.log(turn, Happening::TurnStart, "", "");
        self.log(turn, Happening::Message, &id, source);
        self.take_injected(turn);
        self.log(turn, Happening::Step, "", "");
    }

    fn end(&mut self, turn: usize, reason: &str, cause: &str) {
        let session_id = self.turns[turn].session_id.clone();
        self.log_in_detail(turn, Happening::TurnEnd, ["", reason, cause]);
        let session = self.sessions.get_mut(&session_id).unwrap();
        session.running = None;
        match session.queue.pop_front() {
            Some(offer) => self.begin(&session_id, &offer.id, "user", &offer.blocks.concat()),
            None => self.tell(&session_id, Happening::Idle, "", ""),
        }
    }

    /// Each running turn takes one step. While the plugin is not loaded, none calls a tool.
    pub fn step(&mut self) {
        for job in &mut self.jobs {
            if let JobState::Over(steps) = &mut job.state {
                *steps += 1;
            }
        }
        for turn in self.sessions.values().filter_map(|session| session.running).collect::<Vec<_>>() {
            let next = self.turns[turn].steps.front().cloned();
            match &next {
                Some(Step::Scripted(Act::Pause)) => continue,
                Some(Step::Word(word)) if word == "slow" && self.holds_slow_turns => continue,
                Some(Step::Word(word)) if self.plugin.is_none() && (word == "job" || word == "call") => continue,
                Some(Step::Scripted(Act::Result(_))) => {}
                _ if self.take_injected(turn) => {
                    self.log(turn, Happening::Step, "", "");
                    self.turns[turn].steps.extend(next.is_none().then_some(Step::Answer));
                }
                _ => {}
            }
            match self.turns[turn].steps.pop_front() {
                Some(Step::Word(word)) if word == "slow" => {}
                Some(Step::Word(word)) if word == "long" => self.answer(turn, "Many words. ".repeat(20_000) + "\n\n"),
                Some(Step::Word(word)) if word == "findings" => {
                    let findings = format!("Findings of turn {turn}\n- One\n- Two");
                    self.turns[turn].findings = Some(findings.clone());
                    let acts =
                        [Act::Say(findings), Act::Call("matrix_list_members", Value::Null), Act::Result(Ok(word))];
                    acts.into_iter().for_each(|act| self.act(turn, act));
                }
                Some(Step::Word(tool)) => self.call_tool(turn, tool == "job"),
                Some(Step::Answer) => self.answer(turn, String::new()),
                Some(Step::Scripted(act)) => self.act(turn, act),
                None => self.end(turn, "completed", ""),
            }
        }
    }

    /// Each running turn passes the next pause of its script, whether it has got there or not.
    pub fn release(&mut self) {
        for turn in self.sessions.values().filter_map(|session| session.running) {
            let steps = &mut self.turns[turn].steps;
            steps.iter().position(|step| *step == Step::Scripted(Act::Pause)).and_then(|at| steps.remove(at));
        }
    }

    fn act(&mut self, turn: usize, act: Act) {
        let calls = self.turns[turn].events.iter().filter(|event| event.kind == Happening::ToolResult).count();
        let call_id = format!("call-{turn}-{calls}");
        match act {
            Act::Say(text) => {
                self.log(turn, Happening::Assistant, "", &text);
                self.turns[turn].answer = Some(text);
            }
            Act::Call(name, arguments) => {
                self.turns[turn].answer = None;
                self.log_in_detail(turn, Happening::ToolCall, [&call_id, name, &arguments.to_string()]);
            }
            Act::Result(result) => {
                let (Ok(text) | Err(text)) = &result;
                let failure = if result.is_ok() { "" } else { "error" };
                self.log_in_detail(turn, Happening::ToolResult, [&call_id, failure, text]);
                self.take_injected(turn);
                self.log(turn, Happening::Step, "", "");
            }
            Act::Pause => {}
            Act::Fail(code) => {
                self.turns[turn].answer = None;
                self.end(turn, "error", code);
            }
        }
    }

    /// Tells whether there were any.
    fn take_injected(&mut self, turn: usize) -> bool {
        let offers = std::mem::take(&mut self.sessions.get_mut(&self.turns[turn].session_id).unwrap().injected);
        for offer in &offers {
            let text = offer.blocks.concat();
            self.turns[turn].requests.extend(requests_in(&text));
            self.turns[turn].envelopes.push(text);
            self.log(turn, Happening::Message, &offer.id, "user");
        }
        !offers.is_empty()
    }

    fn answer(&mut self, turn: usize, opening: String) {
        let Turn { requests, is_report, .. } = &self.turns[turn];
        let answer = format!("{opening}{} {requests:?}", if *is_report { "Report" } else { "Answer" });
        self.log(turn, Happening::Assistant, "", &answer);
        self.turns[turn].answer = Some(answer);
        self.end(turn, "completed", "");
    }

    /// Whatever needs an approval gets it in the browser.
    fn call_tool(&mut self, turn: usize, starts_job: bool) {
        let Turn { session_id, requests, .. } = self.turns[turn].clone();
        self.log(turn, Happening::ToolCall, "call", "bash");
        let call = GatedCall { session_id: session_id.clone(), tool: "bash".into(), to: None };
        let restriction = self.plugin.as_ref().and_then(|plugin| plugin.restriction(&call));
        self.turns[turn].free_calls.push(restriction.is_none());
        let runs = restriction.is_none_or(|restriction| restriction.ask.is_some());
        if starts_job && runs {
            self.tell(&session_id, Happening::Started, &job_id(self.jobs.len()), "job");
            self.jobs.push(Job { session_id, requests, state: JobState::Runs });
        }
        self.log(turn, Happening::ToolResult, "call", if runs { "" } else { "error" });
        self.log(turn, Happening::Step, "", "");
    }

    /// Ends the oldest job whose conversation is idle. Its report opens a turn, which calls a tool.
    pub fn finish_job(&mut self) -> bool {
        let is_due = |job: &Job| job.state == JobState::Runs && self.sessions[&job.session_id].running.is_none();
        let Some(number) = self.jobs.iter().position(is_due) else { return false };
        self.jobs[number].state = if self.plugin.is_some() { JobState::Over(0) } else { JobState::OverUnseen };
        let (session_id, id) = (self.jobs[number].session_id.clone(), format!("report-{number}"));
        let text: Vec<_> = self.jobs[number].requests.iter().map(|request| format!("req-{request} call")).collect();
        self.tell(&session_id, Happening::Linked, &id, &job_id(number));
        self.begin(&session_id, &id, "job", &text.join(" "));
        true
    }

    fn stop_turn(&mut self, session_id: &str) {
        if let Some(turn) = self.sessions.get(session_id).and_then(|session| session.running) {
            self.end(turn, "aborted", "user");
        }
    }

    fn turn_of(&self, MessageRef { session_id, id }: &MessageRef) -> Option<&Turn> {
        self.turns.iter().rfind(|turn| turn.session_id == *session_id && turn.position_of(id).is_some())
    }

    fn replay(&self, message: &MessageRef) -> Vec<SessionEvent> {
        let rest = |turn: &Turn| Some(turn.events[turn.position_of(&message.id)?..].to_vec());
        self.turn_of(message).and_then(rest).unwrap_or_default()
    }

    fn locate(&mut self, message: MessageRef) -> Whereabouts {
        let session = self.sessions.get(&message.session_id);
        let place = match session {
            None => Place::Gone,
            _ if self.turn_of(&message).is_some() => Place::Logged,
            Some(it) if it.queue.iter().chain(&it.injected).any(|offer| offer.id == message.id) => Place::Queued,
            Some(_) => Place::Absent,
        };
        Whereabouts { place, busy: session.is_some_and(|session| session.running.is_some()) }
    }

    fn offer(&mut self, offer: Offer) -> Whereabouts {
        let message = MessageRef { session_id: offer.session_id.clone(), id: offer.id.clone() };
        match self.locate(message.clone()) {
            Whereabouts { place: Place::Absent, .. }
                if offer.entry == Entry::Inject && offer.source == Source::User =>
            {
                self.sessions.get_mut(&message.session_id).unwrap().injected.push(offer)
            }
            _ if offer.entry != Entry::Followup => {}
            Whereabouts { place: Place::Absent, busy: false } => {
                self.begin(&offer.session_id, &offer.id, "user", &offer.blocks.concat())
            }
            Whereabouts { place: Place::Absent, .. } => {
                self.sessions.get_mut(&message.session_id).unwrap().queue.push_back(offer)
            }
            _ => {}
        }
        self.locate(message)
    }

    fn withdraw(&mut self, message: MessageRef) -> Whereabouts {
        if let Some(session) = self.sessions.get_mut(&message.session_id) {
            session.queue.retain(|offer| offer.id != message.id);
            session.injected.retain(|offer| offer.id != message.id);
        }
        self.locate(message)
    }

    fn later_turns(&mut self, TurnsSince { session_id, since }: TurnsSince) -> Vec<LaterTurn> {
        let later = self.turns.iter().filter(|turn| turn.session_id == session_id && turn.time as f64 > since);
        let opener = |turn: &Turn| Opener { id: turn.id.clone(), source: turn.source().into(), name: None };
        later.map(|turn| LaterTurn { time: turn.time as f64, openers: vec![opener(turn)] }).collect()
    }

    fn running_work(&mut self, session_id: String) -> Vec<Running> {
        let runs = |(_, job): &(usize, &Job)| job.state == JobState::Runs && job.session_id == session_id;
        self.jobs
            .iter()
            .enumerate()
            .filter(runs)
            .map(|(number, _)| Running { id: job_id(number), label: None, rounds_left: None })
            .collect()
    }

    fn stop_work(&mut self, Piece { id, .. }: Piece) {
        let job =
            self.jobs.iter_mut().enumerate().find(|(number, job)| job_id(*number) == id && job.state == JobState::Runs);
        job.into_iter().for_each(|(_, job)| job.state = JobState::Over(0));
    }
}

/// DSH acts at once and answers a tick later, so that a crash can come in between.
fn call<A: 'static, R: Send + 'static>(
    dsh: &Arc<Mutex<Dsh>>,
    act: impl Fn(&mut Dsh, A) -> Option<R> + Send + Sync + 'static,
) -> Call<A, R> {
    let dsh = dsh.clone();
    Call::new(move |argument| {
        let result = act(&mut lock(&dsh), argument);
        async {
            tokio::time::sleep(TICK).await;
            result.ok_or(HostError("DSH cannot do that".into()))
        }
    })
}

pub fn hosts(dsh: &Arc<Mutex<Dsh>>) -> (BridgeHost, SessionHost) {
    let workspace = |id: &str| WorkspaceFacts { id: id.into(), title: id.into(), path: format!("/{id}") };
    let control = ConversationControl {
        workspaces: call(dsh, move |_, ()| Some(["a", "b", "third"].map(workspace).into())),
        listing: call(dsh, |dsh, asked: crate::dsh::control::ListedConversation| {
            Some(if dsh.sessions.contains_key(&asked.session_id) { Listing::Listed } else { Listing::Unlisted })
        }),
        create: call(dsh, |dsh, NewConversation { session_id, workspace_id, .. }| {
            dsh.sessions.entry(session_id).or_default().workspace_id = workspace_id;
            Some(())
        }),
        set_permissions: call(dsh, |_, _| Some(())),
        replay: call(dsh, |dsh, message| (!dsh.is_log_unreadable).then(|| dsh.replay(&message))),
        later_turns: call(dsh, |dsh, since| Some(dsh.later_turns(since))),
        running_work: call(dsh, |dsh, session_id| Some(dsh.running_work(session_id))),
        stop_work: call(dsh, |dsh, piece| {
            dsh.stop_work(piece);
            Some(())
        }),
        compact: call(dsh, |_, _| None),
        models: call(dsh, |_, _| None),
        select_model: call(dsh, |_, _| None),
    };
    let bridge = BridgeHost {
        read_credential: call(dsh, |_, name: String| Some(name.ends_with("ACCESS_TOKEN").then(|| "token".into()))),
        write_credential: call(dsh, |_, _| None),
        list_sessions: call(dsh, |dsh, _| Some(Some(dsh.sessions.keys().cloned().collect()))),
        bind: call(dsh, |_, _| Some(())),
        unbind: call(dsh, |_, _| Some(())),
        stop_turn: call(dsh, |dsh, session_id: String| {
            dsh.stop_turn(&session_id);
            Some(())
        }),
        read_file: call(dsh, |_, _| None),
        respond: call(dsh, |_, _| None),
        takes_images: call(dsh, |_, _| Some(false)),
        save_image: call(dsh, |_, _| None),
        speak: call(dsh, |_, _| None),
        control,
    };
    let sessions = SessionHost {
        offer: call(dsh, |dsh, offer| Some(dsh.offer(offer))),
        locate: call(dsh, |dsh, message| Some(dsh.locate(message))),
        withdraw: call(dsh, |dsh, message| Some(dsh.withdraw(message))),
        inspect: call(dsh, |_, _| Some(None)),
        summarize: call(dsh, |_, _| Some(None)),
    };
    (bridge, sessions)
}
