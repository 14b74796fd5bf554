//! Which chat may be shown an approval or a question.

use super::in_room::InRoom;
use super::open_requests::Open;
use crate::bridge::rooms::state::Rooms;
use crate::dsh::control::Listing;

const UNPROVEN: &str = "Your message came from a session that the bridge cannot trust, so it counts as a guest's, and your answer would not count. Approve in DSH for now. Verify this session in your Matrix client, or accept your new identity on the Parley card in DSH.";

impl InRoom {
    /// What an owner or approver is told whose request has only a guest's rights.
    pub fn why_a_guest(&self) -> &'static str {
        UNPROVEN
    }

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
        if !self.is_exposed() && (is_own || self.is_private() || self.room.settings().owners.is_empty()) {
            return Some(self.clone());
        }
        let served = rooms.all_served();
        let direct = served
            .into_iter()
            .filter(|room| room.profile().role.direct && room.profile().role.private && room.open.obstacle().is_none());
        let best = direct.max_by_key(|room| {
            let has_asker =
                open.asker().is_some_and(|asker| room.open.room.state().roster.joined_since(&asker.user_id).is_some());
            (has_asker, room.open.room.is_encrypted(), room.open.key.0)
        });
        best.map(InRoom::of)
    }
}
