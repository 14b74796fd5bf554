//! The card's buttons for rooms. Each gives the change to the settings that goes with it.

use std::sync::Arc;

use ruma::OwnedRoomId;
use serde_json::{Value, json};

use crate::bridge::error::Result;
use crate::bridge::policy::resolve::Role;
use crate::bridge::policy::settings::{EVERY_OTHER, Settings, merged};
use crate::bridge::policy::{edits, room};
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
        Ok(if is_new { edits::with_entry(saved, &[id], Some(Default::default())) } else { json!({}) })
    }

    /// Also declines an invitation.
    pub async fn leave(self: &Arc<Self>, saved: &Value, room_id: &str) -> Result<Value> {
        let id = address::room_id(room_id).ok_or(Detail::NotARoomAddress)?;
        let (ids, (account, _)) = (self.ids_of(room_id)?, self.saved_account(saved).await?);
        // A refusal means that the account is not in the room.
        account.client.api.leave(&id).await.or_else(|error| if error.is_refusal() { Ok(()) } else { Err(error) })?;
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

    /// Every setting of a room, or of `'*'`, as it adds up now.
    pub fn room_settings(&self, saved: &Value, room_id: &str) -> Result<Value> {
        let (ids, settings) = (self.ids_of(room_id)?, Settings::parse(saved)?);
        let served = self.rooms().zip(ids.first()).and_then(|(rooms, id)| rooms.served(id));
        let own = Value::from(edits::entry(saved, &ids));
        let layered = settings.layered(&own, served.map_or_else(Role::default, |room| room.policy().role()));
        Ok(merged([&room::defaults(), &json!({"guests": "ask"}), &layered]))
    }

    pub fn room_sources(&self, room_id: &str) -> Option<Value> {
        Some(json!(self.rooms()?.served(&address::room_id(room_id)?)?.policy().sources))
    }

    /// Null `changes` take back all of the room's own settings.
    pub fn change_room(&self, saved: &Value, room_id: &str, changes: &Value) -> Result<Value> {
        let ids = self.ids_of(room_id)?;
        edits::check(&json!({"rooms": {EVERY_OTHER: changes}})).map_err(|mut error| {
            error.key = error.key.trim_start_matches("rooms.*.").to_owned();
            error
        })?;
        let mut entry = edits::entry(saved, &ids);
        match changes.as_object() {
            Some(changes) => entry.extend(changes.clone()),
            None => entry.clear(),
        }
        Ok(edits::with_entry(saved, &ids, Some(entry)))
    }

    pub async fn confirm_room(&self, room_id: &str) -> Result<()> {
        let id = address::room_id(room_id).ok_or(Detail::NotARoomAddress)?;
        self.rooms().ok_or(Detail::ServerUnreachable)?.confirm(&id).await
    }

    /// Has this machine serve the owners' rooms instead of the one that does.
    pub async fn take_over(&self) -> Result<()> {
        self.rooms().ok_or(Detail::ServerUnreachable)?.take_over().await
    }

    /// The room's ID and those of the rooms that it has replaced; none for `'*'`.
    fn ids_of(&self, room_id: &str) -> Result<Vec<OwnedRoomId>> {
        if room_id == EVERY_OTHER {
            return Ok(Vec::new());
        }
        let id = address::room_id(room_id).ok_or(Detail::NotARoomAddress)?;
        Ok(self.rooms().and_then(|rooms| rooms.served(&id)).map_or_else(|| vec![id], |room| room.ids.clone()))
    }
}
