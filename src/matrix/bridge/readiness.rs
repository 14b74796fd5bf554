//! The status, put together from the parts when it is asked for.

use super::Bridge;
use super::hindrance::Hindrance;
use crate::backoff::Wait;
use crate::matrix::bound::BoundRoom;
use crate::matrix::connection::Link;
use crate::matrix::room::Membership;
use crate::matrix::status::{Detail, Readiness, State};
use crate::support::lock;

impl Bridge {
    pub fn readiness(&self) -> Readiness {
        let connection = self.uplink.open_connection();
        let mut readiness = Readiness {
            workspace_id: self.settings.as_ref().ok().and_then(|settings| settings.workspace_id.clone()),
            session_id: self.line.get().map(|line| line.session_id().to_string()),
            device: connection.map(|connection| connection.device()),
            doubted: connection.map(|connection| connection.doubted()).unwrap_or_default(),
            counters: self
                .uplink
                .open_journal()
                .and_then(|journal| journal.read(|tables| tables.counters()).ok())
                .unwrap_or_default(),
            remote: lock(&self.remote).clone(),
            ..Readiness::default()
        };
        if let (Some(remote), Some(Hindrance::Fault(detail))) = (&mut readiness.remote, self.uplink.hindered.get()) {
            remote.detail = Some(detail);
        }
        let ready = self.bound.get().is_some_and(|bound| describe_room(bound, &mut readiness));
        match self.hindered.get().or(self.uplink.hindered.get()) {
            Some(Hindrance::MissingSettings) => readiness.state = State::MissingSettings,
            Some(Hindrance::MissingCredential) => readiness.state = State::MissingCredential,
            Some(Hindrance::Invalid { key }) => {
                (readiness.detail, readiness.field) = (Some(Detail::InvalidSettings), Some(key))
            }
            Some(Hindrance::Fault(detail)) => readiness.detail = Some(detail),
            None if ready => {
                readiness.state = if readiness.session_id.is_some() { State::Bound } else { State::Unbound }
            }
            None => {}
        }
        if readiness.detail == Some(Detail::RateLimited) {
            let waits = [&self.hindered.wait, &self.uplink.hindered.wait].into_iter();
            readiness.wait_seconds =
                waits.chain(connection.map(|connection| &connection.wait)).find_map(Wait::seconds_left);
        }
        readiness.state = readiness.detail.and_then(Detail::state).unwrap_or(readiness.state);
        readiness
    }
}

/// Tells whether the room is read up to the present.
fn describe_room(BoundRoom { connection, room, .. }: &BoundRoom, readiness: &mut Readiness) -> bool {
    let (synced, backlogged) = {
        let state = room.state();
        readiness.replacement_room_id = state.replacement.clone().flatten();
        (state.membership != Membership::Unknown, state.backlogged)
    };
    readiness.room_id = Some(room.id.clone());
    readiness.encrypted = synced.then(|| room.is_encrypted());
    let ready = synced && connection.link() == Link::Up;
    if ready || matches!(connection.link(), Link::Down(_)) {
        readiness.detail =
            connection.obstacle(room).or(connection.journal.fault()).or(backlogged.then_some(Detail::BacklogFull));
    }
    ready
}
