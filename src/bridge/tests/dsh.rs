//! A DSH whose turns take one step whenever the test says so. Its log outlasts a restart; its queue and jobs do not.
//!
//! Its model reads the words of a request: `req-<n>` is answered by name, `job` starts one, `call` runs a tool,
//! `findings` writes some before it runs one, `slow`
//! waits until the test lets it go, and `long` is answered at length. A request that has a script follows that instead.

use std::collections::{BTreeMap, VecDeque};

use serde_json::Value;

use crate::bridge::served::request::Answer;
use crate::dsh::conversations::Conversations;
use crate::dsh::gate::GatedCall;
use crate::dsh::host::{Happening, Offer, SessionEvent};
use crate::support::{Millis, now};

/// One step of a script. After the last one the turn ends as completed.
#[derive(Clone, Debug, PartialEq)]
pub enum Act {
    /// A whole message of the assistant's.
    Say(String),
    /// A tool's name and arguments. It is logged, and neither gated nor run.
    Call(&'static str, Value),
    /// The result of the last call.
    Result(Result<String, String>),
    /// An answer of the model's has used so many tokens.
    Use(u32),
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
    pub time: Millis,
    steps: VecDeque<Step>,
    pub events: Vec<SessionEvent>,
}

impl Turn {
    pub fn source(&self) -> &'static str {
        if self.is_report { "job" } else { "user" }
    }

    /// Where in its events a message was logged.
    pub fn position_of(&self, id: &str) -> Option<usize> {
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
    pub permissions: Option<String>,
    is_live: bool,
    /// By its place in the log.
    pub running: Option<usize>,
    pub queue: VecDeque<Offer>,
    /// These wait for the next step, and open no turn.
    pub injected: Vec<Offer>,
}

#[derive(Default)]
pub struct Dsh {
    pub sessions: BTreeMap<String, Session>,
    /// Each one's path, by its ID.
    pub workspaces: BTreeMap<String, String>,
    pub turns: Vec<Turn>,
    pub jobs: Vec<Job>,
    /// By the number of the request.
    pub scripts: BTreeMap<usize, Vec<Act>>,
    pub restarts: usize,
    /// The lines of the commands that it has run, and the answers that it was given.
    pub commands: Vec<String>,
    pub answers: Vec<Answer>,
    pub holds_slow_turns: bool,
    pub is_log_unreadable: bool,
    pub plugin: Option<Conversations>,
}

pub fn job_id(number: usize) -> String {
    format!("bash-{number}")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !(c.is_alphanumeric() || c == '-'))
}

fn requests_in(text: &str) -> Vec<usize> {
    // A thread's root and a quote may name an earlier request.
    let blocks = text.split("[/matrix]").filter(|block| !block.contains(", background"));
    let lines = blocks.flat_map(str::lines).filter(|line| !line.starts_with("[matrix in reply to"));
    lines.flat_map(words).filter_map(|word| word.strip_prefix("req-")?.parse().ok()).collect()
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

    pub fn begin(&mut self, session_id: &str, id: &str, source: &str, text: &str) {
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
            Act::Use(tokens) => {
                let counts = serde_json::json!({"seq": turn * 1000 + self.turns[turn].events.len(), "time": now(), "outputTokens": tokens});
                self.log(turn, Happening::Usage, "", &counts.to_string());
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

    pub fn stop_turn(&mut self, session_id: &str) {
        if let Some(turn) = self.sessions.get(session_id).and_then(|session| session.running) {
            self.end(turn, "aborted", "user");
        }
    }
}
