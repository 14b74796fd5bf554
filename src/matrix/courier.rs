//! Carries the buffer into the bound conversation, one envelope at a time.

use tokio::sync::broadcast;

use super::bound::BoundRoom;
use super::journal::{self, Flush, InFlight, Journal, Tables};
use super::phone::{self, Trigger};
use super::status::Detail;
use crate::backoff::Backoff;
use crate::dsh::conversations::Conversations;
use crate::dsh::handoff::{self, Handoff, Outcome, Parcel};
use crate::dsh::host::{Entry, SessionHost, Source};
use crate::dsh::origin::Origin;
use crate::support::{Millis, rfc3339};

/// Settles the envelope that an earlier run left in flight, against the conversation that it was meant for.
pub async fn recover(journal: &Journal, conversations: &Conversations, sessions: &SessionHost) -> journal::Result<()> {
    let Some(flight) = journal.read(|tables| tables.in_flight())? else { return Ok(()) };
    let entered = conversations.handoff(&flight.session_id.as_str().into(), sessions).recall(&flight.id).await;
    journal.write(|tables| if entered { tables.settle(&flight) } else { tables.release() })
}

/// Runs until the conversation can take no more, and says why. What still waits stays in the journal.
pub async fn run(bound: &BoundRoom, line: &Handoff) -> Detail {
    let (journal, mut waiting) = (&bound.connection.journal, bound.waiting.subscribe());
    loop {
        let _ = waiting.wait_for(|waiting| *waiting > 0).await;
        line.free().await;
        // Without the room the agent could read the message and not answer it.
        bound.connection.synced(&bound.room).await;
        let id = handoff::new_id();
        let Some(flight) = insist(journal, Flush::Now, |tables| tables.dispatch(&id, line.session_id().as_str())).await
        else {
            bound.waiting.send_replace(0);
            continue;
        };
        if bound.settings.follows_turns() {
            bound.phone.expect(&id, Trigger { event_id: flight.event_id.clone(), thread: flight.thread.clone() });
        }
        let outcome =
            line.deliver(&Parcel { id, text: flight.text.clone(), source: Source::User }, Origin::Chat).await.outcome;
        // DSH's flushed log already proves that it entered, and `recover` would ask it.
        let flush = if outcome == Outcome::Entered { Flush::Later } else { Flush::Now };
        bound.waiting.send_replace(insist(journal, flush, |tables| conclude(tables, &flight, outcome)).await);
        match outcome {
            Outcome::Entered => phone::mark_read(bound, flight.event_id),
            Outcome::Gone => return Detail::ConversationDeleted,
            _ => {}
        }
    }
}

/// Notes what became of an envelope, and gives the count of triggers that still wait.
fn conclude(tables: Tables<'_>, flight: &InFlight, outcome: Outcome) -> journal::Result<usize> {
    match outcome {
        Outcome::Entered | Outcome::Removed => tables.settle(flight)?,
        Outcome::Refused => {
            tables.set_aside("DSH refused it three times", &flight.text)?;
            tables.settle(flight)?;
        }
        Outcome::Gone | Outcome::Retracted => tables.release()?,
    }
    tables.waiting()
}

/// Tells the conversation, without waking it, of each send that was given up after it had been called pending.
pub async fn report_unknown_sends(line: &Handoff, mut given_up: broadcast::Receiver<Millis>) {
    loop {
        let created = match given_up.recv().await {
            Ok(created) => created,
            Err(broadcast::error::RecvError::Lagged(_)) => continue,
            Err(broadcast::error::RecvError::Closed) => return,
        };
        let text = format!(
            "[dsh-matrix notice] The message that you sent at {} was never confirmed, and is no longer retried. \
             Look with matrix_read_recent_messages before you send it again.",
            rfc3339(created)
        );
        let source = Source::Notice { plugin: "dsh-matrix".into(), summary: "a send was never confirmed".into() };
        line.slip_in(&Parcel { id: handoff::new_id(), text, source }, Entry::Inject).await;
    }
}

/// Waits out a full or failing disk. Going on without the write could repeat or lose a message.
async fn insist<T>(journal: &Journal, flush: Flush, change: impl Fn(Tables<'_>) -> journal::Result<T>) -> T {
    let mut backoff = Backoff::up_to(10);
    loop {
        match journal.commit(flush, &change) {
            Ok(result) => return result,
            Err(_) => backoff.pause().await,
        }
    }
}
