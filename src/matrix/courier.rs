//! Carries the buffer into the bound conversation, one envelope at a time.

use super::bound::BoundRoom;
use super::journal::{self, Journal, Tables};
use super::status::Detail;
use crate::handoff::{ID_PREFIX, Line, Outcome, Parcel};
use crate::host::{SessionHost, Source};
use crate::support::{Backoff, random_hex};

/// Settles the envelope that an earlier run left in flight, against the conversation that it was meant for.
pub async fn recover(journal: &Journal, sessions: &SessionHost) -> journal::Result<()> {
    let Some(flight) = journal.read(|tables| tables.in_flight())? else { return Ok(()) };
    let entered = Line::new(&flight.session_id, sessions).recall(&flight.id).await;
    journal.write(|tables| if entered { tables.settle(&flight) } else { tables.release() })
}

/// Runs until the conversation can take no more, and says why. What still waits stays in the journal.
pub async fn run(bound: &BoundRoom, line: &Line) -> Detail {
    let journal = &bound.connection.journal;
    loop {
        if journal.read(|tables| tables.waiting()) == Ok(0) {
            bound.triggered.notified().await;
        }
        line.free().await;
        // Without the room the agent could read the message and not answer it.
        bound.connection.synced(&bound.room).await;
        let id = format!("{ID_PREFIX}{}", random_hex(32));
        let Some(flight) = insist(journal, |tables| tables.dispatch(&id, line.session_id())).await else { continue };
        let outcome = line.deliver(&Parcel { id, text: flight.text.clone(), source: Source::User }).await;
        insist(journal, |tables| match outcome {
            Outcome::Entered | Outcome::Removed => tables.settle(&flight),
            Outcome::Refused => {
                tables.set_aside("DSH refused it three times", &flight.text).and(tables.settle(&flight))
            }
            Outcome::Gone => tables.release(),
        })
        .await;
        if outcome == Outcome::Gone {
            return Detail::ConversationDeleted;
        }
    }
}

/// Waits out a full or failing disk. Going on without the write could repeat or lose a message.
async fn insist<T>(journal: &Journal, change: impl Fn(Tables<'_>) -> journal::Result<T>) -> T {
    let mut backoff = Backoff::up_to(10);
    loop {
        match journal.write(&change) {
            Ok(result) => return result,
            Err(_) => backoff.pause().await,
        }
    }
}
