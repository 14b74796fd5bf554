//! Which chat may be shown an approval or a question.

use std::sync::Arc;

use crate::bridge::conversation::{audience, choice};
use crate::bridge::served::chats::Chat;
use crate::bridge::served::open_requests::Open;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::Rooms;
use crate::dsh::control::Listing;
use crate::dsh::origin::Origin;

/// A shared room sees only what its own turns have caused in its own workspace. The rest goes to an owner's direct chat.
pub async fn place_for(
    rooms: &Rooms,
    room: &Arc<ServedRoom>,
    chat: &Arc<Chat>,
    open: &Open,
) -> Option<(Arc<ServedRoom>, Arc<Chat>)> {
    let own = open.worker.as_ref().filter(|worker| chat.is_asked_by(&worker.asker));
    let is_own = match own {
        Some(worker) if !worker.is_delegate() => {
            room.context.handoff(&worker.session_id).turn(|turn| turn.origin == Some(Origin::Chat(chat.id)))
                == Some(true)
        }
        Some(worker) if worker.root == worker.asker.session_id => true,
        Some(worker) => {
            let listing = choice::listing(room, &room.workspace_id(chat).ok()?, Some(&worker.root)).await;
            listing.is_ok_and(|found| found == Listing::Listed)
        }
        None => false,
    };
    let (policy, encrypted) = (room.policy(), room.open.room.is_encrypted());
    let root =
        open.worker.as_ref().map_or_else(|| open.request.session_id.as_str().into(), |worker| worker.root.clone());
    let needs_encryption = encrypted || audience::audience_of(room, &root).await.ok()?.is_some_and(|it| it.encrypted);
    let asked = own.map_or(&root, |worker| &worker.asker.session_id);
    // No answer would count in a room that is not confirmed.
    let is_usable = encrypted >= needs_encryption
        && policy.unconfirmed.is_empty()
        && !audience::is_barred(room, chat, asked).await.ok()?;
    if is_usable && (is_own || policy.shows_other_requests) {
        return Some((room.clone(), chat.clone()));
    }
    let direct = rooms.direct_chat_for(open.asker().map(|asker| &*asker.user_id), needs_encryption)?;
    Some((direct.clone(), direct.own_chat.clone()))
}
