//! The bridge's room once it is known: what intake, the courier and the tools share.

use std::sync::Arc;

use tokio::sync::Notify;

use super::connection::Connection;
use super::outbox::Outbox;
use super::quotes::Quotes;
use super::room::Room;
use super::settings::Settings;
use crate::handoff::Line;

pub struct BoundRoom {
    pub settings: Settings,
    pub connection: Arc<Connection>,
    pub room: Arc<Room>,
    pub outbox: Arc<Outbox>,
    /// `None` while no conversation is bound.
    pub line: Option<Arc<Line>>,
    pub quotes: Quotes,
    /// Wakes the courier when a trigger is in the journal.
    pub triggered: Notify,
}

impl BoundRoom {
    pub fn new(settings: Settings, connection: Arc<Connection>, room_id: &str, line: Option<Arc<Line>>) -> Self {
        let room = Arc::new(Room::new(room_id));
        let outbox = Arc::new(Outbox::new(connection.clone(), room.clone()));
        Self { settings, connection, room, outbox, line, quotes: Quotes::default(), triggered: Notify::new() }
    }

    /// Whether the model may see this sender's words, in a quote or in history.
    pub fn shows(&self, sender: &str) -> bool {
        sender == self.connection.user_id() || self.settings.hears(sender)
    }
}
