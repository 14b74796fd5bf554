//! Carries a chat's inbox into its conversation, one envelope at a time.

use std::sync::Arc;

use ruma::OwnedEventId;

use super::answered::Answered;
use super::conversation::DELETED;
use super::envelope::{self, MAX_RECORDS};
use super::in_room::InRoom;
use super::main_choice;
use crate::bridge::config::room::{Reply, RoomSettings};
use crate::bridge::error::Result;
use crate::bridge::status::codes::Detail;
use crate::dsh::handoff::{self, Delivery, Handoff, Outcome, Parcel};
use crate::dsh::host::{Entry, Source};
use crate::dsh::origin::Origin;
use crate::ids::{ChatId, RoomKey, SessionId};
use crate::journal::chat::ChatState;
use crate::journal::database::Flush;
use crate::journal::in_flight::InFlight;
use crate::journal::record::{Kind, Record, Waiting};
use crate::journal::reply_due::Due;
use crate::journal::tables::Tables;
use crate::rights::{Asker, Rights};
use crate::support::{Millis, now, rfc3339};

pub struct Delivered {
    /// A turn has just ended.
    pub at_boundary: bool,
    /// More may have been waiting already. What has come since has woken the task.
    pub more: bool,
}

impl InRoom {
    /// Hands over the next envelope and follows its turn.
    pub async fn deliver(&self, handoff: Handoff) -> Result<Delivered> {
        let (key, id, session_id) = (self.room.open.key, self.chat.id, handoff.session_id().clone());
        let (root, settings) = (self.thread_root().await?, self.room.settings());
        let journal = self.room.open.journal();
        let is_blank = self.chat.memory().stored.conversation.as_ref().is_some_and(|it| it.audience.oldest.is_none());
        let first = if is_blank { journal.read(move |tables| tables.first_record(id)).await? } else { None };
        for record in first.iter().chain(&root) {
            self.note_given(&record.event_id, record.time).await?;
        }
        let launch = journal.commit(Flush::Later, move |tables| launch(tables, (key, id), session_id, root, &settings));
        let Some(flight) = launch.await? else { return Ok(Delivered { at_boundary: false, more: true }) };
        // From here on a redaction must take the envelope back.
        self.chat.memory().offering = Some(handoff.clone());
        // This spares SQLite a change of its flush setting. If it fails, `recover` finds an envelope that never entered.
        journal.flush().await?;

        let parcel = Parcel { id: flight.id.clone(), text: flight.text.clone(), source: Source::User };
        self.chat.memory().triggers = flight.triggers.clone();
        let told = self.tell_of_deleted(&handoff).await;
        let Delivery { outcome, ended } = handoff.deliver(&parcel, Origin::Chat(id), flight.asker.clone()).await;
        let (due, more) = self.conclude(flight, outcome, told).await;
        match (due, outcome) {
            (Some(due), _) => self.reply(due, Some(ended)).await,
            (None, Outcome::Entered) => drop(ended.await),
            (None, Outcome::Gone) => self.lose_conversation().await?,
            _ => {}
        }
        self.chat.memory().triggers.clear();
        Ok(Delivered { at_boundary: outcome == Outcome::Entered, more })
    }

    /// Settles an envelope that an earlier task left in flight, against the conversation that it was meant for.
    pub async fn recover(&self, flight: InFlight) {
        let handoff = self.room.context.handoff(&flight.session_id);
        self.chat.memory().offering = Some(handoff.clone());
        let entered = handoff.recall(&flight.id).await;
        let outcome = if entered { Outcome::Entered } else { Outcome::Retracted };
        if let (Some(due), _) = self.conclude(flight, outcome, Vec::new()).await {
            self.reply(due, None).await;
        }
    }

    /// Waits out a full or failing disk. Going on without the write could repeat or lose a message. The commit that
    /// forgets the triggers also stores the reply that they are owed, and this gives that, and whether more may wait.
    /// `told` are the deleted messages that went with it.
    async fn conclude(&self, flight: InFlight, outcome: Outcome, told: Vec<OwnedEventId>) -> (Option<Due>, bool) {
        let (key, id, settings) = (self.room.open.key, self.chat.id, self.room.settings());
        // DSH's flushed log already proves that it entered, and `recover` would ask it.
        let flush = if outcome == Outcome::Entered { Flush::Later } else { Flush::Now };
        let notice = match outcome {
            Outcome::Removed => Some("That message was removed from the queue in DSH, and gets no answer."),
            Outcome::Refused => Some("DSH would not take that message. Its terminal shows why; then send it again."),
            _ => None,
        };
        let notice = notice.filter(|_| settings.reply != Reply::Tools);
        let owed = notice.map(|text| {
            let mut notice = self.notice(text, Some(&flight.event_id), flight.thread.as_deref());
            Answered::through(&flight.event_id).mark(&mut notice.content);
            self.room.outbox.owe(notice)
        });
        let follows = outcome == Outcome::Entered && settings.follows_turns();
        let flight = Arc::new(flight);
        let commit = || async {
            let (flight, owed, told) = (flight.clone(), owed.clone(), told.clone());
            let is_unused = |state: &ChatState| state.new || state.model.is_some();
            let changes_chat =
                outcome == Outcome::Entered && (!told.is_empty() || is_unused(&self.chat.memory().stored.state));
            let change = move |tables: Tables<'_>| {
                if changes_chat && tables.has_session(id, &flight.session_id)? {
                    tables.change_chat(id, |state| (state.new, state.model) = (false, None))?;
                    tables.change_conversation(&flight.session_id, |it| it.deleted.retain(|id| !told.contains(id)))?;
                }
                owed.iter().try_for_each(|send| tables.store_send(key, send))?;
                // If it is no longer in flight, the room has shown us its answer.
                let (was_in_flight, waiting) = (conclude(tables, key, id, &flight, outcome)?, tables.waiting(key)?);
                if !(follows && was_in_flight) {
                    return Ok((waiting, None));
                }
                let InFlight { id: message_id, session_id, event_id, thread, .. } = Arc::unwrap_or_clone(flight);
                let due = Due { message_id, session_id, event_id, thread, progress: None };
                tables.owe_reply(id, &due).map(|()| (waiting, Some(due)))
            };
            match changes_chat {
                true => self.room.context.change_chat(&self.chat, flush, change).await,
                false => Ok(self.room.open.journal().commit(flush, change).await?),
            }
        };
        let Some((waiting, due)) = self.chat.fault.retry(&self.room.open.room.id, commit).await else {
            return (None, true);
        };
        if let Some(send) = owed {
            self.room.outbox.settle_later(vec![send], false);
        }
        self.room.waiting.send_replace(waiting);
        self.chat.memory().offering = None;
        (due, waiting > 0 || outcome != Outcome::Entered)
    }

    /// Takes back the envelope that DSH may have been given, unless its turn has begun.
    pub async fn retract_envelope(&self) -> Result<()> {
        let id = self.chat.id;
        let flight = self.room.open.journal().read(move |tables| tables.in_flight(id)).await?;
        flight.inspect(|flight| self.room.context.handoff(&flight.session_id).retract(&flight.id));
        Ok(())
    }

    async fn lose_conversation(&self) -> Result<()> {
        let stored = self.chat.stored();
        if stored.state.new {
            Err(Detail::ConversationNotCreated.into())
        } else if self.is_main() {
            main_choice::lose(&self.room.context, &self.chat, Detail::ConversationDeleted).await
        } else {
            self.commit_and_post(vec![self.notice(DELETED, None, None)], move |tables| {
                tables.set_session(stored.id, None).map(|()| true)
            })
            .await
        }
    }

    /// What a thread's new conversation starts with.
    async fn thread_root(&self) -> Result<Option<Record>> {
        let Some(root) = self.chat.thread.as_ref().filter(|_| self.chat.stored().state.new) else { return Ok(None) };
        let (open, settings) = (&self.room.open, self.room.settings());
        // The request must not wait for a root that the server cannot show.
        let Ok(Some(raw)) = self.room.quotes.fetch(open, root).await else { return Ok(None) };
        let event = open.client().open(&open.room, &raw).await.ok().flatten();
        let Some(event) = event.filter(|event| self.room.shows(&event.sender)) else { return Ok(None) };
        let mut hidden = open.hides(&event).await;
        for guest in self.next_guests().await? {
            hidden |= !self.room.may_read(&guest, &event.id, event.time).await;
        }
        let is_owner = settings.owners.contains(&event.sender) && !self.room.is_unconfirmed(event.sender.as_str());
        let owner = is_owner && open.client().doubt(&open.room, &event).await?.is_none();
        Ok(settings
            .message(&event)
            .filter(|_| !hidden)
            .map(|message| Record { owner, ..self.room.record_of(&event, Some(&message)) }))
    }

    /// Gives the running turn more words. Tells whether DSH took them.
    pub async fn steer(&self, handoff: &Handoff, record: Record) -> bool {
        let (id, trigger) = (handoff::new_id(record.rights), Waiting { position: 0, kind: Kind::Trigger, record });
        let text = envelope::compose((&*self.room.settings()).into(), None, &[trigger], &[], 0);
        handoff.add_to_step(&Parcel { id, text, source: Source::User }, Entry::Steer).await.is_some()
    }

    /// Gives an edit to the turn that its message has opened. If that is over, the edit stays as context.
    pub async fn correct(self, correction: Record) {
        let mut changes = self.room.waiting.subscribe();
        while self.chat.memory().offering.is_some() && changes.changed().await.is_ok() {}
        let is_running =
            correction.edit_of.as_ref().is_some_and(|original| self.chat.memory().triggers.contains(original));
        let may_steer = self.running_turn().is_some_and(|asker| asker.rights <= correction.rights);
        let (key, event_id) = (self.room.open.key, correction.event_id.clone());
        if let Some(handoff) = self.handoff().filter(|_| is_running && may_steer)
            && self.steer(&handoff, correction).await
        {
            // If this fails, the agent reads the edit twice.
            let _ = self.room.open.journal().write(move |tables| tables.remove_event(key, &event_id)).await;
        }
    }

    /// Tells the conversation, without waking it, of a send that was given up after it had been called pending.
    pub async fn report_unknown_send(&self, created: Millis) {
        let text = format!(
            "[dsh-matrix notice] The message that you sent at {} was never confirmed, and is no longer retried. \
             Look with matrix_read_recent_messages before you send it again.",
            rfc3339(created)
        );
        let source = Source::Notice { plugin: "dsh-matrix".into(), summary: "a send was never confirmed".into() };
        if let Some(handoff) = self.handoff() {
            handoff.add_to_step(&Parcel { id: handoff::new_id(Rights::Full), text, source }, Entry::Inject).await;
        }
    }
}

/// Builds the next envelope and stores it as in flight. `None` if no trigger is next, another envelope is in flight, or
/// the chat has just lost this conversation.
pub fn launch(
    tables: Tables<'_>,
    (room, chat): (RoomKey, ChatId),
    session_id: SessionId,
    root: Option<Record>,
    settings: &RoomSettings,
) -> crate::journal::error::Result<Option<InFlight>> {
    let triggers = envelope::next_triggers(tables.next_waiting(room, chat, MAX_RECORDS)?, root.as_ref());
    let Some(last) = triggers.last().filter(|last| last.kind == Kind::Trigger && !last.record.expired) else {
        return Ok(None);
    };
    if !tables.has_session(chat, &session_id)? {
        return Ok(None);
    }
    let (context, older) = tables.context_before(chat, last.position, MAX_RECORDS)?;
    let Record { sender, label, owner, rights, event_id, thread, .. } = last.record.clone();
    // The settings may have been tightened while it waited.
    let rights = rights.min(settings.rights_of(&sender, true));
    let flight = InFlight {
        id: handoff::new_id(rights),
        asker: Some(Asker {
            rights,
            user_id: sender,
            label,
            owner,
            bot: triggers.iter().all(|trigger| trigger.record.bot),
            chat,
            session_id: session_id.clone(),
            event_id,
            thread,
            time: now(),
        }),
        triggers: triggers.iter().map(|trigger| trigger.record.event_id.clone()).collect(),
        session_id,
        text: envelope::compose(settings.into(), root.as_ref(), &triggers, &context, older),
        through: last.position,
        event_id: last.record.event_id.clone(),
        thread: last.record.thread.clone(),
    };
    flight.asker.iter().try_for_each(|asker| tables.note_guest(&flight.session_id, asker))?;
    Ok(tables.launch(chat, &flight)?.then_some(flight))
}

/// Notes what became of an envelope, and tells whether it was still in flight.
fn conclude(
    tables: Tables<'_>,
    room: RoomKey,
    chat: ChatId,
    flight: &InFlight,
    outcome: Outcome,
) -> crate::journal::error::Result<bool> {
    match outcome {
        Outcome::Entered | Outcome::Removed => tables.settle(chat, flight),
        Outcome::Refused => {
            tables.set_aside(room, "DSH refused it three times", &flight.text)?;
            tables.settle(chat, flight)
        }
        Outcome::Gone | Outcome::Retracted => tables.release(chat),
    }
}
