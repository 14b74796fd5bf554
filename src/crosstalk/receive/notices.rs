//! Receipts for a conversation's own mail. One that no send waits for becomes a notice, which wakes nobody.

use std::collections::{BTreeSet, HashSet};
use std::fs;

use super::registration::{Departure, Registration};
use super::{label, news, policy};
use crate::crosstalk::ask::listeners::Update;
use crate::crosstalk::store::receipt::Receipt;
use crate::dsh::host::{Entry, Place};
use crate::files::{self, ReadError};

/// Notices that wait in DSH's queue at one time. The rest stay on disk.
const MAX_QUEUED: usize = 20;

pub async fn run(registration: &Registration<'_>) -> Departure {
    let conversation = registration.conversation;
    let directory = registration.crosstalk.root.receipts(&registration.me.reference);
    let (mut queued, allowlist) = (HashSet::new(), registration.crosstalk.config.allowlist.as_ref());
    let screen = |receipt: Receipt| {
        let allowlist = allowlist.filter(|_| !conversation.listeners.waits_for(&receipt.id));
        policy::screen(receipt, allowlist)
    };
    loop {
        conversation.receipts.notified().await;
        for name in files::json_names(&directory).collect::<BTreeSet<_>>() {
            let notice = match files::read(&directory.join(&name)).map(screen) {
                Ok(Receipt { news: Some(news), to, .. }) => {
                    news::act_on(registration, &to, &news).await;
                    None
                }
                Ok(receipt) if conversation.listeners.tell(&receipt.id, Update::from(&receipt)) => None,
                Ok(receipt) => label::notice(&receipt),
                Err(ReadError::Invalid(_)) => None,
                Err(_) => continue,
            };
            // DSH's queue does not survive a restart, so the file stays until the log has the notice.
            let finished = match notice {
                None => true,
                Some(notice) if queued.contains(&name) => match conversation.handoff.place(&notice.id).await {
                    // A cancel has emptied the queue. The next wake offers it again.
                    Place::Absent => {
                        queued.remove(&name);
                        false
                    }
                    place => place == Place::Logged,
                },
                Some(notice) if queued.len() < MAX_QUEUED && conversation.handoff.is_live() => {
                    let place = conversation.handoff.add_to_step(&notice, Entry::Inject).await;
                    queued.extend(place.map(|_| name.clone()));
                    place == Some(Place::Logged)
                }
                Some(_) => false,
            };
            if finished {
                queued.remove(&name);
                let _ = fs::remove_file(directory.join(name));
            }
        }
    }
}
