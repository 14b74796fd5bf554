//! Turns the parts of a turn into the events of one place.

use ruma::EventId;
use serde_json::{Value, json};

use super::answer;
use super::files::Files;
use crate::bridge::outbox::queue::Draft;
use crate::bridge::said::parts::{Content, Part};
use crate::bridge::served::answered::Answered;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::journal::reply_due::{Due, Posted, Trigger};
use crate::matrix::events::event::MESSAGE;
use crate::matrix::send::compose;

/// A text, or the content of an event.
pub enum Post {
    Early(String),
    Final(String),
    Whole(Value),
}

/// Uploads the files of the parts that are not `posted` yet, and counts those parts as posted.
pub async fn posts(room: &ServedRoom, due: &Due, parts: &[Part], posted: &mut Posted) -> Vec<Post> {
    let policy = room.policy();
    // Rights never exceed what the asker has now.
    let is_free = due.is_free && due.places().flat_map(|it| it.people).all(|it| policy.rights_of(it, true).is_full());
    let may_send = is_free && !policy.approve_sends;
    let mut files = Files { room, session_id: &due.session_id, may_send, done: &mut posted.files };
    let (mut posts, before) = (Vec::new(), posted.through);
    for Part { through, content } in parts.iter().filter(|part| part.through > before) {
        posted.through = *through;
        match (content, posts.last_mut()) {
            (Content::File(file), _) => posts.extend(files.presented(file).await.map(Post::Whole)),
            (Content::Final(text), Some(Post::Final(earlier))) => earlier.extend(["\n\n", text]),
            (Content::Final(text), _) => posts.push(Post::Final(text.clone())),
            (Content::Early(text), _) => posts.push(Post::Early(text.clone())),
        }
        if let (Content::Early(text) | Content::Final(text), true) = (content, policy.posts_answers()) {
            posts.extend(files.images_in(text).await.into_iter().map(Post::Whole));
        }
    }
    posts
}

/// Whom a post about the request replies to. Where nobody else speaks, a quote of the question is only in the way.
pub fn reply_to<'a>(room: &ServedRoom, Trigger { event_id, thread, .. }: &'a Trigger) -> Option<&'a EventId> {
    let policy = room.policy();
    Some(&**event_id).filter(|_| thread.is_some() || (!policy.direct && policy.posts_answers()))
}

/// With `rings`, the last final text calls the people who asked. Each event leaves room for `mark`.
pub async fn drafts(
    (room, chat): (&ServedRoom, &Chat),
    place: Option<&Trigger>,
    posts: &[Post],
    rings: bool,
    mark: &Answered,
) -> Vec<Draft> {
    let thread = place.and_then(|place| place.thread.as_deref());
    let reply = place.and_then(|place| reply_to(room, place)).map(|event_id| compose::reply(event_id, thread));
    // Only the answer is a reply, since another agent takes each reply as a request.
    let beside = place.zip(thread).map(|(place, root)| compose::in_thread(root, &place.event_id));
    let people = place.map_or(&[][..], |place| &place.people);
    let (mut drafts, reserved) = (Vec::new(), json!([mark, people, chat.name()]));
    let ringing = posts.iter().rposition(|post| rings && matches!(post, Post::Final(_)));
    for (at, post) in posts.iter().enumerate() {
        let first = drafts.len();
        match post {
            Post::Early(text) => drafts.extend(answer::drafts(room, chat, text, beside.clone(), &reserved).await),
            Post::Final(text) => drafts.extend(answer::drafts(room, chat, text, reply.clone(), &reserved).await),
            Post::Whole(content) => drafts.push(chat.draft(MESSAGE, content.clone(), beside.clone())),
        }
        drafts.get_mut(first).filter(|_| ringing == Some(at)).into_iter().for_each(|it| room.ring(it, people));
    }
    drafts
}

/// Makes texts into notices, for which no phone rings.
pub fn silence(drafts: &mut [Draft]) {
    for draft in drafts.iter_mut().filter(|draft| draft.content["msgtype"] == "m.text") {
        draft.content["msgtype"] = "m.notice".into();
    }
}
