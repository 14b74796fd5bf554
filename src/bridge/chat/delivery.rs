//! Carries a chat's inbox into its conversation, one envelope at a time.

use std::collections::BTreeSet;
use std::sync::Arc;

use ruma::OwnedEventId;

use crate::bridge::conversation::envelope::{self, MAX_RECORDS};
use crate::bridge::conversation::{audience, clock, deleted, taken};
use crate::bridge::error::Result;
use crate::bridge::policy::room::{Policy, Reply};
use crate::bridge::served::answered::Answered;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::status::codes::Detail;
use crate::bridge::texts::catalogue::words;
use crate::dsh::handoff::{self, Delivery, Outcome, Parcel, TurnEnd};
use crate::dsh::host::Source;
use crate::dsh::origin::Origin;
use crate::dsh::turn::MORE_PREFIX;
use crate::dsh::work::ID_PREFIX;
use crate::ids::{ChatId, RoomKey, SessionId};
use crate::journal::chat::ChatState;
use crate::journal::database::Flush;
use crate::journal::in_flight::InFlight;
use crate::journal::record::{Kind, Record, Waiting};
use crate::journal::reply_due::Due;
use crate::journal::tables::Tables;
use crate::rights::Asker;
use crate::support::{now, random_hex};

/// Stores the next envelope as in flight. The flush is a step of its own, which spares SQLite a change of its setting.
pub async fn commit(room: &Arc<ServedRoom>, chat: &Arc<Chat>, session_id: SessionId) -> Result<Option<InFlight>> {
    let (key, id, journal) = (room.open.key, chat.id, room.open.journal());
    let (root, policy, handoff) = (thread_root(room, chat).await?, room.policy(), room.context.handoff(&session_id));
    let is_blank = chat.memory().stored.conversation.as_ref().is_some_and(|it| it.audience.oldest.is_none());
    let first = if is_blank { journal.read(move |tables| tables.first_record(id)).await? } else { None };
    for record in first.iter().chain(&root) {
        audience::note_given(room, chat, &record.event_id, record.time).await?;
    }
    let (launch, takes_files) = (Launch::Turn(root), policy.attachments);
    let launched = journal.commit(Flush::Later, move |tables| launch.store(tables, (key, id), session_id, &policy));
    let (flight, last) = launched.await?.unzip();
    if let Some((flight, last)) = flight.as_ref().zip(last).filter(|_| takes_files) {
        chat.note_request(&flight.id, last);
    }
    // From here on a redaction must take the envelope back.
    chat.memory().offering = flight.is_some().then_some(handoff);
    Ok(flight)
}

/// Also gives the deleted messages that the turn was told of, and what tells of its end.
pub async fn offer(room: &ServedRoom, chat: &Chat, flight: &InFlight) -> (Outcome, Vec<OwnedEventId>, TurnEnd) {
    let handoff = room.context.handoff(&flight.session_id);
    let told = deleted::tell_of_deleted(chat, &handoff).await;
    let parcel = Parcel {
        id: flight.id.clone(),
        text: flight.text.clone(),
        source: Source::User,
        skills: flight.skills.clone(),
    };
    let Delivery { outcome, ended } = handoff.deliver(&parcel, Origin::Chat(chat.id), flight.asker.clone()).await;
    handoff.change_turn(|turn| {
        if turn.is_opened_by(&flight.id) {
            turn.triggers = flight.triggers.clone();
        }
    });
    (outcome, told, ended)
}

/// Takes back an envelope that an earlier run left in flight, from the conversation that it was meant for.
pub async fn recall(room: &ServedRoom, chat: &Chat, flight: &InFlight) -> Outcome {
    let handoff = room.context.handoff(&flight.session_id);
    chat.memory().offering = Some(handoff.clone());
    if handoff.recall(&flight.id).await { Outcome::Entered } else { Outcome::Retracted }
}

/// The commit that forgets the triggers also stores the reply that they are owed. Gives that, and how much still waits
/// in the room.
pub async fn conclude(
    room: &ServedRoom,
    chat: &Arc<Chat>,
    flight: Arc<InFlight>,
    outcome: Outcome,
    told: Vec<OwnedEventId>,
) -> Result<(Option<Due>, usize)> {
    let (key, id, policy, entered) = (room.open.key, chat.id, room.policy(), outcome == Outcome::Entered);
    // DSH's flushed log already proves that it entered, and a recall would ask it.
    let flush = if entered { Flush::Later } else { Flush::Now };
    let notice = match outcome {
        Outcome::Removed => Some("message-removed"),
        Outcome::Refused => Some("message-refused"),
        _ => None,
    };
    let owed = notice.filter(|_| policy.reply != Reply::Tools).map(|id| {
        let mut notice = chat.notice(&words!(policy.language, id), Some(&flight.event_id), flight.thread.as_deref());
        room.ring(&mut notice, &flight.people);
        Answered::through(&flight.event_id).mark(&mut notice.content);
        room.outbox.owe(notice)
    });
    let is_unused = |state: &ChatState| state.new || state.model.is_some();
    let changes_chat = entered && (!told.is_empty() || is_unused(&chat.memory().stored.state));
    // What has joined a turn is answered with that turn.
    let (follows, stored) = (entered && policy.follows_turns() && !flight.id.starts_with(MORE_PREFIX), owed.clone());
    let change = move |tables: Tables<'_>| {
        if changes_chat && tables.has_session(id, &flight.session_id)? {
            tables.change_chat(id, |state| (state.new, state.model) = (false, None))?;
            tables.change_conversation(&flight.session_id, |it| it.deleted.retain(|id| !told.contains(id)))?;
        }
        stored.iter().try_for_each(|send| tables.store_send(key, send))?;
        if outcome == Outcome::Refused {
            tables.set_aside(key, "DSH refused it three times", &flight.text)?;
        }
        // If it is no longer in flight, the room has shown us its answer.
        let was_in_flight = match outcome {
            Outcome::Gone | Outcome::Retracted => tables.release(id)?,
            _ => tables.settle(id, &flight)?,
        };
        let due = (follows && was_in_flight).then(|| Due::of(&flight));
        due.iter().try_for_each(|due| tables.owe_reply(id, due))?;
        Ok((due, tables.waiting(key)?))
    };
    let (due, waiting) = match changes_chat {
        true => room.context.change_chat(chat, flush, change).await?,
        false => room.open.journal().commit(flush, change).await?,
    };
    room.outbox.settle_later(Vec::from_iter(owed), false);
    room.waiting.send_replace(waiting);
    chat.memory().offering = None;
    Ok((due, waiting))
}

pub async fn lose_conversation(room: &ServedRoom, chat: &Arc<Chat>) -> Result<()> {
    let stored = chat.stored();
    if stored.state.new {
        Err(Detail::ConversationNotCreated.into())
    } else if room.takes_conversation(chat) {
        taken::lose(&room.context, chat, Detail::ConversationDeleted).await
    } else {
        let notices = vec![chat.notice(&words!(room.language(), "conversation-deleted"), None, None)];
        room.commit_and_post(chat, notices, move |tables| tables.set_session(stored.id, None).map(|()| true)).await
    }
}

/// What a thread's new conversation starts with.
async fn thread_root(room: &Arc<ServedRoom>, chat: &Arc<Chat>) -> Result<Option<Record>> {
    let Some(root) = chat.thread.as_ref().filter(|_| chat.stored().state.new && chat.name().is_none()) else {
        return Ok(None);
    };
    let (open, policy) = (&room.open, room.policy());
    // The request must not wait for a root that the server cannot show.
    let Ok(Some(raw)) = room.quotes.fetch(open, root).await else { return Ok(None) };
    let event = open.client().open(&open.room, &raw).await.ok().flatten();
    let Some(event) = event.filter(|event| room.shows(&event.sender)) else { return Ok(None) };
    let mut hidden = open.hides(&event).await;
    for guest in audience::next_guests(room, chat).await? {
        hidden |= !room.may_read(&guest, &event.id, event.time).await;
    }
    let is_owner = policy.owners.contains(&event.sender) && !room.is_unconfirmed(event.sender.as_str());
    let owner = is_owner && open.client().doubt(&open.room, &event).await?.is_none();
    let message = policy.message(&event).filter(|_| !hidden);
    Ok(message.map(|message| {
        let mut record = Record { owner, ..room.record_of(&event, Some(&message)) };
        message.complete(&mut record.text, policy.gives_notices);
        record
    }))
}

/// What an envelope is for.
pub enum Launch {
    /// A new turn, with the root of its thread if the conversation starts with that.
    Turn(Option<Record>),
    /// The running turn, whose request has come as far as this record.
    After(Record),
}

impl Launch {
    /// Builds the next envelope and stores it as in flight. Gives it with its last trigger. `None` if no such trigger is
    /// next, another envelope is in flight, or the chat has just lost this conversation.
    pub fn store(
        self,
        tables: Tables<'_>,
        (room, chat): (RoomKey, ChatId),
        session_id: SessionId,
        settings: &Policy,
    ) -> crate::journal::error::Result<Option<(InFlight, Record)>> {
        let waiting = tables.next_waiting(room, chat, MAX_RECORDS)?;
        let (mut triggers, root, heading, key) = match &self {
            Self::Turn(root) => {
                let heading = clock::reading(now(), &settings.time_zone());
                (envelope::next_triggers(waiting, root.as_ref()), root.as_ref(), heading, random_hex(32))
            }
            Self::After(last) => {
                let key = [&MORE_PREFIX[ID_PREFIX.len()..], &random_hex(32)].concat();
                (joining(envelope::next_triggers(waiting, None), last), None, envelope::MORE.to_owned(), key)
            }
        };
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
        let people = triggers.iter().filter(|it| !it.record.bot).map(|trigger| trigger.record.sender.clone());
        let flight = InFlight {
            id: handoff::message_id(&key, rights),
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
            people: Vec::from_iter(BTreeSet::from_iter(people)),
            skills: triggers.iter().filter_map(|trigger| trigger.record.skill.clone()).collect(),
            session_id,
            text: envelope::compose(settings.into(), &heading, root, &triggers, &context, older),
            through: last.position,
            event_id: last.record.event_id.clone(),
            thread: last.record.thread.clone(),
        };
        flight.asker.iter().try_for_each(|asker| tables.note_guest(&flight.session_id, asker))?;
        Ok(tables.launch(chat, &flight)?.then_some(flight).zip(triggers.pop().map(|last| last.record)))
    }
}

/// As many of the oldest triggers as each go on from the one before.
fn joining(mut triggers: Vec<Waiting>, last: &Record) -> Vec<Waiting> {
    let before = [last].into_iter().chain(triggers.iter().map(|trigger| &trigger.record));
    let count = triggers.iter().zip(before).take_while(|(next, before)| next.joins(before)).count();
    triggers.truncate(count);
    triggers
}
