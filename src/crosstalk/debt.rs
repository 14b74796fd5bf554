//! The asked peer's side of an ask: the answer that its turn owes, and who is held up meanwhile.

use tokio::sync::watch;

use super::identity::{MessageId, Ref};
use super::message::Message;
use crate::host::{Happening, SessionEvent};

const MAX_CHAIN: usize = 16;

struct Owed {
    parcel_id: String,
    ask: MessageId,
    /// The asker, and whoever waits for it in turn.
    chain: Vec<Ref>,
    in_turn: bool,
    answered: bool,
}

/// The ask that opened a conversation's turn.
#[derive(Default)]
pub struct Debt(watch::Sender<Option<Owed>>);

impl Debt {
    /// Called before the ask is offered as message `parcel_id`.
    pub fn incur(&self, parcel_id: &str, ask: &Message) {
        let chain =
            [&ask.from.reference].into_iter().chain(ask.waiting.iter().flatten()).take(MAX_CHAIN).cloned().collect();
        self.0.send_replace(Some(Owed {
            parcel_id: parcel_id.to_owned(),
            ask: ask.id.clone(),
            chain,
            in_turn: false,
            answered: false,
        }));
    }

    pub fn observe(&self, event: &SessionEvent) {
        self.0.send_if_modified(|owed| {
            let Some(owed) = owed else { return false };
            match event.kind {
                Happening::Message if event.id.as_ref() == Some(&owed.parcel_id) => owed.in_turn = true,
                Happening::TurnEnd | Happening::Idle | Happening::Disposed => owed.in_turn = false,
                _ => return false,
            }
            true
        });
    }

    pub fn repay(&self, ask: &MessageId) {
        self.0
            .send_modify(|owed| owed.iter_mut().filter(|owed| owed.ask == *ask).for_each(|owed| owed.answered = true));
    }

    /// Who is held up for as long as this turn is.
    pub fn chain(&self) -> Vec<Ref> {
        self.0
            .borrow()
            .as_ref()
            .filter(|owed| owed.in_turn && !owed.answered)
            .map(|owed| owed.chain.clone())
            .unwrap_or_default()
    }

    /// Waits for the end of the ask's turn, and tells whether it was answered.
    pub async fn close(&self) -> bool {
        let _ = self.0.subscribe().wait_for(|owed| owed.as_ref().is_none_or(|owed| !owed.in_turn)).await;
        self.0.send_replace(None).is_some_and(|owed| owed.answered)
    }
}
