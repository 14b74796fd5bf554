//! Posts a turn's outcome. The posts are stored in the commit that ends the duty to reply, so they are made once
//! however DSH ends.

use std::sync::Arc;

use super::outcome::{End, Outcome};
use super::rounds::{self, Round};
use super::writing::{self, Post};
use crate::bridge::conversation::audience;
use crate::bridge::error::Result;
use crate::bridge::outbox::queue::{AFTER_ANSWER, Draft};
use crate::bridge::said::parts::{Content, Part};
use crate::bridge::served::answered::Answered;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::Rooms;
use crate::bridge::tasks::reports;
use crate::bridge::texts::catalogue::{Language, words};
use crate::bridge::texts::steps::code;
use crate::bridge::work::{cap, usage};
use crate::journal::chat::Unfinished;
use crate::journal::reply_due::{Due, Posted};
use crate::journal::task::{Phase, Report};
use crate::matrix::events::event::OWN_POST;
use crate::support::now;
use crate::text;

pub async fn post(rooms: &Rooms, room: &Arc<ServedRoom>, chat: &Arc<Chat>, due: &Due, outcome: &Outcome) -> Result<()> {
    let (policy, also, id) = (room.policy(), chat.memory().acted_on.clone(), chat.id);
    let answered = Answered { turn: Some(due.message_id.clone()), also, ..Answered::through(&due.event_id) };
    let (Outcome { parts, end }, language, message_id) = (outcome, policy.language, due.message_id.clone());
    let mut posted = Posted::default();
    if !parts.is_empty() {
        let asked = message_id.clone();
        posted = room.open.journal().read(move |tables| tables.posted(id, &asked)).await?.unwrap_or_default();
    }
    let has_news = parts.last().is_some_and(|last| last.through > posted.through);
    let is_barred = async || Result::Ok(has_news && audience::is_barred(room, chat, &due.session_id).await?);
    let was_barred = is_barred().await?;
    let posts = if was_barred { Vec::new() } else { writing::posts(room, due, parts, &mut posted.clone()).await };
    let is_present = chat.memory().stored.session_id.as_ref() == Some(&due.session_id);
    let (notice, rings) = end_notice(room, chat, due, *end, is_present).await?;
    let (mut posts, mut notice, mut diverted) = (posts, notice, None);
    // Somebody may have joined during an upload.
    if was_barred || is_barred().await? {
        diverted = Box::pin(divert(rooms, room, due, parts, posted)).await?;
        let whereabouts = words!(language, if diverted.is_some() { "answer-in-private" } else { "answer-in-dsh" });
        (posts, notice) = (Vec::new(), Some(language.sentences([notice, Some(whereabouts)])));
    }
    let has_finished = matches!(end, End::Answered | End::Silent | End::NoText);
    let round = if has_finished && due.goal.is_some() { Box::pin(rounds::judge(room, due)).await } else { None };
    let is_routine = matches!(round, Some(Round::Routine));
    // A schedule's title and a goal's blocker are the model's words too.
    if (round.is_some() || due.schedule.is_some()) && !audience::is_barred(room, chat, &due.session_id).await? {
        if let Some(round) = round {
            notice = rounds::close(room, chat, due, round, &mut posts).or(notice.filter(|_| !is_routine));
        }
        name_schedule(language, due, &mut posts, &mut notice);
    }
    let report = (!is_routine && *end != End::Stopped).then(|| report(chat, due, outcome)).flatten();
    // What a worker has found rings once, when its coordinator passes it on.
    let is_quiet = is_routine || (report.is_some() && *end == End::Answered);
    // In a direct chat the earlier posts have rung by themselves.
    let has_rung = posts.iter().any(|post| matches!(post, Post::Final(_))) || (policy.direct && due.goal.is_none());
    if *end == End::Answered && policy.posts_answers() && !has_rung && !is_quiet {
        notice.get_or_insert_with(|| words!(language, "answer-is-above"));
    }
    let mut drafts = Vec::new();
    for place in due.places() {
        let is_last = !is_quiet && notice.is_none();
        drafts.extend(writing::drafts((room, chat), Some(&place), &posts, is_last, &answered).await);
        if let Some(text) = &notice {
            let mut notice = chat.notice(text, writing::reply_to(room, &place), place.thread.as_deref());
            if rings {
                room.ring(&mut notice, if is_quiet { &[] } else { &place.people });
            }
            if !parts.is_empty() {
                notice.content[OWN_POST] = AFTER_ANSWER.into();
            }
            drafts.push(notice);
        }
    }
    if is_quiet {
        writing::silence(&mut drafts);
    }
    drafts.first_mut().into_iter().for_each(|first| answered.mark(&mut first.content));
    let sends = diverted.map(|(direct, drafts)| {
        let sends: Vec<_> = drafts.into_iter().map(|draft| direct.outbox.owe(draft)).collect();
        (direct, sends)
    });
    let stored = sends.as_ref().map(|(direct, sends)| (direct.open.key, sends.clone()));
    let (used, unfinished) = (usage::take(&room.context), unfinished(room, chat, due, *end).filter(|_| is_present));
    room.commit_and_post(chat, drafts, move |tables| {
        report.into_iter().try_for_each(|report| tables.change_task(id, |task| task.reports.push(report)).map(drop))?;
        tables.note_used(&used)?;
        unfinished.into_iter().try_for_each(|now| tables.change_chat(id, |state| state.unfinished = now))?;
        for (key, sends) in stored.iter() {
            sends.iter().try_for_each(|send| tables.store_send(*key, send))?;
        }
        tables.clear_reply(id, &message_id)
    })
    .await?;
    sends.into_iter().for_each(|(direct, sends)| drop(direct.outbox.settle_later(sends, false)));
    reports::deliver(room, chat);
    chat.memory().acted_on.retain(|event_id| !answered.also.contains(event_id));
    Ok(())
}

/// What is said of a turn that did not simply answer, and whether that rings.
async fn end_notice(
    room: &ServedRoom,
    chat: &Chat,
    due: &Due,
    end: End,
    is_present: bool,
) -> Result<(Option<String>, bool)> {
    let language = room.language();
    if end == End::Stopped
        && let Some(standing) = Box::pin(cap::why_stopped(room, due)).await?
    {
        // A cap that is reached has rung with a notice of its own.
        return Ok((Some(standing.words_for_stop(language)), standing == cap::Standing::Half));
    }
    let is_ending = chat.task().is_some_and(|task| task.phase != Phase::Open);
    let next_step = (end.is_unfinished() && room.policy().gives_notices && !is_ending)
        .then(|| words!(language, if is_present || due.goal.is_some() { "how-to-retry" } else { "ask-again" }));
    // Whoever has stopped a turn knows of it.
    Ok((end.notice(language).map(|cause| language.sentences([Some(cause), next_step])), end != End::Stopped))
}

/// Says which schedule a result is from.
fn name_schedule(language: Language, due: &Due, posts: &mut [Post], notice: &mut Option<String>) {
    let Some(title) = &due.schedule else { return };
    let title = if title.is_empty() { words!(language, "a-schedule") } else { text::line(title, 80) };
    let first = posts.iter_mut().find_map(|post| match post {
        Post::Early(text) | Post::Final(text) => Some(text),
        Post::Whole(_) => None,
    });
    match (first, notice) {
        (Some(text), _) => *text = format!("⏰ {}\n\n{text}", code(&title)),
        (None, Some(notice)) => *notice = format!("⏰ {title}: {notice}"),
        _ => {}
    }
}

/// What a task's coordinator is told of a turn that it has asked for, or that goes on with such a one.
fn report(chat: &Chat, due: &Due, Outcome { parts, end }: &Outcome) -> Option<Report> {
    let is_asked = chat.thread.as_ref() == Some(&due.event_id) || chat.memory().stored.state.unfinished.is_some();
    let texts = parts.iter().filter_map(|part| match &part.content {
        Content::Early(text) | Content::Final(text) => Some(text.clone()),
        Content::File(_) => None,
    });
    let text = texts.chain(end.notice(Language::English)).collect::<Vec<_>>().join("\n\n");
    chat.task()?.coordinator.filter(|_| is_asked).and(chat.name()).map(|name| reports::word(&name, &text))
}

/// What the chat is to note for `!retry`, if that changes. DSH itself knows of a goal that has halted.
fn unfinished(room: &ServedRoom, chat: &Chat, due: &Due, end: End) -> Option<Option<Unfinished>> {
    if !end.is_unfinished() || due.goal.is_some() {
        return (due.asker.is_some() && chat.memory().stored.state.unfinished.is_some()).then_some(None);
    }
    let guest = match &due.asker {
        Some(asker) => (!asker.rights.is_full()).then(|| (**asker).clone()),
        None if due.is_free => None,
        None => room.context.conversations.ledger(due.session_id.as_str(), |ledger| ledger.guest.clone()),
    };
    Some(Some(Unfinished { failed: (end != End::Stopped).then(now), guest: guest.map(Box::new) }))
}

/// An answer that its room may no longer hear, as posts in an owner's direct chat, if there is one that may.
async fn divert(
    rooms: &Rooms,
    room: &ServedRoom,
    due: &Due,
    parts: &[Part],
    mut posted: Posted,
) -> Result<Option<(Arc<ServedRoom>, Vec<Draft>)>> {
    let needs_encryption =
        audience::audience_of(room, &due.session_id).await?.is_none_or(|audience| audience.encrypted);
    let direct = rooms.direct_chat_for(None, needs_encryption).filter(|direct| direct.policy().posts_answers());
    let Some(direct) = direct else { return Ok(None) };
    let mut posts = writing::posts(&direct, due, parts, &mut posted).await;
    let heading = words!(direct.language(), "from-room", room = code(&room.name()));
    match posts.first_mut() {
        Some(Post::Early(text) | Post::Final(text)) => *text = format!("{heading}\n\n{text}"),
        _ => posts.insert(0, Post::Early(heading)),
    }
    let drafts = writing::drafts((&direct, &direct.own_chat), None, &posts, false, &Answered::default()).await;
    Ok(Some((direct, drafts)))
}
