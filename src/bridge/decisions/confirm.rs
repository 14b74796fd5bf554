//! Confirming an unencrypted room. A password is enough to make one and write there, so a verified owner is a guest in
//! a new one until they vouch for it with proof.

use std::sync::Arc;

use ruma::{OwnedRoomId, RoomId};

use super::approvals;
use crate::bridge::error::Result;
use crate::bridge::served::open_requests;
use crate::bridge::served::request::{Answer, verdict};
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::Rooms;
use crate::bridge::texts::catalogue::words;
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
                for owner in room.policy().unconfirmed.iter().filter(|owner| !asked.contains(owner)) {
                    let asked = self.ask(&room, owner).await;
                    let _ = asked.inspect_err(|error| tracing::warn!("cannot ask about a new room: {error}"));
                }
            }
        }
    }

    async fn ask(&self, room: &ServedRoom, owner: &str) -> Result<()> {
        let has_owner = |room: &ServedRoom| room.open.room.state().roster.joined_since(owner).is_some();
        let is_safe =
            |chat: &Arc<ServedRoom>| chat.open.room.is_encrypted() && chat.policy().private && has_owner(chat);
        let chats = self.all_served().into_iter().filter(is_safe);
        // The oldest direct chat, since someone with a stolen password may have made a newer one.
        let chat = chats.min_by_key(|chat| (!chat.policy().direct, chat.open.key.0)).filter(|_| has_owner(room));
        let Some(chat) = chat else { return Ok(()) };
        let (id, code) = (room.open.room.id.clone(), approvals::new_code(&chat).await?);
        let question = words!(chat.language(), "is-room-yours", name = text::line(&room.name(), 60), code = &code);
        let mut draft = chat.own_chat.notice(&question, None, None);
        chat.ring(&mut draft, &[owner.to_owned()]);
        let (noted, owner) = (id.clone(), owner.to_owned());
        chat.commit_and_post(&chat.own_chat, vec![draft], move |tables| {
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
        open_requests::codes(text).find_map(|(code, words)| {
            let is_yes = verdict(&words)?.answer == Answer::Approve;
            let table = self.table();
            let has_code = |unconfirmed: &Unconfirmed| unconfirmed.codes.contains(&code);
            let room = table.stored.values().find(|room| room.facts.unconfirmed.as_ref().is_some_and(has_code))?;
            Some((table.latest(room.id.clone())?, is_yes))
        })
    }

    /// Acts on an owner's answer, and gives the ID of what they are told.
    pub async fn settle_confirmation(self: &Arc<Self>, id: OwnedRoomId, is_yes: bool) -> &'static str {
        if !is_yes {
            self.table().left.insert(id.clone());
            self.leave(id);
            return "room-left";
        }
        match self.confirm(&id).await {
            Ok(()) => "room-confirmed",
            Err(_) => "not-stored",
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
