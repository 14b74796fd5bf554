//! The room of remote crosstalk, which is read and written like any other and is never served as a chat.

use std::sync::Arc;

use crate::bridge::error::Result;
use crate::bridge::open_room::OpenRoom;
use crate::bridge::room::task::{self};
use crate::bridge::served::rooms::Rooms;
use crate::bridge::status::codes::Detail;
use crate::journal::room::StoredRoom;

impl Rooms {
    pub async fn open_remote_room(&self, room: &str) -> Result<(Arc<OpenRoom>, StoredRoom)> {
        let id = self.account.room_id(room, true).await?;
        if let Some(main) = &self.context.settings().main_room
            && self.account.room_id(main, true).await.is_ok_and(|main| main == id)
        {
            return Err(Detail::SameRoom.into());
        }
        let _arranging = self.arranging.lock().await;
        let before = self.table().stored.get(&id).cloned();
        self.retire(&id, before.as_ref()).await?;
        let (room, user_id) = (id.clone(), self.account.client.user_id().to_owned());
        let mark = self.account.journal.write(move |tables| {
            for other in tables.rooms()?.into_iter().filter(|other| other.facts.remote && other.id != room) {
                task::retire(tables, &tables.change_room(&other.id, |facts| facts.remote = false)?)?;
            }
            tables.set_reader(tables.change_room(&room, |facts| facts.remote = true)?.key, Some(&user_id))?;
            Ok((tables.room(&room)?, tables.rooms()?))
        });
        let (stored, all) = mark.await?;
        let open = Arc::new(OpenRoom::new(self.account.clone(), &stored, self.tasks.within()));
        {
            let mut table = self.table();
            (table.remote, table.stored) =
                (Some(open.clone()), all.into_iter().map(|room| (room.id.clone(), room)).collect());
        }
        self.set_scope();
        Ok((open, stored))
    }
}
