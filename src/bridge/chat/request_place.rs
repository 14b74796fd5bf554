//! Which chat may be shown an approval or a question.

use super::in_room::InRoom;
use super::open_requests::Open;
use crate::bridge::room::served::ServedRoom;
use crate::bridge::rooms::state::Rooms;
use crate::dsh::control::Listing;

impl InRoom {
    /// A shared room sees only what its own turns have caused in its own workspace. The rest goes to an owner's direct chat.
    pub async fn place_for(&self, rooms: &Rooms, open: &Open) -> Option<InRoom> {
        let is_own = match open.worker.as_ref().filter(|worker| self.chat.is_asked_by(&worker.asker)) {
            Some(worker) if !worker.is_delegate() => self.running_turn().is_some(),
            Some(worker) if worker.root == worker.asker.session_id => true,
            Some(worker) => self
                .listing(&self.workspace_id().ok()?, Some(&worker.root))
                .await
                .is_ok_and(|found| found == Listing::Listed),
            None => false,
        };
        let mut needs_encryption = self.place().encrypted;
        if let Some(worker) = open.worker.as_ref().filter(|worker| worker.is_delegate()) {
            needs_encryption |= self.audience_of(&worker.root).await.ok()?.is_some_and(|audience| audience.encrypted);
        }
        let is_safe = |room: &ServedRoom| room.open.room.is_encrypted() >= needs_encryption;
        // No answer would count in a room that is not confirmed.
        let is_usable = !self.is_exposed() && is_safe(&self.room) && self.room.profile().unconfirmed.is_empty();
        if is_usable && (is_own || self.is_private() || self.room.settings().owners.is_empty()) {
            return Some(self.clone());
        }
        let served = rooms.all_served();
        let direct = served
            .into_iter()
            .filter(|room| room.profile().role.direct && room.profile().role.private && room.open.obstacle().is_none())
            .filter(|room| is_safe(room));
        let best = direct.max_by_key(|room| {
            let has_asker =
                open.asker().is_some_and(|asker| room.open.room.state().roster.joined_since(&asker.user_id).is_some());
            (has_asker, room.open.room.is_encrypted(), room.open.key.0)
        });
        best.map(InRoom::of)
    }
}
