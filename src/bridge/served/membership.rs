//! Joining and leaving rooms. Each has a task of its own, so a slow server holds up no other room.

use std::sync::Arc;

use ruma::{OwnedRoomId, OwnedUserId};

use crate::backoff::Backoff;
use crate::bridge::error::{BridgeError, Result};
use crate::bridge::served::rooms::Rooms;
use crate::journal::room::Start;

impl Rooms {
    /// What the owner wrote since inviting is read.
    pub fn accept(self: &Arc<Self>, id: OwnedRoomId, owner: OwnedUserId) {
        self.keep_trying(id, "join", move |rooms, id| {
            let owner = owner.clone();
            async move {
                let room = id.clone();
                let note = rooms.account.journal.write(move |tables| {
                    tables.change_room(&room, |facts| {
                        facts.start = Some(Start::Invitation);
                        facts.owners = vec![owner.into()];
                    })
                });
                note.await?;
                rooms.reload(&id).await?;
                Ok(rooms.account.client.api.join(&id, None).await?)
            }
        });
    }

    /// `via` is the user who upgraded the room, so their server can let us join.
    pub fn join_successor(self: &Arc<Self>, id: OwnedRoomId, via: OwnedUserId) {
        self.keep_trying(id, "join", move |rooms, id| {
            let server = via.server_name().to_string();
            async move { Ok(rooms.account.client.api.join(&id, Some(&server)).await?) }
        });
    }

    pub fn leave(self: &Arc<Self>, id: OwnedRoomId) {
        self.keep_trying(id, "leave", |rooms, id| async move { Ok(rooms.account.client.api.leave(&id).await?) });
    }

    /// A refusal ends it, until the room changes again.
    fn keep_trying<Step>(
        self: &Arc<Self>,
        id: OwnedRoomId,
        what: &'static str,
        step: impl Fn(Arc<Self>, OwnedRoomId) -> Step + Send + 'static,
    ) where
        Step: Future<Output = Result<()>> + Send,
    {
        if !self.table().moving.insert(id.clone()) {
            return;
        }
        let rooms = self.clone();
        self.tasks.spawn(async move {
            let (mut backoff, room) = (Backoff::up_to(60), rooms.account.client.room(&id));
            let membership = room.membership();
            while let Err(error) = step(rooms.clone(), id.clone()).await {
                if matches!(&error, BridgeError::Matrix(error) if !error.is_temporary()) {
                    tracing::warn!("cannot {what} the room {id}: {error}");
                    break;
                }
                backoff.pause_at_least(error.retry_after()).await;
            }
            rooms.table().moving.remove(&id);
            if room.membership() != membership {
                rooms.account.client.mark_changed(&id);
            }
        });
    }
}
