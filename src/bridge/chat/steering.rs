//! The owners' commands that change or show a chat's conversation. Each commits with its answer, so a crash neither
//! repeats nor loses one.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::time::Duration;

use super::answered::Answered;
use super::command::{self, Command, Ordered};
use super::conversation::Switch;
use super::in_room::InRoom;
use super::main_choice;
use crate::audience::{Oldest, Place};
use crate::bridge::error::{BridgeError, Result, dsh};
use crate::bridge::status::codes::Detail;
use crate::dsh::control::{Listing, Model, ModelChoice, WorkspaceFacts};
use crate::dsh::host::SessionFacts;
use crate::dsh::peers::RenameError;
use crate::ids::SessionId;
use crate::journal::chat::Moved;
use crate::journal::record::Waiting;
use crate::support::{Millis, now};
use crate::text;

const MAX_LISTED: usize = 15;
const MAX_MODELS: usize = 40;
const PRIVATE_ONLY: &str = "Conversations are listed and resumed only in a room where every other member is an owner.";

/// What a command has to say, and what it changes.
#[derive(Default)]
struct Done {
    text: String,
    switch: Option<Switch>,
    moved: Option<Moved>,
    model: Option<Model>,
    /// The room's present members may hear the conversation that `switch` leads to.
    shared: bool,
}

fn say(text: impl Into<String>) -> Result<Done> {
    Ok(Done { text: text.into(), ..Done::default() })
}

impl InRoom {
    pub async fn obey(&self, Waiting { position, record, .. }: Waiting) -> Result<()> {
        let done = match command::parse(&record.text) {
            _ if !self.room.settings().owners.contains(&record.sender) => {
                say("That command was not run, since its sender is no longer an owner.")
            }
            Some(Command::Ordered(command)) => self.run_command(command).await,
            _ => say("That is no command."),
        };
        let Done { text, switch, moved, model, shared } = match done {
            Err(error @ BridgeError::Journal(_)) => return Err(error),
            Err(error) => {
                tracing::warn!("a command failed in {}: {error:?}", self.room.open.room.id);
                say(format!("That did not work: {error}."))?
            }
            Ok(done) => done,
        };
        let (id, chosen_in) = (self.chat.id, switch.as_ref().map(|switch| switch.workspace_id.clone()));
        let mut notice = self.notice(&text, Some(&record.event_id), record.thread.as_deref());
        Answered::through(&record.event_id).mark(&mut notice.content);
        self.commit_and_post(vec![notice], move |tables| {
            if let Some(switch) = switch {
                tables.remove_context(id, position)?;
                if let Some(session_id) = switch.existing.as_ref().filter(|_| shared) {
                    let oldest = Some(Oldest { event_id: Some(record.event_id), time: record.time });
                    tables.change_conversation(session_id, |conversation| conversation.audience.oldest = oldest)?;
                }
                switch.apply(tables)?;
            }
            tables.change_chat(id, |state| {
                state.moved = moved.or(state.moved.take());
                state.model = model.map(|Model { provider, model }| (provider, model)).or(state.model.take());
            })?;
            tables.remove_at(position).map(|()| true)
        })
        .await?;
        if chosen_in.is_some() {
            self.chat.memory().chosen_in = chosen_in;
            self.chat.fault.clear();
            self.update_tools().await?;
        }
        self.room.count_waiting().await
    }

    async fn run_command(&self, command: Ordered) -> Result<Done> {
        match command {
            Ordered::New => {
                let workspace_id = self.workspace_id()?;
                self.listing(&workspace_id, None).await?;
                Ok(Done { switch: Some(self.fresh(&workspace_id)), ..say("Started a fresh conversation.")? })
            }
            Ordered::Use(name) => self.use_workspace(&name).await,
            Ordered::Resume(word) if word.eq_ignore_ascii_case("share") => self.share_earlier().await,
            Ordered::Sessions | Ordered::Resume(_) if !self.room.profile().role.private => say(PRIVATE_ONLY),
            Ordered::Sessions => self.list_sessions().await,
            Ordered::Resume(number) => self.resume(&number).await,
            Ordered::Compact => self.compact().await,
            Ordered::Model(name) => self.choose_model(&name).await,
            Ordered::Name(name) => say(self.rename(&name)),
        }
    }

    fn rename(&self, typed: &str) -> String {
        let conversations = &self.room.context.conversations;
        let Some(peers) = conversations.peers() else {
            return "Crosstalk is off, so conversations have no names.".into();
        };
        let session_id = self.session_id().ok_or(RenameError::Unknown);
        let name = session_id.and_then(|id| match typed {
            "" => {
                conversations.tracker(id.as_str(), |tracker| tracker.name.clone()).flatten().ok_or(RenameError::Unknown)
            }
            _ => peers.rename(&id, typed),
        });
        name.map_or_else(|error| error.to_string(), |name| format!("This conversation is called {name}."))
    }

    /// Outside a private room it repeats only what the owner typed.
    async fn use_workspace(&self, typed: &str) -> Result<Done> {
        let private = self.room.profile().role.private;
        let all = self.room.context.control()?.workspaces.call(()).await.map_err(dsh(Detail::HostUnsupported))?;
        let name = typed.trim_matches(['"', '\'', '`', '“', '”']).trim_end_matches('/');
        let named: Vec<_> = all
            .iter()
            .filter(|it| it.id == name || it.path == name || it.title.to_lowercase() == name.to_lowercase())
            .collect();
        let shown = |it: &WorkspaceFacts| format!("{} ({})", text::line(&it.title, 80), text::line(&it.path, 200));
        let [workspace] = named[..] else {
            let problem = match named.len() {
                _ if name.is_empty() => "Send !use and a workspace's name.",
                0 => "No workspace has that name.",
                _ => "Several workspaces have that name. Give its path.",
            };
            let list = all.iter().filter(|_| private).take(MAX_MODELS).map(|it| format!("\n{}", shown(it)));
            return say(list.fold(problem.to_owned(), |text, line| text + line.as_str()));
        };
        let place = if private { shown(workspace) } else { text::line(name, 200) };
        let moved = Some(Moved { to: workspace.id.clone(), setting: self.room.settings().workspace_id.clone() });
        if self.session_id().is_some() && self.workspace_id().is_ok_and(|current| current == workspace.id) {
            return Ok(Done { moved, ..say(format!("Already working in {place}."))? });
        }
        let switch = self.return_to(&workspace.id).await?;
        let how =
            if switch.existing.is_some() { "back in the last conversation there" } else { "in a fresh conversation" };
        Ok(Done { switch: Some(switch), moved, ..say(format!("Now working in {place}, {how}."))? })
    }

    /// An unencrypted room is not offered what an encrypted one was told, which a fork holds too.
    async fn resumable(&self, ids: Vec<String>) -> Result<Vec<SessionFacts>> {
        let all = main_choice::inspect_all(&self.room.context, ids).await?;
        if self.place().encrypted {
            return Ok(all);
        }
        let encrypted = self.room.open.journal().read(|tables| tables.encrypted_conversations()).await?;
        let (encrypted, mut kept): (HashSet<String>, _) = (encrypted.into_iter().map(|id| id.0).collect(), Vec::new());
        for facts in all {
            let ancestors = main_choice::ancestors(&self.room.context, &facts).await?;
            if !ancestors.iter().chain([&facts.session_id]).any(|id| encrypted.contains(id)) {
                kept.push(facts);
            }
        }
        Ok(kept)
    }

    async fn share_earlier(&self) -> Result<Done> {
        let (id, workspace_id, current) = (self.chat.id, self.workspace_id()?, self.chat.stored().session_id);
        let workspace = workspace_id.clone();
        let all = self.room.open.journal().read(move |tables| tables.conversations_of(id, &workspace)).await?;
        let Some((earlier, audience)) = all.into_iter().find(|(earlier, _)| Some(earlier) != current.as_ref()) else {
            return say("There is no earlier conversation here.");
        };
        if audience.bar(Place { main: false, ..self.place() }).is_some() {
            return say("The earlier conversation is a private one, so it cannot be shared here.");
        }
        if self.listing(&workspace_id, Some(&earlier)).await? != Listing::Listed {
            return say("The earlier conversation was archived or deleted.");
        }
        Ok(Done {
            switch: Some(Switch { existing: Some(earlier), ..self.fresh(&workspace_id) }),
            shared: true,
            ..say("Back in the earlier conversation. Everyone who is here now can ask about all of it.")?
        })
    }

    async fn list_sessions(&self) -> Result<Done> {
        let (context, current) = (&self.room.context, self.session_id());
        let mut ids = main_choice::listed(context, &self.workspace_id()?).await?;
        ids.retain(|id| context.chats.of_session(id).is_none_or(|chat| chat.id == self.chat.id));
        let mut sessions = self.resumable(ids).await?;
        sessions.retain(SessionFacts::is_eligible);
        sessions.sort_by_key(|facts| Reverse(facts.last_event_at.unwrap_or_default() as Millis));
        let older = sessions.len().saturating_sub(MAX_LISTED);
        sessions.truncate(MAX_LISTED);
        self.chat.memory().listed = sessions.iter().map(|facts| facts.session_id.as_str().into()).collect();
        if sessions.is_empty() {
            return say("This workspace has no conversation to resume.");
        }
        let line = |(facts, number): (&SessionFacts, usize)| {
            let minutes = (now() - facts.last_event_at.unwrap_or_default() as Millis).max(0) as u64 / 60_000;
            let unit = [1440, 60, 1].into_iter().find(|unit| minutes >= *unit);
            let when = match unit {
                _ if current.as_ref().is_some_and(|current| current.0 == facts.session_id) => "this room's".to_owned(),
                Some(unit) => {
                    format!("{} ago", humantime::format_duration(Duration::from_secs(minutes / unit * unit * 60)))
                }
                None => "just now".to_owned(),
            };
            format!("{number}. {} ({when})\n", title(facts))
        };
        let rest = if older > 0 { format!("{older} older ones are in DSH. ") } else { String::new() };
        say(format!(
            "{}{rest}Send !resume and a number to continue one here.",
            sessions.iter().zip(1..).map(line).collect::<String>()
        ))
    }

    async fn resume(&self, number: &str) -> Result<Done> {
        let number = number.trim_end_matches('.').parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let chosen: Option<SessionId> = number.and_then(|at| self.chat.memory().listed.get(at).cloned());
        let Some(chosen) = chosen else { return say("Send !sessions, and then !resume and a number from that list.") };
        let (context, workspace_id) = (&self.room.context, self.workspace_id()?);
        let taken = context.chats.of_session(chosen.as_str()).is_some_and(|chat| chat.id != self.chat.id);
        let usable = !taken && self.listing(&workspace_id, Some(&chosen)).await? == Listing::Listed;
        let Some(facts) = self.resumable(vec![chosen.to_string()]).await?.pop().filter(|_| usable) else {
            return say("That conversation can no longer be resumed here. Send !sessions again.");
        };
        Ok(Done {
            switch: Some(Switch { existing: Some(chosen), ..self.fresh(&workspace_id) }),
            ..say(format!("Continuing “{}”.", title(&facts)))?
        })
    }

    async fn compact(&self) -> Result<Done> {
        let Some(handoff) = self.handoff().filter(|_| !self.chat.stored().state.new) else {
            return say("There is nothing to compact yet.");
        };
        while handoff.is_busy() {
            handoff.free().await;
        }
        match self.room.context.control()?.compact.call(handoff.session_id().to_string()).await {
            Ok(said) => say(text::line(&said, 300)),
            Err(error) => {
                tracing::warn!("DSH did not compact {}: {error}", handoff.session_id());
                say("DSH did not compact the conversation. Its terminal shows why.")
            }
        }
    }

    async fn choose_model(&self, name: &str) -> Result<Done> {
        let Some(handoff) = self.conversation().await? else {
            return say("This room has no conversation yet. Send !new first.");
        };
        let (control, session_id) = (self.room.context.control()?, handoff.session_id().to_string());
        let models = control.models.call(session_id.clone()).await.map_err(dsh(Detail::SessionInspectionFailed))?;
        let full = |model: &Model| text::line(&format!("{}/{}", model.provider, model.model), 200);
        let named: Vec<_> = models
            .available
            .iter()
            .filter(|it| it.model.eq_ignore_ascii_case(name) || full(it).eq_ignore_ascii_case(name))
            .collect();
        let [model] = named[..] else {
            let pending = self.chat.stored().state.model.map(|(provider, model)| Model { provider, model });
            let opening = match pending.or(models.current) {
                _ if named.len() > 1 => "Several providers have that model.".to_owned(),
                _ if !name.is_empty() => "No model has that name.".to_owned(),
                Some(current) => format!("The model is {}.", full(&current)),
                None => "The model is DSH's default.".to_owned(),
            };
            let list: String =
                models.available.iter().take(MAX_MODELS).map(|model| format!("\n{}", full(model))).collect();
            return say(format!("{opening} Send !model and one of these:{list}"));
        };
        let choice = ModelChoice { session_id, provider: model.provider.clone(), model: model.model.clone() };
        match control.select_model.call(choice).await {
            Ok(()) => {
                Ok(Done { model: Some(model.clone()), ..say(format!("This conversation now uses {}.", full(model)))? })
            }
            Err(error) => {
                tracing::warn!("DSH did not switch the model: {error}");
                say("DSH did not switch to that model. Its terminal shows why.")
            }
        }
    }
}

fn title(facts: &SessionFacts) -> String {
    text::line(facts.title.as_deref().unwrap_or("Untitled"), 80)
}
