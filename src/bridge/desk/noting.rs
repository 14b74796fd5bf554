//! Notes what happens at the desk while an owner is away. It is called on the JavaScript thread, and only takes note.

use crate::bridge::context::Context;
use crate::bridge::served::away::DeskTurn;
use crate::dsh::host::{Happening, SessionEvent};
use crate::dsh::work::{ID_PREFIX, Opener};

/// The most turns that wait for a thread, and the most conversations that are noted as taken back.
const MAX_NOTED: usize = 1000;

pub fn observe(context: &Context, event: &SessionEvent) {
    let id = event.session_id.as_str();
    match event.kind {
        _ if context.away.0.borrow().is_none() => {}
        Happening::Message => note_message(context, event),
        Happening::Step => drop(note_new_turn(context, id)),
        Happening::TurnEnd | Happening::Idle | Happening::Disposed if context.away.has_turn_of(id) => {
            context.away.change(|_| {})
        }
        _ => {}
    }
}

/// A prompt in the browser takes its conversation back. Our own messages have the same source, but IDs of ours.
fn note_message(context: &Context, SessionEvent { session_id, id, text, .. }: &SessionEvent) {
    let message =
        Opener { id: id.clone().unwrap_or_default(), source: text.clone().unwrap_or_default(), ..Opener::default() };
    let is_prompt = !message.id.starts_with(ID_PREFIX) && context.conversations.is_prompt(session_id, &message);
    if let Some(taken) = context.chats.of_session(session_id).and_then(|chat| chat.desk()).filter(|_| is_prompt) {
        context.away.change(|away| {
            away.turns.retain(|turn| turn.session_id != taken);
            away.taken_back.retain(|other| *other != taken);
            away.taken_back.insert(0, taken);
            away.taken_back.truncate(MAX_NOTED);
        });
    }
}

/// Tells whether the conversation has a turn that was not known.
pub fn note_new_turn(context: &Context, id: &str) -> bool {
    let is_at_desk = context.chats.of_session(id).is_none_or(|chat| chat.desk().is_some_and(|it| it.as_str() == id));
    let Some(first) = is_at_desk.then(|| context.conversations.unasked_turn(id)).flatten() else { return false };
    let goal = first.name.filter(|_| first.source == "goal");
    let turn = DeskTurn { session_id: id.into(), message_id: first.id, goal, asks: false };
    context.away.0.send_if_modified(|away| {
        let Some(away) = away else { return false };
        let is_new = away.turns.len() < MAX_NOTED
            && away.turns.iter().all(|known| known.message_id != turn.message_id)
            && !away.taken_back.contains(&turn.session_id);
        away.turns.extend(is_new.then_some(turn));
        is_new
    })
}

pub fn note_request(context: &Context, session_id: &str) {
    if context.away.has_turn_of(session_id) {
        context.away.change(|away| {
            away.turns.iter_mut().filter(|turn| turn.session_id.as_str() == session_id).for_each(|it| it.asks = true)
        });
    }
}
