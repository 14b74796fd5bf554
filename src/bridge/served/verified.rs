//! The owners who have written from a verified session. For them a password alone no longer counts.

use ruma::{OwnedUserId, UserId};

use crate::bridge::error::Result;
use crate::bridge::open_room::OpenRoom;
use crate::journal::tables::Tables;
use crate::support::lock;

/// A stored format.
const VERIFIED: &str = "verified_owners";

pub fn stored(tables: Tables<'_>) -> crate::journal::error::Result<Vec<OwnedUserId>> {
    Ok(tables.get(VERIFIED)?.unwrap_or_default())
}

impl OpenRoom {
    pub fn has_verified(&self, owner: &UserId) -> bool {
        lock(&self.client().verified).iter().any(|known| known == owner)
    }

    pub async fn note_verified(&self, owner: &UserId) -> Result<()> {
        if self.has_verified(owner) {
            return Ok(());
        }
        let owner = owner.to_owned();
        let note = self.journal().write(move |tables| {
            let mut all = stored(tables)?;
            all.retain(|known| *known != owner);
            all.push(owner);
            tables.set(VERIFIED, &all).map(|()| all)
        });
        let all = note.await?;
        *lock(&self.client().verified) = all;
        Ok(())
    }
}
