//! Follows a room that was upgraded, with its conversation, its tasks and its settings.

use std::sync::Arc;

use ruma::RoomId;

use crate::bridge::error::Result;
use crate::bridge::room::task;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::Rooms;
use crate::journal::room::Start;
use crate::matrix::room::state::{Membership, Room, Tombstone};

impl Rooms {
    /// Where the room says that it continues, if we may follow it there.
    pub fn followed(&self, old: &ServedRoom) -> Option<Tombstone> {
        let tombstone = old.open.room.state().tombstone.clone();
        tombstone.filter(|tombstone| tombstone.successor.is_some() && old.policy().follows_upgrades)
    }

    /// The served room that names this one as its successor.
    pub fn replaced_by(&self, id: &RoomId) -> Option<Arc<ServedRoom>> {
        self.all_served()
            .into_iter()
            .find(|old| self.followed(old).is_some_and(|tombstone| tombstone.successor.as_deref() == Some(id)))
    }

    /// Whether `new` is to get `old`'s chat. Anyone who may upgrade a room can name any other, so that must point back.
    pub fn continues(&self, old: &Room, new: &Room) -> bool {
        let (encrypted, successor) =
            (old.is_encrypted(), old.state().tombstone.clone().and_then(|tombstone| tombstone.successor));
        let has_own = self.served(&new.id).is_some_and(|served| served.own_chat.stored().session_id.is_some());
        let state = new.state();
        successor.as_ref() == Some(&new.id)
            && state.membership == Membership::Joined
            && state.predecessor.as_ref() == Some(&old.id)
            && state.encryption.is_some() >= encrypted
            && !has_own
    }

    pub async fn follow_upgrade(self: &Arc<Self>, old: &ServedRoom) -> Result<()> {
        let Some(Tombstone { successor: Some(id), sender }) = self.followed(old) else { return Ok(()) };
        let new = self.account.client.room(&id);
        if matches!(new.membership(), Membership::Outside | Membership::Invited) {
            self.join_successor(id, sender);
            return Ok(());
        }
        if !self.continues(&old.open.room, &new) || !old.open.is_read_to_end() {
            return Ok(());
        }
        let replaced = self.served(&id).map(|served| served.own_chat.id);
        let (from, to, former) = (old.open.room.id.clone(), id.clone(), old.ids.clone());
        self.stop_serving(&from);
        self.stop_serving(&id);
        let link = self.account.journal.write(move |tables| {
            let old = tables.change_room(&from, |facts| facts.successor = Some(to.clone()))?;
            let new = tables.change_room(&to, |facts| {
                (facts.former, facts.owners, facts.start) = (former, old.facts.owners.clone(), Some(Start::Beginning));
                facts.unconfirmed = old.facts.unconfirmed.clone();
            })?;
            let left_behind = tables.move_chats(&old, &new)?;
            task::retire(tables, &old).map(|()| left_behind)
        });
        link.await?.into_iter().chain(replaced).for_each(|chat| self.context.forget_chat(chat));
        self.reload(&old.open.room.id).await?;
        self.reload(&id).await?;
        self.account.client.mark_changed(&id);
        Ok(())
    }
}
