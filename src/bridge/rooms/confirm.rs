//! Confirming an unencrypted room. A password is enough to make one and write there, so a verified owner is a guest in
//! a new one until they vouch for it with proof.

use std::sync::Arc;

use ruma::{OwnedRoomId, RoomId};
use serde_json::json;

use super::state::Rooms;
use crate::bridge::chat::in_room::InRoom;
use crate::bridge::chat::request::{Answer, verdict};
use crate::bridge::error::Result;
use crate::bridge::room::answers;
use crate::bridge::room::served::ServedRoom;
use crate::journal::room::Unconfirmed;
use crate::text;

impl Rooms {
    /// Asks each owner once, as soon as they are in such a room and have a private, encrypted chat.
    pub async fn ask_for_confirmations(&self) {
        let mut arranged = self.arranged.subscribe();
        arranged.mark_changed();
        while arranged.changed().await.is_ok() {
            let waiting: Vec<_> = {
                let table = self.table();
                let facts = |id| table.stored.get(id)?.facts.unconfirmed.clone();
                table.served.iter().filter_map(|(id, room)| Some((room.clone(), facts(id)?))).collect()
            };
            for (room, Unconfirmed { asked, .. }) in waiting {
                for owner in room.profile().unconfirmed.iter().filter(|owner| !asked.contains(owner)) {
                    let asked = self.ask(&room, owner).await;
                    let _ = asked.inspect_err(|error| tracing::warn!("cannot ask about a new room: {error}"));
                }
            }
        }
    }

    async fn ask(&self, room: &ServedRoom, owner: &str) -> Result<()> {
        let has_owner = |room: &ServedRoom| room.open.room.state().roster.joined_since(owner).is_some();
        let is_safe =
            |chat: &Arc<ServedRoom>| chat.open.room.is_encrypted() && chat.profile().role.private && has_owner(chat);
        let chats = self.all_served().into_iter().filter(is_safe);
        // The oldest, since whoever made this room may have made another.
        let chat = chats.min_by_key(|chat| (!chat.profile().role.direct, chat.open.key.0)).filter(|_| has_owner(room));
        let Some(chat) = chat.map(InRoom::of) else { return Ok(()) };
        let (id, code) = (room.open.room.id.clone(), chat.new_code().await?);
        let question = format!(
            "Is the unencrypted room “{}” yours? Your password alone could have made it, so you count as a guest there. \
             If it is, send \"{code} yes\". If not, send \"{code} no\" and the agent leaves it.",
            text::line(&room.name(), 60)
        );
        let mut draft = chat.notice(&question, None, None);
        (draft.content["msgtype"], draft.content["m.mentions"]) = ("m.text".into(), json!({"user_ids": [owner]}));
        let (noted, owner) = (id.clone(), owner.to_owned());
        chat.commit_and_post(vec![draft], move |tables| {
            let room = tables.change_room(&noted, |facts| {
                if let Some(unconfirmed) = &mut facts.unconfirmed {
                    unconfirmed.asked.push(owner);
                    unconfirmed.codes.push(code);
                }
            })?;
            Ok(room.facts.unconfirmed.is_some())
        })
        .await?;
        self.reload(&id).await
    }

    /// The room whose question `text` answers, and whether with a yes.
    pub fn confirmation_in(&self, text: &str) -> Option<(OwnedRoomId, bool)> {
        answers::codes(text).find_map(|(code, words)| {
            let is_yes = verdict(&words)?.answer == Answer::Approve;
            let table = self.table();
            let has_code = |unconfirmed: &Unconfirmed| unconfirmed.codes.contains(&code);
            let room = table.stored.values().find(|room| room.facts.unconfirmed.as_ref().is_some_and(has_code))?;
            Some((table.latest(room.id.clone())?, is_yes))
        })
    }

    /// Acts on an owner's answer, and gives what they are told.
    pub async fn settle_confirmation(self: &Arc<Self>, id: OwnedRoomId, is_yes: bool) -> &'static str {
        if !is_yes {
            self.table().left.insert(id.clone());
            self.leave(id);
            return "The agent leaves that room. If you did not make it, change your password and sign out the sessions that you do not know.";
        }
        match self.confirm(&id).await {
            Ok(()) => "Confirmed. You are an owner in that room from your next message on.",
            Err(_) => "That could not be stored. Run dsh-parley doctor, and then send it again.",
        }
    }

    pub async fn confirm(&self, id: &RoomId) -> Result<()> {
        let room = id.to_owned();
        self.account.journal.write(move |tables| tables.change_room(&room, |facts| facts.unconfirmed = None)).await?;
        self.reload(id).await?;
        self.served(id).inspect(|room| room.confirm());
        Ok(())
    }
}
