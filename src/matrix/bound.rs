//! The bridge's room once it is known: what intake, the courier and the tools share.

use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use super::connection::Connection;
use super::event::Event;
use super::journal;
use super::outbox::Outbox;
use super::phone::Phone;
use super::quotes::Quotes;
use super::record::Record;
use super::room::Room;
use super::rules::LoopGuard;
use super::settings::Settings;
use crate::dsh::handoff::Handoff;

pub struct BoundRoom {
    pub settings: Settings,
    pub connection: Arc<Connection>,
    pub room: Arc<Room>,
    pub outbox: Arc<Outbox>,
    /// The bridge's own posts, which do not wait behind the agent's.
    pub asides: Arc<Outbox>,
    pub phone: Arc<Phone>,
    /// `None` while no conversation is bound.
    pub line: Option<Arc<Handoff>>,
    pub quotes: Quotes,
    /// The journal's count of triggers that have not entered. The courier wakes by it.
    pub waiting: watch::Sender<usize>,
    /// As the journal has it.
    pub guard: Mutex<LoopGuard>,
}

impl BoundRoom {
    pub fn new(
        settings: Settings,
        connection: Arc<Connection>,
        room_id: &str,
        line: Option<Arc<Handoff>>,
        phone: Arc<Phone>,
    ) -> journal::Result<Self> {
        let (waiting, guard) = connection.journal.read(|tables| Ok((tables.waiting()?, tables.loop_guard()?)))?;
        let room = Arc::new(Room::new(room_id));
        let [outbox, asides] = [(); 2].map(|()| Arc::new(Outbox::new(connection.clone(), room.clone())));
        Ok(Self {
            settings,
            connection,
            room,
            outbox,
            asides,
            phone,
            line,
            quotes: Quotes::default(),
            waiting: watch::Sender::new(waiting),
            guard: Mutex::new(guard),
        })
    }

    /// Whether the model may see this sender's words, in a quote or in history.
    pub fn shows(&self, sender: &str) -> bool {
        sender == self.connection.user_id() || self.settings.hears(sender)
    }

    /// Whether this sender's new messages become records.
    pub fn hears(&self, sender: &str) -> bool {
        sender != self.connection.user_id() && self.settings.hears(sender)
    }

    pub fn is_approver(&self, sender: &str) -> bool {
        sender != self.connection.user_id() && self.settings.approvers.contains(sender)
    }

    /// Whether intake took the event for an answer or a command.
    pub fn hides(&self, event: &Event) -> bool {
        self.connection.journal.read(|tables| tables.is_aside(&event.id)).unwrap_or(false)
    }

    /// A record that says who wrote `event` and when, and nothing else yet.
    pub fn record_of(&self, event: &Event) -> Record {
        let (event_id, sender, label) =
            (event.id.clone(), event.sender.clone(), self.room.state().roster.label(&event.sender));
        Record { event_id, sender, label, time: event.time, late: event.late, ..Record::default() }
    }
}
