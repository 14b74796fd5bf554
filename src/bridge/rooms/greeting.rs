//! Opens an encrypted direct chat with an owner, and says hello there once.

use std::collections::BTreeSet;
use std::sync::Arc;

use ruma::{OwnedRoomId, UserId};
use serde_json::json;

use crate::backoff::Backoff;
use crate::bridge::error::{BridgeError, Result};
use crate::bridge::served::rooms::{Rooms, ServedFrom};
use crate::bridge::status::codes::Detail;
use crate::bridge::status::fault::Fault;
use crate::bridge::status::report::{DirectChat, OwnerStatus};
use crate::bridge::texts::catalogue::words;
use crate::journal::tables::Tables;
use crate::matrix::room::state::{Membership, Room};

/// The owners who are still to be greeted. A stored format.
const DUE: &str = "greetings";

/// Notes that an owner is to be greeted, or has been.
pub fn set_due(tables: Tables<'_>, owner: String, due: bool) -> crate::journal::error::Result<()> {
    let mut all: BTreeSet<String> = tables.get(DUE)?.unwrap_or_default();
    if due {
        all.insert(owner)
    } else {
        all.remove(&owner)
    };
    tables.set(DUE, &all)
}

impl Rooms {
    /// Starts on the greetings that are due. Each waits for as long as its owner takes to join.
    pub async fn greet_owners(self: &Arc<Self>) {
        let due: Option<Vec<String>> = self.account.journal.read(|tables| tables.get(DUE)).await.ok().flatten();
        for owner in due.into_iter().flatten().filter(|owner| self.context.settings().owners.contains(owner)) {
            let (rooms, fault) = (self.clone(), Arc::new(Fault::default()));
            let is_running = |earlier: &Arc<Fault>| earlier.get() != Some(Detail::ChatRefused);
            if self.table().greeting.get(&owner).is_some_and(is_running) {
                continue;
            }
            self.table().greeting.insert(owner.clone(), fault.clone());
            self.tasks.spawn(async move {
                let mut backoff = Backoff::up_to(60);
                while let Err(error) = rooms.greet(&owner, &fault).await {
                    fault.set(format_args!("the direct chat with {owner}"), &error);
                    if matches!(error, BridgeError::Unready(_)) {
                        return;
                    }
                    backoff.pause_at_least(error.retry_after()).await;
                }
                rooms.table().greeting.remove(&owner);
            });
        }
    }

    async fn greet(&self, owner: &str, fault: &Fault) -> Result<()> {
        let (client, mut arranged) = (&self.account.client, self.arranged.subscribe());
        let _ = arranged.wait_for(|()| self.table().server == ServedFrom::Here).await;
        let room = client.room(&self.open_chat(owner).await?);
        fault.clear();
        let _ =
            arranged.wait_for(|()| room.state().roster.has(owner) || room.membership() == Membership::Removed).await;
        // Their keys show whether they can give proof, before they have joined.
        client.prepare_keys(&room).await?;
        let is_wanted = || self.is_direct(&room, owner) && self.context.settings().owners.contains(owner);
        let _ = arranged.wait_for(|()| self.served(&room.id).is_some() || !is_wanted()).await;
        let (owner, mark) = (owner.to_owned(), format!("greeted:{}", room.id));
        let Some(room) = self.served(&room.id) else {
            return Ok(self.account.journal.write(move |tables| set_due(tables, owner, false)).await?);
        };
        room.commit_and_post(
            &room.own_chat,
            vec![room.own_chat.notice(&words!(room.language(), "hello"), None, None)],
            move |tables| {
                let is_first = tables.get::<bool>(&mark)?.is_none();
                set_due(tables, owner, false).and_then(|()| tables.set(&mark, &true)).map(|()| is_first)
            },
        )
        .await
    }

    async fn open_chat(&self, owner: &str) -> Result<OwnedRoomId> {
        let (client, journal) = (&self.account.client, &self.account.journal);
        if let Some(room) = self.direct_chat(owner) {
            return Ok(room.id.clone());
        }
        // A room that we have just made may not have come in a sync yet.
        let key = format!("chat:{}:{owner}", client.user_id());
        let (read, write) = (key.clone(), key);
        if let Some(made) = journal.read(move |tables| tables.get::<OwnedRoomId>(&read)).await?
            && client.room(&made).membership() == Membership::Outside
            && client.api.has_member(&made, client.user_id().as_str()).await?
        {
            return Ok(made);
        }
        client.publish_keys().await?;
        let made = match client
            .api
            .create_room(json!({"preset": "trusted_private_chat", "is_direct": true, "invite": [owner]}))
            .await
        {
            Err(error) if error.is_refusal() => return Err(Detail::ChatRefused.into()),
            made => made?,
        };
        Ok(journal.write(move |tables| tables.set(&write, &made).map(|()| made)).await?)
    }

    fn is_direct(&self, room: &Room, owner: &str) -> bool {
        let is_remote = self.table().stored.get(&room.id).is_some_and(|stored| stored.facts.remote);
        let state = room.state();
        let is_current = state.membership == Membership::Joined && state.tombstone.is_none();
        is_current && !is_remote && state.encryption.is_some() && state.roster.count() == 2 && state.roster.has(owner)
    }

    /// Of several, one that the owner has joined comes first.
    fn direct_chat(&self, owner: &str) -> Option<Arc<Room>> {
        let chats = self.account.client.rooms().into_iter().filter(|room| self.is_direct(room, owner));
        chats.max_by_key(|room| room.state().roster.joined_since(owner))
    }

    pub async fn owner_statuses(&self) -> Vec<OwnerStatus> {
        let mut statuses = Vec::new();
        for owner in self.context.settings().owners.ids() {
            let greeting = self.table().greeting.get(owner).map(|fault| fault.get());
            let chat = match self.direct_chat(owner) {
                Some(room) if room.state().roster.joined_since(owner).is_some() => DirectChat::Joined,
                Some(_) => DirectChat::Invited,
                None if greeting.is_some_and(|detail| detail != Some(Detail::ChatRefused)) => DirectChat::Opening,
                None => DirectChat::None,
            };
            let proof = match UserId::parse(owner) {
                Ok(user_id) => self.account.client.proof_of(&user_id).await,
                Err(_) => None,
            };
            statuses.push(OwnerStatus { user_id: owner.clone(), chat, detail: greeting.flatten(), proof });
        }
        statuses
    }
}
