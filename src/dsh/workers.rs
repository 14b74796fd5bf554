//! The conversations and subagents of this DSH that work for a room, and the rights that they work under.

use super::conversations::{Conversations, Subagent};
use super::gate::{self, GatedCall, Restriction};
use super::origin::Origin;
use crate::ids::SessionId;
use crate::rights::{Asker, Kind};
use crate::support::{Millis, digest, lock, now};

/// What a person calls a piece of work, whose ID may be long.
pub fn short_name(kind: Kind, id: &str) -> String {
    format!("{}-{}", kind.name(), digest(id, 4))
}

#[derive(Clone)]
pub struct Worker {
    pub session_id: SessionId,
    /// The conversation that it is a subagent of, or else itself.
    pub root: SessionId,
    pub name: String,
    pub asker: Asker,
}

impl Worker {
    /// False for the room's own conversation.
    pub fn is_delegate(&self) -> bool {
        self.session_id != self.asker.session_id
    }
}

impl Conversations {
    /// Set if what it does now goes back to a room's message.
    pub fn worker(&self, id: &str) -> Option<Worker> {
        if let Some(Subagent { root, name, asker, .. }) = lock(&self.subagents).get(id).cloned() {
            return Some(Worker { session_id: id.into(), root, name, asker });
        }
        self.tracker(id, |tracker| {
            let asker = tracker.turn.as_ref()?.asker.clone()?;
            Some(Worker {
                session_id: id.into(),
                root: id.into(),
                name: tracker.name.clone().unwrap_or_else(|| id.to_owned()),
                asker,
            })
        })?
    }

    pub fn workers(&self) -> Vec<Worker> {
        let subagents: Vec<SessionId> = lock(&self.subagents).keys().cloned().collect();
        self.ids().iter().chain(&subagents).filter_map(|id| self.worker(id.as_str())).collect()
    }

    /// A subagent has been started or given more to do. Its rights never rise while it lives.
    pub fn delegate(&self, id: &str, parent_id: &str) {
        let name = short_name(Kind::Subagent, id);
        let (parent, known) = (self.worker(parent_id), self.worker(id));
        // With no turn running, a job of the parent's has started it.
        let is_by_job = known.is_none() && self.tracker(parent_id, |tracker| tracker.turn.is_none()) == Some(true);
        let by_job = is_by_job.then(|| self.ledger(parent_id, |ledger| ledger.guest.clone()));
        let root = parent.as_ref().or(known.as_ref()).map_or_else(|| parent_id.into(), |worker| worker.root.clone());
        if let Some(asker) =
            Asker::lowest(parent.into_iter().chain(known).map(|worker| worker.asker).chain(by_job.flatten()))
        {
            lock(&self.subagents).insert(id.into(), Subagent { root, name, asker, signs: 0 });
        }
    }

    pub(super) fn note_sign(&self, id: &str) {
        lock(&self.subagents).get_mut(id).into_iter().for_each(|subagent| subagent.signs += 1);
    }

    /// A number that changes whenever the conversation or subagent does something.
    pub fn signs_of_life(&self, id: &str) -> u64 {
        let of_subagent = lock(&self.subagents).get(id).map(|subagent| subagent.signs);
        of_subagent.or_else(|| self.tracker(id, |tracker| tracker.signs)).unwrap_or(0)
    }

    pub fn end_subagent(&self, id: &str) {
        lock(&self.subagents).remove(id);
    }

    /// From now on, what a conversation's room has asked for so far can call no tool, wherever it has got to.
    pub fn revoke(&self, id: &SessionId) {
        lock(&self.revoked).insert(id.clone(), now());
    }

    pub fn restriction(&self, call: &GatedCall) -> Option<Restriction> {
        self.note_sign(&call.session_id);
        self.find_asker(&call.session_id);
        let Worker { asker, .. } = self.worker(&call.session_id)?;
        let revoked: Option<Millis> = lock(&self.revoked).get(&asker.session_id).copied();
        let senders = self.tracker(&call.session_id, |tracker| match tracker.turn.as_ref()?.origin.as_ref()? {
            Origin::Peer { addresses, .. } => Some(addresses.to_vec()),
            _ => None,
        });
        gate::restriction(call, &asker, &senders.flatten().unwrap_or_default(), revoked >= Some(asker.time))
    }
}
