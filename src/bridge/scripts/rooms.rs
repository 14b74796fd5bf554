//! Keeps `rooms.json` current.

use std::sync::Arc;

use super::folder::{Folder, Target, Targets};
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::Rooms;
use crate::files::{self, FORMAT};
use crate::ids::RoomKey;
use crate::support::off_thread;

/// Of the only owner's direct chats, the oldest that is encrypted, or else the oldest.
fn owners_chat(served: &[Arc<ServedRoom>]) -> Option<RoomKey> {
    let is_direct = |room: &&Arc<ServedRoom>| room.policy().direct && room.policy().owners.ids().len() == 1;
    let best = served.iter().filter(is_direct).min_by_key(|room| (!room.open.room.is_encrypted(), room.open.key.0));
    best.map(|room| room.open.key)
}

/// Does nothing until the rooms are known, so that a start with no homeserver keeps the last list.
pub async fn write_down(rooms: &Rooms) {
    let Ok(aliases) = rooms.account.journal.read(|tables| tables.pinned_aliases()).await else { return };
    let _arranging = rooms.arranging.lock().await;
    let served = rooms.all_served();
    let is_known =
        rooms.account.client.link().is_up() && (rooms.context.settings().owners.is_empty() || rooms.knows_server());
    if !is_known {
        return;
    }
    let mut targets = Targets { parley: FORMAT, rooms: Vec::new() };
    let owners_chat = owners_chat(&served);
    for room in served {
        let pinned = aliases.iter().filter(|(_, id)| room.ids.contains(id)).map(|(alias, _)| alias.clone());
        targets.rooms.push(Target {
            room_id: room.open.room.id.clone(),
            name: room.name(),
            addresses: pinned.chain(room.ids.iter().skip(1).map(ToString::to_string)).collect(),
            main: room.policy().role().main,
            approve_sends: room.policy().approve_sends,
            owners_chat: owners_chat == Some(room.open.key),
            chat_name: room.own_chat.stored().state.peer_name.map(|(name, _)| name),
        });
    }
    targets.rooms.sort_by(|a, b| (&a.name, &a.room_id).cmp(&(&b.name, &b.room_id)));
    let path = Folder::within(&rooms.context.directory).targets();
    // A failure leaves the last list, and the host checks each post again.
    let _ = off_thread(move || {
        if files::read::<Targets>(&path).is_ok_and(|before| before == targets) {
            Ok(())
        } else {
            files::replace(&path, &targets)
        }
    })
    .await;
}
