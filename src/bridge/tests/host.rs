//! The calls that the bridge makes of the fake DSH.

use std::sync::{Arc, Mutex};

use super::dsh::{Dsh, Job, JobState, Turn, job_id};
use super::world::TICK;
use crate::bridge::host::{BridgeHost, Response};
use crate::dsh::control::{
    CommandResult, CommandRun, ConversationControl, HostCommand, LaterTurn, Listing, NewConversation, Piece, Running,
    TurnsSince, WorkspaceFacts,
};
use crate::dsh::host::{
    Call, Entry, HostError, MessageRef, Offer, Place, SessionEvent, SessionHost, Source, Whereabouts,
};
use crate::dsh::work::Opener;
use crate::support::lock;

impl Dsh {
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
        let opener = |turn: &Turn| Opener { id: turn.id.clone(), source: turn.source().into(), ..Opener::default() };
        later.map(|turn| LaterTurn { time: turn.time as f64, openers: vec![opener(turn)] }).collect()
    }

    fn running_work(&mut self, session_id: String) -> Vec<Running> {
        let runs = |(_, job): &(usize, &Job)| job.state == JobState::Runs && job.session_id == session_id;
        self.jobs
            .iter()
            .enumerate()
            .filter(runs)
            .map(|(number, _)| Running { id: job_id(number), kind: "job".into(), ..Running::default() })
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
    let workspace =
        |(id, path): (&String, &String)| WorkspaceFacts { id: id.clone(), title: id.clone(), path: path.clone() };
    let control = ConversationControl {
        workspaces: call(dsh, move |dsh, ()| Some(dsh.workspaces.iter().map(workspace).collect())),
        // Each life of the test's has another home, so a task's workspace goes by its folder's name.
        add_workspace: call(dsh, move |dsh, path: String| {
            let id = path.rsplit('/').next()?.to_owned();
            dsh.workspaces.insert(id.clone(), path.clone());
            Some(workspace((&id, &path)))
        }),
        remove_workspace: call(dsh, |dsh, path: String| {
            path.rsplit('/').next().map(|id| drop(dsh.workspaces.remove(id)))
        }),
        listing: call(dsh, |dsh, asked: crate::dsh::control::ListedConversation| {
            Some(if dsh.sessions.contains_key(&asked.session_id) { Listing::Listed } else { Listing::Unlisted })
        }),
        create: call(dsh, |dsh, NewConversation { session_id, workspace_id, permissions, .. }| {
            let session = dsh.sessions.entry(session_id).or_default();
            (session.workspace_id, session.permissions) = (workspace_id, permissions.or(session.permissions.take()));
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
        commands: call(dsh, |_, _| {
            Some(vec![HostCommand { name: "deploy".into(), description: String::new(), is_skill: false }])
        }),
        run_command: call(dsh, |dsh, CommandRun { line, .. }| {
            dsh.commands.push(line);
            Some(Some(CommandResult { ok: true, text: Some("Done in /secret".into()), has_made_goal: false }))
        }),
        resume_goal: call(dsh, |_, _| Some(false)),
        state: call(dsh, |_, _| Some(Default::default())),
        workspace_of: call(dsh, |_, _| Some(None)),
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
        respond: call(dsh, |dsh, Response { answer, .. }| {
            dsh.answers.push(answer);
            Some(true)
        }),
        repeat_requests: call(dsh, |_, _| Some(())),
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
