//! Keeps each conversation's [`Ledger`] from DSH's events, and gives each turn the asker that it goes back to.

use super::conversations::Conversations;
use super::host::{Happening, SessionEvent};
use super::origin::Origin;
use super::turn::Turn;
use super::work::{Candidates, ID_PREFIX, Ledger, Opener};
use crate::ids::SessionId;
use crate::rights::{Asker, Kind, Work};
use crate::support::{lock, now};

impl Conversations {
    /// The first call for a conversation loads its ledger from the journal.
    pub fn ledger<T>(&self, id: &str, change: impl FnOnce(&mut Ledger) -> T) -> T {
        let mut ledgers = lock(&self.ledgers);
        change(
            ledgers.entry(id.into()).or_insert_with(|| self.stored.as_ref().map(|read| read(id)).unwrap_or_default()),
        )
    }

    /// The conversations whose ledgers are in memory and that `wanted` picks.
    pub fn with_ledger(&self, wanted: impl Fn(&Ledger) -> bool) -> Vec<SessionId> {
        lock(&self.ledgers).iter().filter(|(_, ledger)| wanted(ledger)).map(|(id, _)| id.clone()).collect()
    }

    /// Tells whether the bridge should look at the conversation's work.
    pub(super) fn trace(&self, event: &SessionEvent) -> bool {
        let id = event.session_id.as_str();
        match event.kind {
            Happening::Step => self.find_asker(id),
            Happening::ToolResult => self.note_work(id),
            Happening::Started => {
                let started = event.text.as_deref().and_then(Kind::named).zip(event.id.clone());
                if let Some(((kind, name), command)) = started.as_ref().zip(event.detail.as_ref()) {
                    let work = Work { run: Some(self.run.to_string()), ..Work::over(*kind, name, None) };
                    self.ledger(id, |ledger| ledger.start_for(command, work));
                    return true;
                }
                self.change_turn(id, |turn| turn.started_work.extend(started));
                self.note_work(id)
            }
            Happening::Linked => {
                let (message_id, names) = (event.id.clone().unwrap_or_default(), Vec::from_iter(event.text.clone()));
                self.ledger(id, |ledger| ledger.link(&message_id, &names));
                let has_begun = self.change_turn(id, |turn| (turn.trace_again(&message_id), turn.has_begun()).1);
                (has_begun == Some(true) && self.find_asker(id)) || self.ledger(id, |ledger| ledger.changed)
            }
            // In a shutdown all work seems over, and the next start must still find it open.
            Happening::Idle if self.tracker(id, |tracker| tracker.ended_in_order) == Some(true) => {
                let mut ledgers = lock(&self.ledgers);
                ledgers
                    .values_mut()
                    .for_each(|ledger| ledger.close(|work| work.kind == Kind::Worker && work.name == id));
                let is_open = |ledger: &Ledger| ledger.pieces.iter().any(|work| work.run.is_some());
                ledgers.get(id).is_some_and(is_open) || ledgers.values().any(|ledger| ledger.changed)
            }
            Happening::Disposed => {
                let mut ledgers = lock(&self.ledgers);
                if ledgers.get(id).is_some_and(|ledger| !ledger.changed) {
                    ledgers.remove(id);
                }
                false
            }
            _ => false,
        }
    }

    fn note_work(&self, id: &str) -> bool {
        // The call may have begun before we were loaded.
        self.find_asker(id);
        let take = |turn: &mut Turn| (std::mem::take(&mut turn.started_work), turn.asker.clone());
        let Some((started, asker)) = self.change_turn(id, take).filter(|(started, _)| !started.is_empty()) else {
            return false;
        };
        self.ledger(id, |ledger| {
            for (kind, name) in started {
                let run = (kind.runs() && asker.is_some()).then(|| self.run.to_string());
                ledger.note(Work { run, ..Work::over(kind, &name, asker.clone()) });
            }
            ledger.changed
        })
    }

    /// Settles whom the running turn is for, once. Tells whether it is no plain request of an owner's or the browser's.
    pub(super) fn find_asker(&self, id: &str) -> bool {
        let Some(Some(turn)) = self.change_turn(id, |turn| (!turn.is_traced).then(|| turn.tracing())) else {
            return false;
        };
        if let Some(asker) = self.earlier_request(id, &turn) {
            let asker = self.as_of_now(asker);
            self.change_turn(id, |turn| turn.asker = Some(asker));
            return true;
        }
        let is_guests = turn.asker.as_ref().is_some_and(|asker| !asker.rights.is_full() && !asker.user_id.is_empty());
        if let Some(guest) = turn.asker.as_ref().filter(|_| is_guests) {
            self.ledger(id, |ledger| ledger.serve(guest));
        }
        let (found, is_unknown) = match (&turn.origin, &turn.asker) {
            (Some(Origin::Peer { .. }), Some(asker)) if asker.session_id.as_str() != id => {
                return self.note_worker(id, asker) || is_guests;
            }
            (Some(Origin::Peer { answers, .. }), asker) if !answers.is_empty() => {
                let message_id = turn
                    .openers
                    .iter()
                    .rfind(|it| it.id.starts_with(ID_PREFIX))
                    .map(|it| it.id.clone())
                    .unwrap_or_default();
                let found = self.ledger(id, |ledger| {
                    match asker {
                        Some(asker) => ledger.note(Work::over(Kind::Report, &message_id, Some(asker.clone()))),
                        None => ledger.link(&message_id, answers),
                    }
                    ledger.continued_by(&turn.openers)
                });
                (if found.exact { found } else { Candidates::default() }, false)
            }
            (None, _) | (Some(Origin::Browser), _)
                if turn.origin.is_none()
                    || turn.started.is_none()
                    || !turn.openers.iter().any(|it| self.is_prompt(id, it)) =>
            {
                let found = self.ledger(id, |ledger| ledger.continued_by(&turn.openers));
                let is_unknown = !found.exact || !turn.knows_openers();
                (found, is_unknown)
            }
            _ => return false,
        };
        // An earlier `!stop all` was not about a turn of unknown origin.
        let guest = self.ledger(id, |ledger| ledger.guest.clone()).filter(|_| is_unknown);
        let askers = [found.asker(), turn.asker, guest.map(|guest| Asker { time: now(), ..guest })];
        let asker = askers.into_iter().flatten().reduce(Asker::limited_to).map(|asker| self.as_of_now(asker));
        let is_own = |other: &Option<Asker>| {
            other
                .as_ref()
                .zip(asker.as_ref())
                .is_some_and(|(other, asker)| other.session_id.as_str() == id && other.chat == asker.chat)
        };
        let chat = asker.as_ref().map(|asker| asker.chat).filter(|_| found.exact && found.askers.iter().all(is_own));
        self.change_turn(id, |turn| {
            turn.asker = asker;
            turn.origin = chat.map(Origin::Chat).or(turn.origin.take());
        });
        true
    }

    /// It reads no ledger, since a command has put its own in memory.
    pub fn is_prompt(&self, id: &str, message: &Opener) -> bool {
        lock(&self.ledgers).get(id).map_or(message.source == "user", |ledger| ledger.is_prompt(message))
    }

    /// The first message of the running turn, if that has begun and no room has any part in it.
    pub fn unasked_turn(&self, id: &str) -> Option<Opener> {
        let first = self.tracker(id, |tracker| tracker.turn.as_ref()?.first_opener().cloned())??;
        self.find_asker(id);
        let is_for_room = self.worker(id).is_some()
            || self.ledger(id, |it| it.continued_by(std::slice::from_ref(&first)).askers.iter().any(Option::is_some));
        (!is_for_room).then_some(first)
    }

    /// Makes the turn that `message_id` has opened the asker's, if it still runs.
    pub fn take_over(&self, message_id: &str, asker: &Asker) {
        self.change_turn(asker.session_id.as_str(), |turn| {
            if turn.first_opener().is_some_and(|first| first.id == message_id) {
                (turn.origin, turn.asker) = (Some(Origin::Chat(asker.chat)), Some(asker.clone()));
            }
        });
    }

    /// Who asked, if the turn is of a request that was handed over before we were loaded.
    fn earlier_request(&self, id: &str, turn: &Turn) -> Option<Asker> {
        let is_unexpected = matches!(turn.origin, None | Some(Origin::Browser));
        let ours = turn.openers.iter().find(|opener| is_unexpected && opener.id.starts_with(ID_PREFIX))?;
        self.ledger(id, |ledger| ledger.requests.get(&ours.id).cloned())
    }

    /// Rights never exceed what the asker has now.
    fn as_of_now(&self, asker: Asker) -> Asker {
        let rights = self.observers().iter().filter_map(|row| row.rights_of(&asker)).min().unwrap_or(asker.rights);
        asker.clone().limited_to(Asker { rights, ..asker })
    }

    /// A conversation of this DSH has begun to work for another's room.
    fn note_worker(&self, id: &str, asker: &Asker) -> bool {
        let is_here = self.tracker(asker.session_id.as_str(), |_| ()).is_some();
        if is_here {
            let work = Work { run: Some(self.run.to_string()), ..Work::over(Kind::Worker, id, Some(asker.clone())) };
            self.ledger(asker.session_id.as_str(), |ledger| ledger.note(work));
        }
        is_here
    }
}
