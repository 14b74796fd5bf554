//! Starts and stops rooms to match the settings and the account's memberships.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures_util::FutureExt;
use ruma::{OwnedRoomId, RoomId};

use super::server::{self, ACCOUNT_DATA};
use crate::backoff::Backoff;
use crate::bridge::chat::runner;
use crate::bridge::error::Result;
use crate::bridge::room::task::{self, Wanted};
use crate::bridge::served::rooms::{MAX_ROOMS, MainRoom, Rooms, ServedFrom};
use crate::journal::room::StoredRoom;
use crate::matrix::room::state::{Membership, Room};
use crate::matrix::sync::filter::Scope;
use crate::support::{lock, together};

#[derive(PartialEq)]
enum Wish {
    Serve,
    Stop,
    /// We do not know enough yet.
    Wait,
}

impl Rooms {
    pub async fn run(self: &Arc<Self>) {
        together([
            self.account.client.run().boxed(),
            self.follow_settings().boxed(),
            self.follow_syncs().boxed(),
            self.follow_main_hints().boxed(),
            self.retry_failures().boxed(),
            self.greet_owners().boxed(),
            self.ask_for_confirmations().boxed(),
        ])
        .await;
    }

    async fn follow_settings(self: &Arc<Self>) {
        let mut changes = self.context.settings.subscribe();
        let mut backoff = Backoff::up_to(15);
        loop {
            let settings = changes.borrow_and_update().clone();
            *lock(&self.account.client.verifiers) = settings.owners.clone();
            let named = settings.main_room.clone().filter(|_| settings.is_complete());
            let resolved = match &named {
                Some(room) => self.account.room_id(room, true).await.map(Some),
                None => Ok(None),
            };
            // An alias that does not resolve holds up the main room alone.
            let main = named.map(|room| (room, resolved.as_ref().ok().cloned().flatten()));
            self.arrange_rooms(None, Some(main)).await;
            // An owner may invite and write at once, and can encrypt only for a device that has keys.
            let published = if settings.owners.is_empty() { Ok(()) } else { self.account.client.publish_keys().await };
            let Err(error) = resolved.map(drop).and(published.map_err(Into::into)) else {
                self.start_fault.clear();
                backoff.reset();
                let _ = changes.changed().await;
                continue;
            };
            self.start_fault.set("the Matrix bridge", &error);
            tokio::select! {
                () = backoff.pause_at_least(error.retry_after()) => {}
                _ = changes.changed() => self.start_fault.clear(),
            }
        }
    }

    async fn follow_syncs(self: &Arc<Self>) {
        loop {
            let changes = self.account.client.changes().await;
            self.arrange_rooms((!changes.everything).then(|| changes.rooms.into_iter().collect()), None).await;
        }
    }

    async fn follow_main_hints(self: &Arc<Self>) {
        loop {
            self.context.main.changed.notified().await;
            self.main_room().inspect(|room| runner::wake(self, room, &room.own_chat));
        }
    }

    /// Looks at these rooms, or at all, after setting the `main` one. A room that fails holds up no other.
    async fn arrange_rooms(self: &Arc<Self>, rooms: Option<BTreeSet<OwnedRoomId>>, main: Option<MainRoom>) {
        let _arranging = self.arranging.lock().await;
        if let Some(main) = main {
            self.table().main = main;
        }
        // The settings have just changed, and `follow_settings` comes here next.
        let settings = self.context.settings();
        if self.table().main.as_ref().map(|(named, _)| named)
            != settings.main_room.as_ref().filter(|_| settings.is_complete())
        {
            return;
        }
        let (everything, mut failure) = (rooms.is_none(), None);
        if everything {
            self.set_scope();
            failure = self.find_server().await.err();
        }
        let ids = rooms.unwrap_or_else(|| self.all_rooms());
        // Those that are known come first, so that a successor finds its old room served.
        let (known, new): (Vec<_>, Vec<_>) =
            ids.into_iter().partition(|id| self.table().stored.get(id).is_some_and(|room| room.user_id.is_some()));
        for id in known.into_iter().chain(new) {
            failure = self.arrange(&id).await.err().or(failure);
        }
        self.arranged.send_replace(());
        match failure {
            Some(error) => {
                self.fault.set("starting or stopping a room", &error);
                self.failed.notify_one();
            }
            None if everything => self.fault.clear(),
            None => {}
        }
    }

    async fn retry_failures(self: &Arc<Self>) {
        let mut backoff = Backoff::up_to(30);
        loop {
            self.failed.notified().await;
            backoff.pause().await;
            self.arrange_rooms(None, None).await;
        }
    }

    pub(super) fn set_scope(&self) {
        let scope = if self.context.settings().has_other_rooms() {
            Scope::All { account_data: ACCOUNT_DATA }
        } else {
            let table = self.table();
            Scope::Only(
                table.main_id().into_iter().chain(table.remote.as_ref().map(|remote| remote.room.id.clone())).collect(),
            )
        };
        self.account.client.scope.send_if_modified(|before| std::mem::replace(before, scope.clone()) != scope);
    }

    fn all_rooms(&self) -> BTreeSet<OwnedRoomId> {
        let synced = self.account.client.rooms().into_iter().map(|room| room.id.clone());
        let (table, settings) = (self.table(), self.context.settings());
        let read = table.stored.values().filter(|room| room.user_id.is_some()).map(|room| room.id.clone());
        let loaded = self.context.chats.all().into_iter().map(|chat| chat.memory().room_id.clone());
        synced
            .chain(read)
            .chain(loaded)
            .chain(table.main_id())
            .chain(table.over_limit.iter().cloned())
            .chain(settings.listed().cloned())
            .collect()
    }

    async fn arrange(self: &Arc<Self>, id: &RoomId) -> Result<()> {
        let (room, settings) = (self.account.client.room(id), self.context.settings());
        let (stored, main) = {
            let table = self.table();
            (table.stored.get(id).cloned(), table.main_id().as_deref() == Some(id))
        };
        let former = stored.iter().flat_map(|stored| &stored.facts.former);
        let named = main || [&room.id].into_iter().chain(former).any(|id| settings.lists(id));
        let owners = self.owners_in(&room);
        let wish = self.wish(&room, stored.as_ref(), main, named, !owners.is_empty());
        self.table().over_limit.remove(id);
        self.answer_invitation(&room, named);
        match wish {
            Wish::Serve => self.serve(&room, main, &owners).await?,
            Wish::Stop => self.retire(id, stored.as_ref()).await?,
            Wish::Wait => {}
        }
        let replaced = room.state().predecessor.clone().and_then(|old| self.served(&old));
        for old in self.served(id).into_iter().chain(replaced) {
            self.follow_upgrade(&old).await?;
        }
        if room.membership() == Membership::Joined && wish != Wish::Wait {
            let before = stored.map(|stored| stored.facts.owners).unwrap_or_default();
            let ours = !named && self.table().server == ServedFrom::Here;
            // Only an owner's own leaving counts, so no change of settings makes the agent leave.
            if ours
                && owners.is_empty()
                && wish == Wish::Stop
                && before.iter().any(|owner| settings.owners.contains(owner))
            {
                self.leave(id.to_owned());
            } else if before != owners && (wish == Wish::Serve || !before.is_empty()) {
                let id = id.to_owned();
                self.account
                    .journal
                    .write(move |tables| tables.change_room(&id, |facts| facts.owners = owners))
                    .await?;
                self.reload(&room.id).await?;
            }
        }
        Ok(())
    }

    fn owners_in(&self, room: &Room) -> Vec<String> {
        let (settings, state) = (self.context.settings(), room.state());
        settings.owners.ids().iter().filter(|owner| state.roster.joined_since(owner).is_some()).cloned().collect()
    }

    fn wish(&self, room: &Room, stored: Option<&StoredRoom>, main: bool, named: bool, has_owner: bool) -> Wish {
        let (facts, settings) = (stored.map(|stored| &stored.facts), self.context.settings());
        let is_read =
            stored.is_some_and(|stored| stored.user_id.as_deref() == Some(self.account.client.user_id().as_str()));
        let is_served = self.served(&room.id).is_some();
        let server = self.table().server;
        let (membership, upgraded, predecessor) = {
            let state = room.state();
            (state.membership, state.tombstone.is_some(), state.predecessor.clone())
        };
        // It gets the old room's chat once that has been read to its end.
        let succeeds = predecessor
            .and_then(|old| self.served(&old))
            .is_some_and(|old| self.followed(&old).is_some() && self.continues(&old.open.room, room));
        match membership {
            _ if main => Wish::Serve,
            _ if facts.is_some_and(|facts| facts.remote) && !self.context.remote_is_off.load(Ordering::Relaxed) => {
                Wish::Wait
            }
            _ if facts.is_some_and(|facts| facts.successor.is_some()) || !settings.is_complete() => Wish::Stop,
            _ if succeeds => Wish::Wait,
            _ if named => Wish::Serve,
            _ if settings.owners.is_empty() || server == ServedFrom::Elsewhere => Wish::Stop,
            _ if server == ServedFrom::Unknown => Wish::Wait,
            // Its owners may be on their way to the successor.
            Membership::Joined if has_owner || (is_read && upgraded) => Wish::Serve,
            Membership::Joined if facts.is_some_and(|facts| !facts.former.is_empty() && facts.start.is_some()) => {
                Wish::Wait
            }
            // It stays in the status, with the cause.
            Membership::Removed if is_served && !self.table().left.remove(&room.id) => Wish::Serve,
            _ => Wish::Stop,
        }
    }

    /// An owner's is accepted, and so is one to a served room's successor. Any other waits on the card.
    fn answer_invitation(self: &Arc<Self>, room: &Room, named: bool) {
        if room.membership() != Membership::Invited {
            return;
        }
        let inviter = room.state().invitation.inviter.clone();
        if let Some(old) = self.replaced_by(&room.id) {
            return self.account.client.mark_changed(&old.open.room.id);
        }
        let mut table = self.table();
        let Some(owner) = inviter.filter(|inviter| {
            self.context.settings().owners.contains(inviter) && (named || table.server == ServedFrom::Here)
        }) else {
            return;
        };
        if !named && table.served.len() + table.moving.len() >= MAX_ROOMS {
            table.over_limit.insert(room.id.clone());
            return;
        }
        drop(table);
        self.accept(room.id.clone(), owner);
    }

    async fn serve(self: &Arc<Self>, room: &Room, main: bool, owners: &[String]) -> Result<()> {
        if let Some(served) = self.served(&room.id) {
            served.set_main(main);
            return Ok(());
        }
        {
            let mut table = self.table();
            if !main && table.served.len() >= MAX_ROOMS {
                table.over_limit.insert(room.id.clone());
                return Ok(());
            }
            table.remote.take_if(|remote| remote.room.id == room.id).inspect(|remote| remote.tasks.stop());
        }
        let joined = owners.iter().filter_map(|owner| room.state().roster.joined_since(owner)).min();
        let chosen = match joined {
            Some(joined) => Some(joined.max(self.account.journal.read(server::owners_since).await?)),
            None => None,
        };
        let served = task::start(self, Wanted { id: room.id.clone(), main, chosen }).await?;
        self.table().served.insert(room.id.clone(), served.clone());
        task::look_at_live_work(self, &served);
        self.reload(&room.id).await
    }

    pub(super) async fn retire(&self, id: &RoomId, stored: Option<&StoredRoom>) -> Result<()> {
        let was_served = self.served(id).is_some();
        self.stop_serving(id);
        if stored.is_some() {
            self.context.forget_chats(|room_id| room_id == id);
        }
        if let Some(stored) = stored.filter(|stored| stored.user_id.is_some() && !stored.facts.remote).cloned() {
            self.account.journal.write(move |tables| task::retire(tables, &stored)).await?;
            self.reload(id).await?;
        }
        // It may have made room for another.
        let next = self.table().over_limit.iter().next().filter(|_| was_served).cloned();
        next.inspect(|next| self.account.client.mark_changed(next));
        Ok(())
    }
}
