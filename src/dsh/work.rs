//! Work that outlasts the turn which starts it, and whom it is for. DSH's structured results name each piece. A later
//! turn is traced to its pieces through the messages that open it.

use std::collections::HashMap;

use napi_derive::napi;

use crate::rights::{Asker, Kind, Work};

/// A ledger's bounds. They are apart, so that work which may still run is never dropped for work that is over.
const MAX_OPEN: usize = 1000;
const MAX_OVER: usize = 200;
/// Every message ID of ours starts with this.
pub const ID_PREFIX: &str = "parley-";

/// A message in a turn, as far as it tells where the turn comes from.
#[napi(object, object_to_js = false)]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Opener {
    pub id: String,
    /// DSH's kind of source. A job's report is `job`, on every release.
    pub source: String,
    /// The subagent or goal that it comes from.
    pub name: Option<String>,
    /// Only DSH's log gives these: the number of a goal's round, and the titles of the schedules that have fired.
    pub round: Option<u32>,
    pub title: Option<String>,
}

/// Who may have asked for the work that a later turn continues.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Candidates {
    /// Oldest first. `None` stands for a turn that no room asked for.
    pub askers: Vec<Option<Asker>>,
    /// Each report was traced to its own piece of work.
    pub exact: bool,
}

impl Candidates {
    /// The last of them, with the lowest of their rights. `None` if the turn need not be a room's at all.
    pub fn asker(&self) -> Option<Asker> {
        let askers = self.askers.iter().rev().flatten().cloned();
        let asker = askers.reduce(Asker::limited_to)?;
        (!asker.rights.is_full() || self.askers.iter().all(Option::is_some)).then_some(asker)
    }
}

/// What one conversation's turns have started, oldest first.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    pub pieces: Vec<Work>,
    /// The last asker among those with the lowest rights, unless those are full.
    pub guest: Option<Asker>,
    /// The requests that had no outcome yet when the journal was read, by their message IDs.
    pub requests: HashMap<String, Asker>,
    /// It differs from what the journal has.
    pub changed: bool,
}

impl Ledger {
    pub fn note(&mut self, new: Work) {
        let place = |work: &Work| work.asker.as_ref().map(|asker| (asker.chat, asker.thread.clone(), asker.rights));
        // Some DSH releases count their jobs from one again after a restart.
        let is_replaced = |old: &mut Work| old.name == new.name && (new.kind == Kind::Job || place(old) == place(&new));
        let was_known = self.pieces.extract_if(.., is_replaced).count() > 0;
        self.changed |= !was_known || !new.name.is_empty();
        self.pieces.push(new);
        // That the browser has used a tool is never forgotten, since it keeps unknown work out of shared rooms.
        let is_over = |work: &Work| work.run.is_none() && (!work.name.is_empty() || work.asker.is_some());
        self.trim(MAX_OVER, is_over);
        self.trim(MAX_OPEN, |work| work.run.is_some());
    }

    fn trim(&mut self, most: usize, counts: impl Fn(&Work) -> bool) {
        let mut excess = self.pieces.iter().filter(|work| counts(work)).count().saturating_sub(most);
        self.pieces.retain(|work| {
            let goes = excess > 0 && counts(work);
            excess -= usize::from(goes);
            !goes
        });
    }

    /// Notes that the conversation has had a turn for this asker.
    pub fn serve(&mut self, asker: &Asker) {
        if !asker.rights.is_full() && self.guest.as_ref().is_none_or(|guest| asker.rights < guest.rights) {
            (self.guest, self.changed) = (Some(asker.clone()), true);
        }
    }

    /// Notes that a message reports on the first of `names` that is known.
    pub fn link(&mut self, message_id: &str, names: &[String]) {
        let known = self.named(message_id);
        for asker in names.iter().map(|name| self.named(name)).find(|found| !found.is_empty()).unwrap_or_default() {
            if !known.contains(&asker) {
                self.note(Work::over(Kind::Report, message_id, asker));
            }
        }
        // A job reports once, as it ends. It stays open until its chat has seen that turn.
        for job in self.pieces.iter_mut().filter(|work| work.kind == Kind::Job && names.contains(&work.name)) {
            job.kind = Kind::Report;
        }
    }

    pub fn close(&mut self, is_over: impl Fn(&Work) -> bool) {
        for work in self.pieces.iter_mut().filter(|work| work.run.is_some() && is_over(work)) {
            (work.run, self.changed) = (None, true);
        }
    }

    fn askers(&self, wanted: impl Fn(&Work) -> bool) -> Vec<Option<Asker>> {
        self.pieces.iter().filter(|work| wanted(work)).map(|work| work.asker.clone()).collect()
    }

    fn named(&self, name: &str) -> Vec<Option<Asker>> {
        self.askers(|work| !name.is_empty() && work.name == name)
    }

    /// The askers of the work that one message is known to report on.
    pub fn reported_by(&self, message: &Opener) -> Vec<Option<Asker>> {
        let linked = self.named(&message.id);
        if linked.is_empty() { self.named(message.name.as_deref().unwrap_or_default()) } else { linked }
    }

    /// Whether a person has written it. A command's message looks the same, but for this ledger.
    pub fn is_prompt(&self, message: &Opener) -> bool {
        message.source == "user" && self.named(&message.id).is_empty()
    }

    /// Notes work that the command `name` has started.
    pub fn start_for(&mut self, name: &str, work: Work) {
        self.named(name).into_iter().for_each(|asker| self.note(Work { asker, ..work.clone() }));
    }

    /// Whose work a turn with these first messages continues. A person's turn continues none, and nor does mail that
    /// answers nothing. A report that cannot be traced may be on any work of its kind.
    pub fn continued_by(&self, openers: &[Opener]) -> Candidates {
        if openers.iter().any(|opener| self.is_prompt(opener)) {
            return Candidates::default();
        }
        let mut found = Candidates { askers: Vec::new(), exact: true };
        for opener in openers {
            let askers = self.reported_by(opener);
            let kind = Kind::named(&opener.source).filter(|_| askers.is_empty());
            found.exact &= kind.is_none();
            found.askers.extend(askers);
            found
                .askers
                .extend(self.askers(|work| Some(work.kind) == kind && (work.run.is_some() || work.asker.is_none())));
        }
        let is_mail = |opener: &Opener| opener.id.starts_with(ID_PREFIX) && opener.name.is_some();
        match found.askers.is_empty() {
            true if openers.iter().any(is_mail) => Candidates::default(),
            true => Candidates { askers: self.askers(|work| work.name.is_empty()), exact: false },
            false => found,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rights::Rights;

    fn asker(event_id: &str, rights: Rights) -> Option<Asker> {
        Some(Asker { event_id: event_id.try_into().unwrap(), ..Asker::unknown(rights) })
    }

    fn open(kind: Kind, name: &str, asker: Option<Asker>) -> Work {
        Work { run: Some("run".into()), ..Work::over(kind, name, asker) }
    }

    fn continued(ledger: &Ledger, openers: &[(&str, &str, Option<&str>)]) -> (Vec<String>, bool, Option<Rights>) {
        let opener = |(id, source, name): &(&str, &str, Option<&str>)| Opener {
            id: (*id).into(),
            source: (*source).into(),
            name: name.map(Into::into),
            ..Opener::default()
        };
        let found = ledger.continued_by(&openers.iter().map(opener).collect::<Vec<_>>());
        let id = |asker: &Option<Asker>| asker.as_ref().map_or("browser".into(), |asker| asker.event_id.to_string());
        (found.askers.iter().map(id).collect(), found.exact, found.asker().map(|asker| asker.rights))
    }

    #[test]
    fn a_turn_is_traced_through_the_messages_that_open_it() {
        let mut ledger = Ledger::default();
        ledger.note(open(Kind::Job, "bash-1", asker("$old", Rights::Talk)));
        ledger.note(open(Kind::Job, "bash-1", asker("$a", Rights::Full)));
        ledger.note(open(Kind::Job, "bash-2", asker("$b", Rights::Ask)));
        ledger.note(open(Kind::Job, "bash-3", asker("$d", Rights::Talk)));
        ledger.note(open(Kind::Job, "bash-4", asker("$e", Rights::Full)));
        ledger.note(open(Kind::Goal, "goal-1", None));
        ledger.note(Work::over(Kind::Other, "", asker("$c", Rights::Full)));
        ledger.link("m1", &["bash-1".into()]);
        ledger.link("m2", &["unknown".into(), "bash-2".into()]);
        let (one, two, context) = (("m1", "job", None), ("m2", "job", None), ("m9", "plugin", None));
        for (case, openers, askers, exact, rights) in [
            ("one job", &[one, context][..], &["$a"][..], true, Some(Rights::Full)),
            ("two", &[one, two], &["$a", "$b"], true, Some(Rights::Ask)),
            ("a report that was not linked", &[("m3", "job", None)], &["$d", "$e"], false, Some(Rights::Talk)),
            ("the browser's goal", &[("m4", "goal", Some("goal-1"))], &["browser"], true, None),
            ("a prompt beside a report", &[one, ("m5", "user", None)], &[], false, None),
            ("mail that answers nothing", &[("parley-1", "plugin", Some("peer"))], &[], false, None),
            ("another plugin's message", &[context], &["$c"], false, Some(Rights::Full)),
        ] {
            assert_eq!(
                continued(&ledger, openers),
                (askers.iter().map(|id| id.to_string()).collect(), exact, rights),
                "{case}"
            );
        }
    }

    #[test]
    fn a_job_that_runs_outlasts_any_amount_of_other_work() {
        let mut ledger = Ledger::default();
        ledger.note(open(Kind::Job, "owners", asker("$owner", Rights::Full)));
        for count in 0..3000 {
            ledger.note(open(Kind::Job, &format!("job-{count}"), asker("$guest", Rights::Ask)));
            ledger.close(|work| work.name != "owners");
        }
        ledger.link("report", &["owners".into()]);
        assert_eq!(continued(&ledger, &[("report", "job", None)]), (vec!["$owner".into()], true, Some(Rights::Full)));
        assert!(ledger.pieces.len() <= MAX_OVER + 2);
    }
}
