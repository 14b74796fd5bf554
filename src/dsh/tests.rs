//! The handoff against a model of DSH's queue and log.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use proptest::prelude::*;
use tokio::time::{sleep, timeout};

use super::conversations::Conversations;
use super::handoff::*;
use super::host::*;
use super::origin::Origin;
use super::work::ID_PREFIX;
use crate::testing::{on_paused_clock, seeded};

/// What DSH does with one offer. Past the script, every offer enters.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Enters,
    Throws,
    FailsTheStep,
    Parked,
    CancelledInTheStep,
    ClearedByCancel,
    RemovedByUser,
}

#[derive(Default)]
struct Dsh {
    script: VecDeque<Fate>,
    queue: Vec<String>,
    log: Vec<String>,
    conversations: Conversations,
}

impl Dsh {
    fn find(&self, id: &String) -> Whereabouts {
        let place = match (self.log.contains(id), self.queue.contains(id)) {
            (true, _) => Place::Logged,
            (_, true) => Place::Queued,
            _ => Place::Absent,
        };
        Whereabouts { place, busy: false }
    }

    fn emit(&self, kind: Happening, id: &str, text: &str) {
        let event =
            SessionEvent { session_id: "s".into(), kind, id: Some(id.into()), text: Some(text.into()), detail: None };
        self.conversations.observe(&event);
    }

    fn offer(&mut self, id: String) -> Result<Whereabouts, HostError> {
        if self.log.contains(&id) {
            return Ok(self.find(&id));
        }
        self.queue.retain(|queued| *queued != id);
        let fate = self.script.pop_front().unwrap_or(Fate::Enters);
        match fate {
            Fate::Throws => return Err(HostError("closed".into())),
            Fate::Enters => self.log.push(id.clone()),
            Fate::Parked => self.queue.push(id.clone()),
            Fate::ClearedByCancel | Fate::RemovedByUser => self.emit(Happening::Discarded, &id, ""),
            Fate::FailsTheStep | Fate::CancelledInTheStep => {}
        }
        let aborted = matches!(fate, Fate::Parked | Fate::CancelledInTheStep | Fate::ClearedByCancel);
        self.emit(Happening::TurnEnd, "", if aborted { "aborted" } else { "completed" });
        Ok(Whereabouts { place: Place::Queued, busy: true })
    }
}

/// A fresh handoff, as after a start of the plugin.
fn handoff_to(dsh: &Arc<Mutex<Dsh>>) -> Handoff {
    let (offered, located, withdrawn) = (dsh.clone(), dsh.clone(), dsh.clone());
    let host = SessionHost {
        offer: Call::new(move |offer: Offer| slowly(offered.lock().unwrap().offer(offer.id))),
        locate: Call::new(move |message: MessageRef| slowly(Ok(located.lock().unwrap().find(&message.id)))),
        withdraw: Call::new(move |message: MessageRef| {
            let mut dsh = withdrawn.lock().unwrap();
            dsh.queue.retain(|queued| *queued != message.id);
            slowly(Ok(dsh.find(&message.id)))
        }),
        summarize: Call::new(|_| slowly(Ok(None))),
        inspect: Call::new(|_| slowly(Ok(None))),
    };
    let conversations = Conversations::default();
    dsh.lock().unwrap().conversations = conversations.clone();
    conversations.handoff(&"s".into(), &host)
}

/// Each call takes a tick of the paused clock, so that a crash can fall between any two.
async fn slowly<T>(value: T) -> T {
    sleep(Duration::from_millis(10)).await;
    value
}

fn parcel(number: usize) -> Parcel {
    Parcel { id: format!("{ID_PREFIX}{number}"), text: "hello".into(), source: Source::User, skills: Vec::new() }
}

#[test]
fn each_fate_has_its_outcome() {
    use Fate::*;
    let cases: [(&[Fate], Outcome); 7] = [
        (&[Enters], Outcome::Entered),
        (&[Throws, FailsTheStep], Outcome::Entered),
        (&[Throws, FailsTheStep, Throws], Outcome::Refused),
        (&[Parked; 5], Outcome::Entered),
        (&[CancelledInTheStep; 5], Outcome::Entered),
        (&[ClearedByCancel, FailsTheStep], Outcome::Entered),
        (&[RemovedByUser], Outcome::Removed),
    ];
    for (script, expected) in cases {
        let dsh = Arc::new(Mutex::new(Dsh { script: script.iter().copied().collect(), ..Dsh::default() }));
        assert_eq!(
            on_paused_clock(handoff_to(&dsh).deliver(&parcel(0), Origin::Browser, None)).outcome,
            expected,
            "{script:?}"
        );
        assert_eq!(dsh.lock().unwrap().log.len(), usize::from(expected == Outcome::Entered), "{script:?}");
    }
}

#[test]
fn a_shutdown_that_is_reported_late_is_not_taken_for_a_removal() {
    let dsh = Arc::new(Mutex::new(Dsh { script: [Fate::RemovedByUser].into(), ..Dsh::default() }));
    let handoff = handoff_to(&dsh);
    let report_late = async {
        // A busy DSH reports nothing until it next answers, which here is just after the grace.
        sleep(REMOVAL_GRACE + Duration::from_millis(25)).await;
        dsh.lock().unwrap().emit(Happening::Disposed, "", "");
    };
    let (outcome, ()) = on_paused_clock(async {
        tokio::join!(async { handoff.deliver(&parcel(0), Origin::Browser, None).await.outcome }, report_late)
    });
    assert_eq!(outcome, Outcome::Entered);
}

proptest! {
    #![proptest_config(seeded(200))]

    /// After each crash the message is recalled and, if it had not entered, sent again under a new ID.
    #[test]
    fn a_crash_at_any_step_leaves_the_message_in_the_log_once(
        script in prop::collection::vec(prop::sample::select(vec![Fate::Enters, Fate::Parked, Fate::CancelledInTheStep, Fate::ClearedByCancel]), 0..6),
        crashes in prop::collection::vec(0..60u64, 0..4),
    ) {
        let dsh = Arc::new(Mutex::new(Dsh { script: script.into(), ..Dsh::default() }));
        on_paused_clock(async {
            for (life, lasts) in crashes.into_iter().chain([1_000_000]).enumerate() {
                let handoff = handoff_to(&dsh);
                if life > 0 && handoff.recall(&parcel(life - 1).id).await {
                    return;
                }
                if timeout(Duration::from_millis(lasts), handoff.deliver(&parcel(life), Origin::Browser, None)).await.is_ok() {
                    return;
                }
            }
        });
        let dsh = dsh.lock().unwrap();
        prop_assert_eq!((dsh.log.len(), dsh.queue.len()), (1, 0));
    }
}
