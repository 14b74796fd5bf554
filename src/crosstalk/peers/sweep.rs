//! Clears away what the dead leave behind. Unread mail is moved, and destroyed only when its hold has run out.

use std::fs;
use std::path::Path;

use super::known::Known;
use super::registry;
use crate::crosstalk::config::Config;
use crate::crosstalk::send::receipts;
use crate::crosstalk::store::identity::Ref;
use crate::crosstalk::store::mailbox::{CORRUPT, Mailbox};
use crate::crosstalk::store::receipt::Fate;
use crate::crosstalk::store::root::Root;
use crate::crosstalk::store::spool::{self, Cargo, Item};
use crate::support::{HOUR, Millis};
use crate::{files, private};

/// Quarantined files, and receipts that no sender came back for.
const KEEP_LEFTOVERS: Millis = 30 * 24 * HOUR;
/// A name whose conversation has not been served for this long is free again.
const KEEP_NAMES: Millis = 365 * 24 * HOUR;

/// Run at every heartbeat.
pub fn stale(root: &Root, config: &Config) {
    let mut present = std::collections::HashSet::new();
    for reference in registry::refs(root) {
        let path = root.heartbeat(&reference);
        // A young file is fresh whatever it says, which spares reading it.
        let young = files::age(&path).is_some_and(|age| age <= config.stale_after);
        if young || registry::fresh(root, &reference, config.stale_after).is_some() {
            present.insert(reference);
        } else {
            let _ = fs::remove_file(path);
        }
    }
    for reference in Ref::all_in(&root.inboxes()).filter(|reference| !present.contains(reference)) {
        // It may have arrived since the registry was listed.
        if !root.heartbeat(&reference).exists() {
            Mailbox::of(root, &reference).close();
        }
    }
    for reference in Ref::all_in(&root.all_held()) {
        let heartbeat = registry::fresh(root, &reference, config.stale_after);
        if heartbeat.is_some_and(|beat| beat.parley.is_none()) {
            Mailbox::of(root, &reference).give_back();
        }
        expire(root, &reference, config.hold);
    }
    // While a host carries remote mail, expiry is its job.
    if root.spool().exists()
        && let Ok(Some(_lock)) = private::try_lock(&root.gateway_lock())
    {
        expire_spooled(root, &root.spool(), config.remote_hold());
    }
}

fn expire(root: &Root, reference: &Ref, default_hold: Millis) {
    let (mailbox, known) = (Mailbox::of(root, reference), Known { root, reference });
    let hold = known.hold().unwrap_or(default_hold);
    // Whoever serves the conversation may be handing a file over, and expires its mail itself.
    let Ok(Some(_lock)) = known.try_serve() else { return };
    let name = known.identity().map_or_else(|| reference.to_string(), |identity| identity.name);
    for file in files::json_names(&mailbox.held) {
        if files::age(&mailbox.held.join(&file)).is_some_and(|age| age <= hold) {
            continue;
        }
        match mailbox.read(&file) {
            Ok(message) => {
                receipts::issue(root, &message, &name, Fate::Expired);
                mailbox.remove(&file);
            }
            Err(files::ReadError::Invalid(_)) => mailbox.quarantine(&file, CORRUPT),
            Err(_) => {}
        }
    }
    let _ = fs::remove_dir(&mailbox.held);
}

/// It looks at every file, so all processes together run it about once an hour.
pub fn leftovers(root: &Root) {
    let stamp = root.known().join("swept");
    if files::age(&stamp).is_some_and(|age| age < HOUR - 60_000) || files::replace(&stamp, &()).is_err() {
        return;
    }
    let remove_old = |directory: &Path, unread_too: bool| {
        for name in files::names(directory).filter(|name| unread_too || !files::is_finished(name)) {
            let limit = if name.ends_with(files::TEMPORARY) { HOUR } else { KEEP_LEFTOVERS };
            if files::age(&directory.join(&name)).is_some_and(|age| age > limit) {
                let _ = fs::remove_file(directory.join(name));
            }
        }
    };
    [root.registry(), root.spool()].iter().for_each(|directory| remove_old(directory, false));
    for parent in [root.inboxes(), root.all_held()] {
        Ref::all_in(&parent).for_each(|reference| remove_old(&parent.join(reference.as_str()), false));
    }
    for reference in Ref::all_in(&root.all_receipts()) {
        remove_old(&root.receipts(&reference), true);
        if !root.heartbeat(&reference).exists() {
            let _ = fs::remove_dir(root.receipts(&reference));
        }
    }
    for name in files::names(&root.known()) {
        let Some(reference) = name.strip_suffix(".lock").and_then(Ref::parse) else { continue };
        let ages = [name, format!("{reference}.state")].map(|name| files::age(&root.known().join(name)));
        let known = Known { root, reference: &reference };
        let transient =
            known.activity().filter(|activity| activity.transient && !Mailbox::of(root, &reference).held.exists());
        let limit = transient.map_or(KEEP_NAMES, |activity| activity.hold_ms.max(HOUR));
        if ages.into_iter().flatten().all(|age| age > limit) && matches!(known.try_serve(), Ok(Some(_))) {
            known.forget();
        }
    }
}

/// Drops what has waited in `directory` for longer than `hold`, and tells its sender.
pub fn expire_spooled(root: &Root, directory: &Path, hold: Millis) {
    for path in files::json_names(directory).map(|name| directory.join(name)) {
        if files::age(&path).is_some_and(|age| age > hold) {
            if let Some(Item { cargo: Cargo::Mail { message, name }, .. }) = spool::read(&path) {
                receipts::issue(root, &message, &name, Fate::Expired);
            }
            let _ = fs::remove_file(path);
        }
    }
}
