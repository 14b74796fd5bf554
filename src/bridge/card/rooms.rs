//! The card's buttons for rooms. Each gives the change to the settings that goes with it.

use std::sync::Arc;

use ruma::OwnedRoomId;
use serde_json::{Value, json};

use crate::bridge::error::Result;
use crate::bridge::policy::edits;
use crate::bridge::policy::settings::KEEP_ROOM;
use crate::bridge::status::codes::Detail;
use crate::bridge::supervisor::Bridge;
use crate::config;
use crate::matrix::address;
use crate::support::now;

impl Bridge {
    /// What is written there from now on is heard, once the room is served.
    pub async fn join(self: &Arc<Self>, saved: &Value, typed: &str) -> Result<Value> {
        let room = address::room(config::trim(typed)).ok_or(Detail::NotARoomAddress)?;
        let (account, settings) = self.saved_account(saved).await?;
        let (client, id) = (&account.client, account.room_id(&room, false).await?);
        let chosen = id.to_string();
        account.journal.write(move |tables| tables.choose(&chosen, now())).await?;
        client.api.join(&id, address::via(config::trim(typed)).as_deref()).await?;
        let encryption = client.api.get(&["rooms", id.as_str(), "state", "m.room.encryption", ""]);
        if encryption.optional::<Value>().await?.is_some() {
            client.publish_keys().await?;
        }
        // With no owners and no listed room, a room is served only as the main one.
        let is_new = settings.has_other_rooms() && !settings.lists(&id) && settings.main_room != Some(room);
        let (ids, mut entry) = ([id.clone()], edits::entry(saved, &[id]));
        entry.remove(KEEP_ROOM);
        Ok(if is_new { edits::with_entry(saved, &ids, Some(entry)) } else { json!({}) })
    }

    /// Also declines an invitation.
    pub async fn leave(self: &Arc<Self>, saved: &Value, room_id: &str) -> Result<Value> {
        let id = address::room_id(room_id).ok_or(Detail::NotARoomAddress)?;
        let (ids, (account, _)) = (self.ids_of(id.clone()), self.saved_account(saved).await?);
        match account.client.api.leave(&id).await {
            Err(error) if !error.is_refusal() => return Err(error.into()),
            // Most often the account is not in the room.
            Err(_) if account.client.api.has_member(&id, account.client.user_id().as_str()).await.unwrap_or(false) => {
                return Err(Detail::LeaveRefused.into());
            }
            _ => {}
        }
        let mut changes = edits::with_entry(saved, &ids, None);
        if let Some(rooms) = self.rooms().filter(|rooms| rooms.served(&id).is_some()) {
            if rooms.table().main_id().as_ref() == Some(&id) {
                changes["roomId"] = "".into();
            }
            account.client.mark_changed(&id);
            rooms.table().left.insert(id);
        }
        Ok(changes)
    }

    pub async fn confirm_room(&self, room_id: &str) -> Result<()> {
        let id = address::room_id(room_id).ok_or(Detail::NotARoomAddress)?;
        self.rooms().ok_or(Detail::ServerUnreachable)?.confirm(&id).await
    }

    /// Has this machine serve the owners' rooms instead of the one that does.
    pub async fn take_over(&self) -> Result<()> {
        self.rooms().ok_or(Detail::ServerUnreachable)?.take_over().await
    }

    /// The room's ID and those of the rooms that it has replaced.
    pub(super) fn ids_of(&self, id: OwnedRoomId) -> Vec<OwnedRoomId> {
        self.rooms().and_then(|rooms| rooms.served(&id)).map_or_else(|| vec![id], |room| room.ids.clone())
    }
}
