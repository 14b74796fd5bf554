//! Gets the machines' room ready when the card is saved, so that nobody has to make one by hand.

use std::sync::Arc;

use ruma::OwnedRoomId;
use serde_json::{Value, json};

use super::config::Remote;
use crate::bridge::error::Result;
use crate::bridge::policy::settings::{Settings, merged};
use crate::bridge::status::codes::Detail;
use crate::bridge::supervisor::Bridge;
use crate::config::{Fields, probably};
use crate::matrix::address;
use crate::matrix::api::Api;

/// Where the machines that share an account find their room.
const ACCOUNT_DATA: &str = "dsh-parley.machines_room";

/// Gives `remote` with every key, or null if all are blank. `users` defaults to the account itself.
pub async fn prepare(bridge: &Arc<Bridge>, saved: &Value, remote: &Value) -> Result<Value> {
    if Fields(remote).get("machine").is_none() {
        return Ok(json!({"remote": null}));
    }
    let me = Settings::parse(saved)?.account.ok_or(Detail::NoAccount)?.user_id;
    let mut complete = merged([&json!({"roomId": "!unset"}), remote]);
    if Fields(remote).list("users")?.is_empty() {
        complete["users"] = json!([me]);
    }
    let Remote { room, users, .. } =
        Fields(&json!({"remote": complete})).within("remote", Remote::parse)?.ok_or(Detail::InvalidSettings)?;
    if let Some(doubt) = users.doubts("remote.users").into_iter().next() {
        probably(&doubt.key, "has an ID that no account is likely to have", doubt.suggestion)?;
    }
    let (account, _) = bridge.saved_account(saved).await?;
    let api = &account.client.api;
    let id = match Fields(remote).text("roomId")? {
        Some(typed) => {
            let id = account.room_id(&room, false).await?;
            if bridge.rooms().is_some_and(|rooms| rooms.table().main_id().as_ref() == Some(&id)) {
                return Err(Detail::SameRoom.into());
            }
            api.join(&id, address::via(&typed).as_deref()).await.map(|()| id)?
        }
        None => own_room(api).await.inspect(|id| complete["roomId"] = json!(id))?,
    };
    for user_id in users.ids().iter().filter(|id| !id.starts_with("@*:")) {
        // A refusal means that another member has to invite them.
        if !api.has_member(&id, user_id).await?
            && let Err(error) = api.invite(&id, user_id).await
            && !error.is_refusal()
        {
            return Err(error.into());
        }
    }
    Ok(json!({"remote": complete}))
}

async fn own_room(api: &Api) -> Result<OwnedRoomId> {
    let named = api.account_data(ACCOUNT_DATA).await?.and_then(|data| address::room_id(data["room_id"].as_str()?));
    if let Some(id) = named
        && api.has_member(&id, api.session.user_id.as_str()).await?
    {
        return Ok(id);
    }
    let id = match api.create_room(json!({"preset": "private_chat", "name": "dsh-parley machines"})).await {
        Err(error) if error.is_refusal() => return Err(Detail::ChatRefused.into()),
        made => made?,
    };
    Ok(api.set_account_data(ACCOUNT_DATA, &json!({"room_id": id})).await.map(|()| id)?)
}
