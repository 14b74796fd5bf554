//! Reads and saves the card's forms. Each is named by a room's ID, by `*` for the defaults, or by `main`.

use std::sync::Arc;

use serde_json::{Value, json};

use super::result::CardResult;
use crate::bridge::error::Result;
use crate::bridge::policy::edits;
use crate::bridge::policy::forms::{Form, Kind, merged_over};
use crate::bridge::policy::resolve::Role;
use crate::bridge::policy::settings::{EVERY_OTHER, KEEP_ROOM, Settings};
use crate::bridge::policy::warnings::DSH_LANGUAGE;
use crate::bridge::status::codes::Detail;
use crate::bridge::supervisor::Bridge;
use crate::matrix::address;

impl Bridge {
    fn form(&self, name: &str) -> Result<Form> {
        let (kind, id) = match name {
            EVERY_OTHER => (Kind::Defaults, None),
            "main" => (Kind::Main, self.rooms().and_then(|rooms| rooms.table().main_id())),
            _ => (Kind::Room, Some(address::room_id(name).ok_or(Detail::NotARoomAddress)?)),
        };
        let served = self.rooms().zip(id.as_ref()).and_then(|(rooms, id)| rooms.served(id));
        let role = served.map_or(Role { main: kind == Kind::Main, ..Role::default() }, |room| room.policy().role());
        Ok(Form { kind, ids: id.map(|id| self.ids_of(id)).unwrap_or_default(), role })
    }

    fn with_language(&self, saved: &Value) -> Value {
        merged_over(saved, json!({DSH_LANGUAGE: self.context.settings().dsh_language}))
    }

    pub fn fields(&self, saved: &Value, name: &str) -> CardResult {
        match self.form(name) {
            Ok(form) => CardResult { fields: Some(form.fields(&self.with_language(saved))), ..CardResult::default() },
            Err(error) => Err(error).into(),
        }
    }

    /// `edit` has the changed `settings`, and what the person had `seen` of them. Null settings take back all of a room's.
    pub fn change_form(&self, saved: &Value, name: &str, edit: &Value) -> CardResult {
        let form = match self.form(name) {
            Ok(form) => form,
            Err(error) => return Err(error).into(),
        };
        if let Some(key) = edits::conflict(&edit["seen"], &form.values(&self.with_language(saved))) {
            return CardResult { conflict: Some(key), ..CardResult::default() };
        }
        if edit["settings"].is_null() && form.kind == Kind::Room {
            let is_kept = form.values(saved)[KEEP_ROOM] == true;
            return Ok(edits::with_entry(saved, &form.ids, is_kept.then(Default::default))).into();
        }
        form.change(saved, &edit["settings"]).map_err(Into::into).into()
    }

    /// Whether an edit would break what works. That may take the homeserver's word, so no other save waits for it.
    pub async fn try_edit(self: &Arc<Self>, saved: &Value, edit: &Value) -> Result<Value> {
        let touches = |keys: &[&str]| keys.iter().any(|key| edit["settings"].get(key).is_some());
        let Ok(next) = Settings::parse(&merged_over(saved, edit["settings"].clone())) else { return Ok(json!({})) };
        if let Some((rooms, main)) = self.rooms().zip(next.main_room.as_ref()).filter(|_| touches(&["roomId"]))
            && let Ok(id) = rooms.account.room_id(main, false).await
            && rooms.table().remote.as_ref().is_some_and(|remote| remote.room.id == id)
        {
            return Err(Detail::SameRoom.into());
        }
        self.try_credentials(next.account, touches(&["homeserverUrl", "userId"]), &edit["credentials"]).await?;
        Ok(json!({}))
    }
}
